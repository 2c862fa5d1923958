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

// scratch returns a private folder on the node, which is removed when the call
// ends. It is made in check mode too.
func (t *task) scratch() (string, error) {
	if t.scratchDir != "" {
		return t.scratchDir, nil
	}
	bases, err := t.expand([]string{cmp.Or(t.RemoteTmp, "~/.ansible/tmp")})
	if err != nil {
		return "", err
	}
	var first error
	for _, base := range slices.Concat(bases, SpareTmps()) {
		dir := ospath.Join(base, "shevek-"+rand.Text()[:12])
		removal := t.temporary(dir)
		err := t.writeScratch(system.Mkdir{Path: dir, Private: true})
		if err != nil && first == nil {
			first, err = err, t.makeScratchBase(dir)
		}
		if err == nil || t.lost != nil {
			t.scratchDir, t.leftovers.scratch = dir, removal
			return dir, t.lost
		}
	}
	return "", failf("Failed to create a temporary directory on the node.").because(first)
}

// SpareTmps returns where a scratch folder is made if remote_tmp cannot hold it.
func SpareTmps() []string { return []string{"/var/tmp", "/tmp"} }

// scratchForPrograms makes the scratch folder where a program can be put and run. If there is
// no such place, it is left to be made in the usual one.
func (t *task) scratchForPrograms() error {
	usual := t.RemoteTmp
	defer func() { t.RemoteTmp = usual }()
	for _, base := range slices.Concat([]string{usual}, SpareTmps()) {
		if t.RemoteTmp = base; t.ExactTmp {
			break
		}
		dir, err := t.scratch()
		if err != nil {
			return err
		}
		probe := ospath.Join(dir, ".probe")
		if t.writeScratch(system.Create{Path: probe, Content: strings.NewReader("\n"), Private: true, Unsynced: true}, system.Chmod{Path: probe, Perm: 0o700}) == nil {
			found, err := t.unguarded.Read(t.ctx, system.Query{Paths: []system.PathQuery{{Path: probe, Access: true}}})
			if errors.Is(err, system.ErrBlind) { // the script itself will show whether it can run
				return nil
			}
			if err != nil || found.Paths[0].Executable {
				return t.note(err)
			}
		}
		t.removeScratch()
		t.scratchDir = ""
	}
	return t.lost
}

// makeScratchBase makes dir and up to two folders above it, which is all of
// ~/.ansible/tmp, but not a home that a user lacks.
func (t *task) makeScratchBase(dir string) error {
	base := ospath.Dir(dir)
	for _, path := range []string{ospath.Dir(base), base} {
		_ = t.writeScratch(system.Mkdir{Path: path, Private: true}) // it may be there
	}
	return t.writeScratch(system.Mkdir{Path: dir, Private: true})
}

// writeScratch is write for paths in the scratch folder.
func (t *task) writeScratch(changes ...system.Change) error {
	return t.note(t.unguarded.Write(t.ctx, changes...))
}

// stage puts content in the scratch folder under a name, and returns its path.
func (t *task) stage(name string, open func() (io.ReadCloser, error)) (string, error) {
	dir, err := t.scratch()
	if err != nil {
		return "", err
	}
	content, err := open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	path := ospath.Join(dir, name)
	return path, t.writeScratch(system.Create{Path: path, Content: content, Private: true, Unsynced: true})
}

func (t *task) removeScratch() {
	if t.scratchDir == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), time.Minute)
	defer cancel()
	if err := t.unguarded.Write(ctx, system.Remove{Path: t.scratchDir}); errors.Is(err, system.ErrDisconnected) {
		return // the task is done, and the warden has the folder
	}
	t.leftovers.scratch.forget()
}
