package task

import (
	"sync"

	"shevek/core/module/all"
)

// editedFile is a file on a machine, whoever logs in to it.
type editedFile struct {
	host string // "" for the controller
	port int
	path string
}

// editTurns are the files that some calls have to themselves. Tasks that are delegated to one machine
// would otherwise each read the old file, and the last to write would undo the others.
type editTurns struct {
	runner *Runner
	held   map[*sync.Mutex]bool
}

// lockFor returns nil if c edits no file, or one that is held.
func (e *editTurns) lockFor(c hostCall) *sync.Mutex {
	m, ok := all.Modules().Lookup(c.call.Name)
	if !ok {
		return nil
	}
	place := c.target.Place
	file := editedFile{host: place.SSH.Host + place.Container.Name, port: place.SSH.Port, path: m.Edits(c.call.Args)}
	if file.path == "" {
		return nil
	}
	stored, _ := e.runner.editing.LoadOrStore(file, &sync.Mutex{})
	if lock := stored.(*sync.Mutex); !e.held[lock] {
		return lock
	}
	return nil
}

// wait returns once no other call is editing the file that c may edit. No other file may be held.
func (e *editTurns) wait(c hostCall) {
	if lock := e.lockFor(c); lock != nil {
		lock.Lock()
		e.hold(lock)
	}
}

// try is wait, but reports false instead of waiting.
func (e *editTurns) try(c hostCall) bool {
	lock := e.lockFor(c)
	if lock == nil {
		return true
	}
	if !lock.TryLock() {
		return false
	}
	e.hold(lock)
	return true
}

func (e *editTurns) hold(lock *sync.Mutex) {
	if e.held == nil {
		e.held = map[*sync.Mutex]bool{}
	}
	e.held[lock] = true
}

// end gives up all the files.
func (e *editTurns) end() {
	for lock := range e.held {
		lock.Unlock()
	}
	clear(e.held)
}
