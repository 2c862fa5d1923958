package accounts

import (
	"cmp"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) addUser(name string) int {
	redHat := e.Machine.Spec.Distribution.Family == machine.RedHat
	user := []string{name, "x", "", "100", "", "/home/" + name, simutil.Pick(redHat, "/bin/bash", "/bin/sh")}
	ownGroup := !e.Has('g') && !e.Has('N')
	switch {
	case !validAccountName(name):
		return e.Failf(19, "invalid user name '%s': use --badname to ignore", name)
	case simutil.RowWith(e.users, 0, name) >= 0:
		return e.Failf(9, "user '%s' already exists", name)
	case ownGroup && e.group(name) != nil:
		return e.Failf(9, "group %s exists - if you want to add this user to that group, use -g.", name)
	}
	if status := e.describe(user); status != 0 {
		return status
	}
	user[2] = cmp.Or(user[2], e.newID(e.users, "UID"))
	if ownGroup {
		user[3] = simutil.Pick(e.group(user[2]) == nil, user[2], e.newID(e.groups, "GID"))
		e.groups = append(e.groups, []string{name, "x", user[3], ""})
	}
	e.users = append(e.users, user)
	if e.Has('r') {
		clear(e.shadowOf(name)[3:6])
	}
	if home := user[5]; (e.Has('m') || redHat && !e.Has('M') && !e.Has('r')) && !e.Machine.Exists(home) {
		e.then = func() error {
			err := e.FS.MakeAll(home, 0o755)
			if skeleton := cmp.Or(e.Value('k'), "/etc/skel"); err == nil && e.IsDir(skeleton) {
				err = progutil.CopyTree(e.Process, skeleton, home, progutil.Copying{Keep: true})
			}
			return cmp.Or(err, e.FS.Chmod(home, 0o700), e.Walk(home, true, func(file string, _ system.Info) error {
				return e.FS.Chown(file, simutil.Number(user[2]), simutil.Number(user[3]))
			}))
		}
	}
	return 0
}
