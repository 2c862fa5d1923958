package module

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// Scratch returns a private folder on the node, which is removed when the call
// ends. It is made in check mode too.
func (t *Context) Scratch() (string, error) {
	if t.ScratchDir != "" {
		return t.ScratchDir, nil
	}
	bases, err := t.Expand([]string{cmp.Or(t.RemoteTmp, "~/.ansible/tmp")})
	if err != nil {
		return "", err
	}
	var first error
	for _, base := range slices.Concat(bases, SpareTmps()) {
		dir := ospath.Join(base, "shevek-"+rand.Text()[:12])
		removal := t.temporary(dir)
		err := t.WriteScratch(system.Mkdir{Path: dir, Private: true})
		if err != nil && first == nil {
			first = err
			err = t.makeScratchBase(dir)
		}
		if err == nil || t.Fatal != nil {
			t.ScratchDir = dir
			t.cleanups.scratch = removal
			return dir, t.Fatal
		}
	}
	return "", Failf("Failed to create a temporary directory on the node.").Because(first)
}

// SpareTmps returns where a scratch folder is made if remote_tmp cannot hold it.
func SpareTmps() []string { return []string{"/var/tmp", "/tmp"} }

// ScratchForPrograms makes the scratch folder where a program can be put and run. If there is
// no such place, it is left to be made in the usual one.
func (t *Context) ScratchForPrograms() error {
	usual := t.RemoteTmp
	defer func() { t.RemoteTmp = usual }()
	for _, base := range slices.Concat([]string{usual}, SpareTmps()) {
		t.RemoteTmp = base
		if t.ExactTmp {
			break
		}
		dir, err := t.Scratch()
		if err != nil {
			return err
		}
		probe := ospath.Join(dir, ".probe")
		if t.WriteScratch(system.Create{Path: probe, Content: strings.NewReader("\n"), Private: true, Unsynced: true}, system.Chmod{Path: probe, Perm: 0o700}) == nil {
			found, err := t.Unguarded.Read(t.Ctx, system.Query{Paths: []system.PathQuery{{Path: probe, Access: true}}})
			if errors.Is(err, system.ErrBlind) { // the script itself will show whether it can run
				return nil
			}
			if err != nil || found.Paths[0].Executable {
				return t.NoteFatal(err)
			}
		}
		t.removeScratch()
		t.ScratchDir = ""
	}
	return t.Fatal
}

// makeScratchBase makes dir and up to two folders above it, which is all of
// ~/.ansible/tmp, but not a home that a user lacks.
func (t *Context) makeScratchBase(dir string) error {
	base := ospath.Dir(dir)
	for _, path := range []string{ospath.Dir(base), base} {
		_ = t.WriteScratch(system.Mkdir{Path: path, Private: true}) // it may be there
	}
	return t.WriteScratch(system.Mkdir{Path: dir, Private: true})
}

// WriteScratch is write for paths in the scratch folder.
func (t *Context) WriteScratch(changes ...system.Change) error {
	return t.NoteFatal(t.Unguarded.Write(t.Ctx, changes...))
}

// SaveScratch puts content in the scratch folder under a name, and returns its path.
func (t *Context) SaveScratch(name string, open func() (io.ReadCloser, error)) (string, error) {
	dir, err := t.Scratch()
	if err != nil {
		return "", err
	}
	content, err := open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	path := ospath.Join(dir, name)
	return path, t.WriteScratch(system.Create{Path: path, Content: content, Private: true, Unsynced: true})
}

func (t *Context) removeScratch() {
	if t.ScratchDir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Ctx), time.Minute)
	defer cancel()
	if err := t.Unguarded.Write(ctx, system.Remove{Path: t.ScratchDir}); errors.Is(err, system.ErrDisconnected) {
		return // the task is done, and the cleaner has the folder
	}
	t.cleanups.scratch.Cancel()
}
