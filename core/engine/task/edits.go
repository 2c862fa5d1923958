package task

import (
	"sync"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
)

// editedFile is a file on a machine, whoever logs in to it.
type editedFile struct {
	host string // "" for the controller
	port int
	path string
}

// takeTurn waits until no other call is editing the file that call may edit. Tasks that
// are delegated to one machine would otherwise each read the old file, and the last to
// write would undo the others.
func (r *Runner) takeTurn(place delivery.Place, call module.Call) (done func()) {
	m, ok := all.Modules().Lookup(call.Name)
	if !ok {
		return func() {}
	}
	file := editedFile{host: place.SSH.Host + place.Container.Name, port: place.SSH.Port, path: m.Edits(call.Args)}
	if file.path == "" {
		return func() {}
	}
	lock, _ := r.editing.LoadOrStore(file, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	return lock.(*sync.Mutex).Unlock
}
