package playbook

import "shevek/core/value"

// Observer is told what a Loader reads, as often as it reads it, and even where that has mistakes.
// It takes the place of the warnings of actions that cannot run.
type Observer interface {
	// Keyword is given each keyword of a play, block, task or role. with_NAME is one.
	Keyword(name string, v value.Value, at *value.Pos)
	// Task is given each task, imports included. Its Action is "" if there is no such action.
	Task(*Play, *Task)
	// Role is given each use of a role, once its variables have been read.
	Role(*Role)
}

// observeKeywords reports the keys that have been taken from f so far.
func (l *Loader) observeKeywords(f *fields) {
	if l.Observer == nil {
		return
	}
	for _, name := range f.asked {
		if v, written := f.m.Get(name); written && f.m.KeyPos(name) != nil { // a role that is only named has no key
			l.Observer.Keyword(name, v, f.m.KeyPos(name))
		}
	}
}
