package module

import (
	"context"
	"crypto/rand"
	"path"
	"slices"
	"strings"
	"time"

	"shevek/core/python/ospath"
	"shevek/core/system"
)

// cleanups is what must be undone on the node if a call is cut short.
type cleanups struct {
	undos   []*Cleanup
	scratch *Cleanup
	stems   map[string]string // by folder, how the names of the call's temporary files start
}

// Cleanup is a script that the session's cleaner has been given.
type Cleanup struct {
	script  string // "" once it is forgotten
	release func()
}

// Cancel calls the script off. It may be called twice.
func (u *Cleanup) Cancel() {
	if u.script != "" {
		u.script = ""
		u.release()
	}
}

// OnDisconnect has a script run if the call does not reach its end.
func (t *Context) OnDisconnect(script string) *Cleanup {
	u := &Cleanup{script, t.Unguarded.OnDisconnect(script)}
	t.cleanups.undos = append(t.cleanups.undos, u)
	return u
}

// temporary has all whose path starts with prefix removed if the call does not reach its end, by
// the cleaner or else by a later run.
func (t *Context) temporary(prefix string) *Cleanup {
	u := t.OnDisconnect(system.RemovalScript(prefix)) // first, since it also removes the note
	unnote := t.Unguarded.Note(prefix)
	release := u.release
	u.release = func() {
		unnote()
		release()
	}
	return u
}

// HiddenName returns a name in the folder of dest that nothing else has. It keeps
// the extension, which some validators go by.
func HiddenName(dest, stem string) string {
	return ospath.Join(ospath.Dir(dest), ".shevek-"+stem+rand.Text()[:12]+path.Ext(strings.TrimLeft(ospath.Base(dest), ".")))
}

// TempName is HiddenName for a file that does not outlast the call, however that ends.
func (t *Context) TempName(dest string) string {
	dir := ospath.Dir(dest)
	if t.cleanups.stems == nil {
		t.cleanups.stems = map[string]string{}
	}
	if t.cleanups.stems[dir] == "" {
		t.cleanups.stems[dir] = rand.Text()[:8]
		t.temporary(ospath.Join(dir, ".shevek-"+t.cleanups.stems[dir]))
	}
	return HiddenName(dest, t.cleanups.stems[dir])
}

// HandOverScratch lets the scratch folder outlast the call. It stays in the cleaner's care.
func (t *Context) HandOverScratch() {
	t.ScratchDir = ""
	t.cleanups.undos = slices.DeleteFunc(t.cleanups.undos, func(u *Cleanup) bool { return u == t.cleanups.scratch })
}

// cleanUp ends a call. What it cannot do for one that was cut short is left to the cleaner.
func (t *Context) cleanUp() {
	if len(t.cleanups.undos) == 0 {
		return
	}
	t.removeScratch()
	if t.Fatal != nil {
		var script strings.Builder
		for _, u := range slices.Backward(t.cleanups.undos) {
			script.WriteString(u.script + "\n")
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Ctx), time.Minute)
		defer cancel()
		if out, err := t.Unguarded.Run(ctx, system.Command{Argv: []string{"/bin/sh"}, Stdin: []byte(script.String()), Finish: true}); err != nil || out.Err != nil {
			return
		}
	}
	for _, u := range t.cleanups.undos {
		u.Cancel()
	}
}
