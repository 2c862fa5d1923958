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

// leftovers is what must be undone on the node if a call is cut short.
type leftovers struct {
	undos   []*undo
	scratch *undo
	stems   map[string]string // by folder, how the names of the call's temporary files start
}

// undo is a script that the session's warden has been given.
type undo struct {
	script  string // "" once it is forgotten
	release func()
}

func (u *undo) forget() {
	if u.script != "" {
		u.script = ""
		u.release()
	}
}

// ifLost has a script run if the call does not reach its end.
func (t *task) ifLost(script string) *undo {
	u := &undo{script, t.unguarded.IfLost(script)}
	t.leftovers.undos = append(t.leftovers.undos, u)
	return u
}

// temporary has all whose path starts with prefix removed if the call does not reach its end, by
// the warden or else by a later run.
func (t *task) temporary(prefix string) *undo {
	u := t.ifLost(system.RemovalScript(prefix)) // first, since it also removes the note
	unnote := t.unguarded.Note(prefix)
	release := u.release
	u.release = func() {
		unnote()
		release()
	}
	return u
}

// hiddenName returns a name in the folder of dest that nothing else has. It keeps
// the extension, which some validators go by.
func hiddenName(dest, stem string) string {
	return ospath.Join(ospath.Dir(dest), ".shevek-"+stem+rand.Text()[:12]+path.Ext(strings.TrimLeft(ospath.Base(dest), ".")))
}

// tempName is hiddenName for a file that does not outlast the call, however that ends.
func (t *task) tempName(dest string) string {
	dir := ospath.Dir(dest)
	if t.leftovers.stems == nil {
		t.leftovers.stems = map[string]string{}
	}
	if t.leftovers.stems[dir] == "" {
		t.leftovers.stems[dir] = rand.Text()[:8]
		t.temporary(ospath.Join(dir, ".shevek-"+t.leftovers.stems[dir]))
	}
	return hiddenName(dest, t.leftovers.stems[dir])
}

// handOverScratch lets the scratch folder outlast the call. It stays in the warden's care.
func (t *task) handOverScratch() {
	t.scratchDir = ""
	t.leftovers.undos = slices.DeleteFunc(t.leftovers.undos, func(u *undo) bool { return u == t.leftovers.scratch })
}

// clearUp ends a call. What it cannot do for one that was cut short is left to the warden.
func (t *task) clearUp() {
	if len(t.leftovers.undos) == 0 {
		return
	}
	if t.removeScratch(); t.lost != nil {
		var script strings.Builder
		for _, u := range slices.Backward(t.leftovers.undos) {
			script.WriteString(u.script + "\n")
		}
		ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), time.Minute)
		defer cancel()
		if out, err := t.unguarded.Run(ctx, system.Command{Argv: []string{"/bin/sh"}, Stdin: []byte(script.String()), Finish: true}); err != nil || out.Err != nil {
			return
		}
	}
	for _, u := range t.leftovers.undos {
		u.forget()
	}
}
