package module

import (
	"context"
	"sync"

	"shevek/core/system"
)

// WorkDir is the System of a call whose user cannot read the folder that the session starts in.
// As in Ansible, the call then works in an empty folder of its own under remote_tmp. That is made
// only once the call depends on it. Where none can be made, the call stays where it is.
type WorkDir struct {
	system.System
	path  func() (string, error) // makes the folder, once; "" for a call that has none
	owner *Context               // whose scratch folder it is
}

// NewWorkDir returns a WorkDir that is just sys, unless the call needs one. The caller must call Remove.
func NewWorkDir(ctx context.Context, modules *Table, sys system.System, call Call) *WorkDir {
	w := &WorkDir{System: sys, owner: NewContext(ctx, modules, sys, call)}
	// A Python module moves by itself. Other programs and scripts do not, in Ansible either.
	if !call.DirUnreadable || call.External != nil || modules.Of(call).StagesScript {
		w.path = func() (string, error) { return "", nil }
		return w
	}
	w.path = sync.OnceValues(func() (string, error) {
		dir, _ := w.owner.Scratch() // only a fatal error ends the call
		return dir, w.owner.Fatal
	})
	w.System = system.InLateDir(sys, w.path)
	return w
}

// Remove removes the folder, with whatever the call has left in it.
func (w *WorkDir) Remove() { w.owner.cleanUp() }

// Keep makes the folder for a process that will outlast the session, whose end then no longer
// removes it. Call it before that process starts, and Remove only if it does not.
func (w *WorkDir) Keep() (string, error) {
	dir, err := w.path()
	if dir != "" {
		w.owner.cleanups.scratch.Cancel()
	}
	return dir, err
}
