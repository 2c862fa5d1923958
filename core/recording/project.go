package recording

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Project is what is being run.
type Project struct {
	Dir       string               // of its first playbook, or where an ad-hoc run starts
	Playbooks []*playbook.Playbook // none for an ad-hoc run
}

func (p Project) paths() (paths []string) {
	for _, book := range p.Playbooks {
		path, _ := filepath.Abs(book.Path) // it has been read
		paths = append(paths, path)
	}
	return paths
}

func (p Project) marks() (marks []string) {
	add := func(name string) { marks = append(marks, digest(name)[:8]) }
	for _, book := range p.Playbooks {
		for _, play := range book.Plays {
			if !value.IsNull(play.Name) {
				add(value.Text(play.Name))
			}
			for _, steps := range play.Sections {
				playbook.Walk(steps, playbook.WithAlways, func(t *playbook.Task) { add(t.FullTitle()) })
			}
		}
	}
	slices.Sort(marks)
	return slices.Compact(marks)
}

// shares reports whether the project has a playbook's path, or the name of a play or a task, in common with a recording.
func (p Project) shares(h Header) bool {
	return slices.ContainsFunc(p.paths(), func(path string) bool { return slices.Contains(h.Playbooks, path) }) ||
		slices.ContainsFunc(p.marks(), func(mark string) bool { return slices.Contains(h.Marks, mark) })
}

// namedBy is named for a call that runs the user's own code, or reads the user's files, on the controller.
func (p Project) namedBy(q Question) *value.Map {
	if !q.isLocal() || q.Call.Args == nil {
		return nil
	}
	m := all.Modules().Of(q.Call)
	if q.Kind == ModuleCall && q.Call.External == nil && !m.IsCommand && !m.HasAction {
		return nil
	}
	return p.named(q.Call.Args)
}

// named returns the sums of the project's files and folders that some word in v names, or nil.
func (p Project) named(v value.Value) (found *value.Map) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n\\\"',;:=<>|&()[]{}", r) }
	for word := range strings.FieldsFuncSeq(format(v), separates) {
		if !filepath.IsAbs(word) {
			word = filepath.Join(p.Dir, word)
		}
		name, err := filepath.Rel(p.Dir, word)
		if err != nil || name == "." || !filepath.IsLocal(name) || found.Has(name) {
			continue
		}
		if sum := p.sum(name); sum != "" {
			found = found.Clone().Set(name, value.Str(sum))
		}
	}
	return found
}

// unchanged returns those of the sums that hold now.
func (p Project) unchanged(sums *value.Map) (kept *value.Map) {
	for name, sum := range sums.All() {
		if filepath.IsLocal(name) && p.sum(name) == value.Text(sum) {
			kept = kept.Clone().Set(name, sum)
		}
	}
	return kept
}

// firstEdited returns the name of a file whose sum no longer holds, or "".
func (p Project) firstEdited(sums *value.Map) string {
	kept := p.unchanged(sums)
	for name := range sums.All() {
		if !kept.Has(name) {
			return name
		}
	}
	return ""
}

// sum is "" for what is missing. Beyond its budget, it takes a file's size in place of its content.
func (p Project) sum(name string) string {
	const maxFiles = 10_000
	budget := int64(64 << 20)
	sum := sha256.New()
	count := 0
	_ = fs.WalkDir(os.DirFS(p.Dir), name, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || count == maxFiles {
			return fs.SkipAll
		}
		count++
		info, err := os.Stat(filepath.Join(p.Dir, path))
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		fmt.Fprintln(sum, path, info.Size())
		if info.Size() > budget {
			return nil
		}
		budget -= info.Size()
		if file, err := os.Open(filepath.Join(p.Dir, path)); err == nil {
			defer file.Close()
			_, _ = io.Copy(sum, file) // a file that cannot be read differs
		}
		return nil
	})
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%.16x", sum.Sum(nil))
}

// sums keeps the digest of each external module's code, by the SHA-1 of its wrapper, which
// also holds the time when it was packed.
type sums struct{ byWrapper sync.Map }

func (s *sums) request(q Question, timing string) Request {
	r := q.request(timing)
	if q.Call.External == nil {
		return r
	}
	sum, known := s.byWrapper.Load(r.Upload)
	if !known {
		wrapper, _ := q.Call.Upload.Bytes() // it is in memory
		sum, _ = s.byWrapper.LoadOrStore(r.Upload, payload.CodeSum(wrapper))
	}
	r.Upload = sum.(string)
	return r
}

// portable returns text without the project's place on this machine.
func (p Project) portable(text string) string {
	if strings.Count(p.Dir, "/") < 2 {
		return text
	}
	return strings.ReplaceAll(text, p.Dir+"/", "./")
}
