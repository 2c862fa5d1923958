package payload

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
)

// Leftover is a folder that a task has left on a node.
type Leftover struct {
	Dir   string
	Owner string
	Age   time.Duration
	Files []LeftFile
	Err   error // the folder cannot be read
}

// LeftFile is a file in a Leftover.
type LeftFile struct {
	Name    string
	Size    int64
	Payload *Payload // nil for any other file, such as the source of a copy
	Err     error    // it is named as a payload, and cannot be read as one
}

// Scan finds what tasks have left under bases. A base that starts with ~ is looked for
// in every home that the user can enter.
func Scan(ctx context.Context, sys system.System, bases []string) ([]Leftover, error) {
	first, err := sys.Read(ctx, system.Query{Host: true, Paths: []system.PathQuery{{Path: "/etc/passwd", Content: true}}})
	if err != nil {
		return nil, err
	}
	homes := []string{first.Host.User.Home, "/home/*"}
	for line := range strings.Lines(string(first.Paths[0].Data)) {
		if fields := strings.Split(line, ":"); len(fields) > 5 {
			homes = append(homes, fields[5])
		}
	}
	matches, err := sys.Read(ctx, system.Query{Globs: patterns(bases, homes)})
	if err != nil {
		return nil, err
	}
	var q system.Query
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(matches.Globs...)))) {
		q.Paths = append(q.Paths, system.PathQuery{Path: dir, List: true})
	}
	listed, err := sys.Read(ctx, q)
	if err != nil {
		return nil, err
	}
	var found []Leftover
	seen := map[[2]uint64]bool{} // one folder may have several paths
	for i, dir := range listed.Paths {
		id := [2]uint64{dir.Info.Dev, dir.Info.Inode}
		if dir.Err != nil || dir.Info.Kind != system.KindDir || seen[id] {
			continue
		}
		seen[id] = true
		left := Leftover{Dir: q.Paths[i].Path, Owner: dir.Info.Owner, Age: first.Host.Now.Sub(dir.Info.Mtime)}
		if dir.ReadErr != nil {
			left.Err = dir.ReadErr
		} else if left.Files, err = readFiles(ctx, sys, left.Dir, dir.Names); err != nil {
			return nil, err
		}
		found = append(found, left)
	}
	return found, nil
}

func patterns(bases, homes []string) (globs []string) {
	const name = "ansible-tmp-[0-9]*-[0-9]*"
	for _, base := range bases {
		lead, rest, _ := strings.Cut(base, "/")
		if !strings.HasPrefix(lead, "~") && lead != "$HOME" && lead != "${HOME}" {
			globs = append(globs, path.Join(anyValue(base), name))
			continue
		}
		for _, home := range homes {
			globs = append(globs, path.Join("/", home, anyValue(rest), name))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(globs)))
}

// anyValue turns each part of a path that has a variable, as in /tmp/.ansible-$USER, into a pattern.
func anyValue(base string) string {
	parts := strings.Split(base, "/")
	for i, part := range parts {
		if before, _, found := strings.Cut(part, "$"); found {
			parts[i] = before + "*"
		}
	}
	return strings.Join(parts, "/")
}

func isPayloadName(name string) bool {
	return strings.HasPrefix(name, "AnsiballZ_") || strings.HasPrefix(name, "Shevek_")
}

func readFiles(ctx context.Context, sys system.System, dir string, names []string) ([]LeftFile, error) {
	var files []LeftFile
	for _, name := range names { // one at a time, since any user of the node can put large files here
		answer, err := sys.Read(ctx, system.Query{Paths: []system.PathQuery{{Path: dir + "/" + name, Content: isPayloadName(name), MaxContent: MaxSize}}})
		if err != nil {
			return nil, err
		}
		found := answer.Paths[0]
		file := LeftFile{Name: name, Size: found.Info.Size}
		switch {
		case found.Err != nil:
			continue
		case !isPayloadName(file.Name):
		case found.ReadErr != nil:
			file.Err = found.ReadErr
		case file.Size > MaxSize:
			file.Err = errors.New("it is too large for a payload")
		default:
			if file.Payload, file.Err = Parse(found.Data); file.Err == nil {
				file.Payload.Entries = nil // a fleet's archives would fill the memory
			}
		}
		files = append(files, file)
	}
	return files, nil
}
