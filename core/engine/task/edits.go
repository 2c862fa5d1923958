package task

import (
	"path"
	"sync"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/value"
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
	file := editedFile{host: place.SSH.Host + place.Container.Name, port: place.SSH.Port}
	switch name := all.Modules().ShortName(call.Name); name {
	case "assemble", "blockinfile", "copy", "ini_file", "lineinfile", "replace":
		for _, option := range []string{"name", "destfile", "dest", "path"} {
			if given, ok := call.Args.Get(option); ok {
				file.path = path.Clean(value.Text(given))
			}
		}
	case "apt_repository", "authorized_key", "cron", "known_hosts", "mount", "pam_limits", "pamd", "sysctl", "yum_repository":
		file.path = name // these work out their file on the node
	default:
		return func() {}
	}
	lock, _ := r.editing.LoadOrStore(file, &sync.Mutex{})
	lock.(*sync.Mutex).Lock()
	return lock.(*sync.Mutex).Unlock
}
