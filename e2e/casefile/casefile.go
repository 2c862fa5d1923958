// Package casefile reads, runs and stores the cases that compare Shevek with real
// Ansible. docs/dev/testing.md describes the format.
package casefile

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// The sections of a case that are not input files.
const (
	scriptSection   = "cmd"
	nodesSection    = "nodes"
	sandboxSection  = "sandbox"
	gnuSection      = "gnu"
	pythonSection   = "python"
	newestSection   = "newest"
	differsSection  = "differs"
	expectedSection = "expected"
	filesSection    = "expected-files"
)

//go:embed prelude.sh
var prelude []byte

// Case is one txtar file.
type Case struct {
	Path    string
	archive *txtar.Archive
}

// Outcome is what a run of a case did, with what varies between runs masked.
type Outcome struct {
	Output string // standard output, then the exit status
	Files  string // the tree under node/
}

// Find loads the cases at path, which is a case or a folder of them.
func Find(path string) ([]*Case, error) {
	var cases []*Case
	err := filepath.WalkDir(path, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".txtar" {
			return err
		}
		archive, err := txtar.ParseFile(path)
		c := &Case{Path: path, archive: archive}
		if err == nil && c.section(scriptSection) == "" {
			err = fmt.Errorf("%s has no %s section", path, scriptSection)
		}
		cases = append(cases, c)
		return err
	})
	return cases, err
}

func (c *Case) section(name string) string {
	for _, f := range c.archive.Files {
		if f.Name == name {
			return string(f.Data)
		}
	}
	return ""
}

// Nodes returns the names of the SSH nodes that the case needs.
func (c *Case) Nodes() []string { return strings.Fields(c.section(nodesSection)) }

// Sandbox reports whether the case changes a whole machine, and so must run in a
// container of its own, and what more it needs of that container.
func (c *Case) Sandbox() (needs []string, ok bool) {
	return strings.Fields(c.section(sandboxSection)), c.has(sandboxSection)
}

// Newest reports whether the case is recorded with the newest ansible-core, and not with 2.19.
func (c *Case) Newest() bool { return c.has(newestSection) }

func (c *Case) has(section string) bool {
	return slices.ContainsFunc(c.archive.Files, func(f txtar.File) bool { return f.Name == section })
}

// Python reports whether the case has content that needs an installed Ansible, and whether
// ansible-core 2.14, with no collections, must do too.
func (c *Case) Python() (old, ok bool) {
	return strings.TrimSpace(c.section(pythonSection)) == "old", c.has(pythonSection)
}

// GNU returns the utilities that must stay GNU's when the case is replayed on BusyBox.
func (c *Case) GNU() []string { return strings.Fields(c.section(gnuSection)) }

// Expected returns what real Ansible did. Output is empty until it is recorded.
func (c *Case) Expected() Outcome {
	return Outcome{Output: inBothCores(c.section(expectedSection), c.Newest()), Files: c.section(filesSection)}
}

func isRecorded(f txtar.File) bool { return f.Name == expectedSection || f.Name == filesSection }

// Store rewrites the case with o as its expectation. Only the recorder calls it.
func (c *Case) Store(o Outcome) error {
	c.archive.Files = append(slices.DeleteFunc(c.archive.Files, isRecorded), txtar.File{Name: expectedSection, Data: []byte(o.Output)})
	if o.Files != "" {
		c.archive.Files = append(c.archive.Files, txtar.File{Name: filesSection, Data: []byte(o.Files)})
	}
	return os.WriteFile(c.Path, txtar.Format(c.archive), 0o644)
}

// Workspace is a case laid out in a folder of its own.
type Workspace struct {
	root   string
	newest bool
}

// Unpack lays the case out in root, which must be empty.
func (c *Case) Unpack(root string) (Workspace, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return Workspace{}, err
	}
	w := Workspace{root: root, newest: c.Newest()}
	errs := []error{os.Mkdir(w.home(), 0o755), os.MkdirAll(filepath.Join(w.Dir(), "node"), 0o755)}
	for _, f := range c.archive.Files {
		switch {
		case f.Name == scriptSection:
			errs = append(errs, writeFile(filepath.Join(root, scriptSection), slices.Concat(prelude, f.Data)))
		case !slices.Contains([]string{nodesSection, sandboxSection, gnuSection, pythonSection, newestSection, differsSection}, f.Name) && !isRecorded(f):
			errs = append(errs, writeFile(filepath.Join(w.Dir(), f.Name), f.Data))
		}
	}
	return w, errors.Join(errs...)
}

// writeFile makes a script executable, and sets modes whatever the umask is.
func writeFile(path string, data []byte) error {
	mode := fs.FileMode(0o644)
	if bytes.HasPrefix(data, []byte("#!")) {
		mode = 0o755
	}
	dir := filepath.Dir(path)
	return errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755), os.WriteFile(path, data, mode), os.Chmod(path, mode))
}

// Dir is the folder that holds the input files, where the script runs.
func (w Workspace) Dir() string { return filepath.Join(w.root, "case") }

func (w Workspace) home() string { return filepath.Join(w.root, "home") }

// Command returns the argument list that runs the case's script in Dir, with path
// as PATH and nothing inherited.
func (w Workspace) Command(path string, env ...string) []string {
	return slices.Concat([]string{
		"env", "-i", "PATH=" + path, "HOME=" + w.home(), "LC_ALL=C.UTF-8", "TZ=UTC",
		"ANSIBLE_FORKS=1", "ANSIBLE_PYTHON_INTERPRETER=/usr/bin/python3",
	}, env, []string{"bash", "../" + scriptSection})
}

// Outcome gathers what the script did.
func (w Workspace) Outcome(stdout string, status int) (Outcome, error) {
	files, err := listTree(filepath.Join(w.Dir(), "node"))
	return Outcome{Output: inBothCores(w.mask(fmt.Sprintf("%sexit %d\n", stdout, status)), w.newest), Files: w.mask(files)}, err
}

// listTree gives a line for each path under root: its name, mode and content.
func listTree(root string) (string, error) {
	var b strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		fmt.Fprintf(&b, "%q %s", path[len(root)+1:], info.Mode())
		switch {
		case info.Mode().IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			fmt.Fprintf(&b, " %q", data)
		case info.Mode()&fs.ModeSymlink != 0:
			var target string
			target, err = os.Readlink(path)
			fmt.Fprintf(&b, " -> %q", target)
		}
		b.WriteByte('\n')
		return err
	})
	return b.String(), err
}
