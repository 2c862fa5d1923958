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

// Leftover is a folder or a temporary file that a task has put on a node.
type Leftover struct {
	Path  string
	Owner string
	Age   time.Duration
	Files []LeftFile // of a folder, or the file itself
	InUse bool       // by a run in progress
	Err   error      // the folder cannot be read

	note    string    // the file of its system.Note, if it has one
	changed time.Time // when it or one of its files last did
}

// LeftFile is a file in a Leftover.
type LeftFile struct {
	Name    string
	Size    int64
	Payload *Payload // nil for any other file, such as the source of a copy
	Secret  bool     // it is no payload, and its text suggests a secret
	Err     error    // it cannot be read, or is named as a payload and is none
}

// Remove removes it from the node.
func (l Leftover) Remove(ctx context.Context, sys system.System) error {
	if err := sys.Write(ctx, system.Remove{Path: l.Path}); err != nil || l.note == "" {
		return err
	}
	return sys.Write(ctx, system.Remove{Path: l.note})
}

// Scan finds what tasks have put under bases, and what notes lead to, unless it is younger than minAge.
// A base that starts with ~ is looked for in every home that the user can enter.
func Scan(ctx context.Context, sys system.System, bases []string, minAge time.Duration) ([]Leftover, error) {
	paths, err := findFolders(ctx, sys, bases)
	if err != nil {
		return nil, err
	}
	notes, err := readNotes(ctx, sys, true)
	if err != nil {
		return nil, err
	}
	var named []string // first, so that a folder with two paths keeps its note
	for _, n := range notes {
		named = append(named, n.paths...)
	}
	q := system.Query{Host: true}
	for _, file := range slices.Concat(named, paths) {
		q.Paths = append(q.Paths, system.PathQuery{Path: file, List: true})
	}
	listed, err := sys.Read(ctx, q)
	if err != nil {
		return nil, err
	}
	var found []Leftover
	seen := map[[2]uint64]bool{}
	for i, f := range listed.Paths {
		left := Leftover{Path: q.Paths[i].Path, Owner: f.Info.Owner, Age: listed.Host.Now.Sub(f.Info.Mtime), changed: f.Info.Ctime}
		left.takeNote(notes, f.Info.UID)
		id := [2]uint64{f.Info.Dev, f.Info.Inode}
		if f.Err != nil || seen[id] || minAge > 0 && left.Age < minAge || left.note == "" && (i < len(named) || f.Info.Kind != system.KindDir) {
			continue
		}
		seen[id] = true
		if err := left.readFiles(ctx, sys, f); err != nil {
			return nil, err
		}
		found = append(found, left)
	}
	running, err := readCommandLines(ctx, sys)
	for i, left := range found {
		found[i].InUse = left.InUse || running.use(left)
	}
	return found, err
}

// takeNote believes root, and other users about their own files.
func (l *Leftover) takeNote(notes []noted, owner int) {
	for _, n := range notes {
		if slices.Contains(n.paths, l.Path) && (n.uid == 0 || n.uid == owner) {
			l.note = n.file
			l.InUse = l.InUse || n.live
		}
	}
}

func findFolders(ctx context.Context, sys system.System, bases []string) ([]string, error) {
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
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(matches.Globs...)))), nil
}

// ansibleLead starts the name of a folder of Ansible's, or of a delivery in its steps.
const ansibleLead = "ansible-tmp-"

// patterns match Ansible's folders, a call's scratch folder, and that of the agent's Python.
func patterns(bases, homes []string) (globs []string) {
	var dirs []string
	for _, base := range bases {
		lead, rest, _ := strings.Cut(base, "/")
		if !strings.HasPrefix(lead, "~") && lead != "$HOME" && lead != "${HOME}" {
			dirs = append(dirs, anyValue(base))
			continue
		}
		for _, home := range homes {
			dirs = append(dirs, path.Join("/", home, anyValue(rest)))
		}
	}
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(dirs))) {
		globs = append(globs, path.Join(dir, ansibleLead+"[0-9]*-[0-9]*"),
			path.Join(dir, "shevek-"+strings.Repeat("[ABCDEFGHIJKLMNOPQRSTUVWXYZ234567]", 12)), path.Join(dir, "shevek-python-????????"))
	}
	return globs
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

func (l *Leftover) readFiles(ctx context.Context, sys system.System, f system.File) error {
	if f.Info.Kind != system.KindDir {
		return l.readFile(ctx, sys, l.Path)
	}
	if f.ReadErr != nil {
		l.Err = f.ReadErr
	}
	for _, name := range f.Names { // one at a time, since any user of the node can put large files here
		if err := l.readFile(ctx, sys, l.Path+"/"+name); err != nil {
			return err
		}
	}
	return nil
}

// searchedPart is how much of a file that is no payload is searched for secrets.
const searchedPart = 1 << 20

func (l *Leftover) readFile(ctx context.Context, sys system.System, name string) error {
	file := LeftFile{Name: path.Base(name)}
	q := system.PathQuery{Path: name, Content: true, Length: searchedPart}
	if isPayloadName(file.Name) {
		q = system.PathQuery{Path: name, Content: true, MaxContent: MaxSize}
	}
	answer, err := sys.Read(ctx, system.Query{Paths: []system.PathQuery{q}})
	if err != nil || answer.Paths[0].Err != nil {
		return err
	}
	found := answer.Paths[0]
	file.Size = found.Info.Size
	if found.Info.Ctime.After(l.changed) {
		l.changed = found.Info.Ctime
	}
	switch {
	case found.ReadErr != nil:
		file.Err = found.ReadErr
	case !isPayloadName(file.Name):
		file.Secret = found.Info.Kind == system.KindFile && secretText().Match(found.Data)
	case file.Size > MaxSize:
		file.Err = errors.New("it is too large for a payload")
	default:
		file.Payload, file.Err = Parse(found.Data)
		if file.Err == nil {
			file.Payload.Entries = nil // a fleet's archives would fill the memory
		}
	}
	l.Files = append(l.Files, file)
	return nil
}
