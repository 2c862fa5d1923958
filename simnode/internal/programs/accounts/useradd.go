package accounts

import (
	"cmp"
	"path"

	"shevek/core/system"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) addUser(name string) int {
	user := []string{name, "x", "", "100", "", path.Join(e.userDefault("HOME", "/home"), name), e.userDefault("SHELL", "/bin/sh")}
	ownGroup := e.Has('U') || !e.Has('g') && !e.Has('N') && e.setting("USERGROUPS_ENAB", "yes") == "yes"
	switch {
	case e.Has('k') && !e.Has('m'):
		return e.Failf(2, "-k flag is only allowed with the -m flag")
	case e.Has('m') && e.Has('M'), e.Has('U') && (e.Has('g') || e.Has('N')):
		return e.Failf(2, "options conflict")
	case !e.validName(name):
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
	if user[2] == "" {
		return e.Failf(4, "Can't get unique UID (no more available UIDs)")
	} else if ownGroup {
		user[3] = simutil.Pick(e.group(user[2]) == nil, user[2], e.newID(e.groups, "GID"))
		e.groups = append(e.groups, []string{name, "x", user[3], ""})
	}
	e.users = append(e.users, user)
	for i, key := range []string{"PASS_MIN_DAYS", "PASS_MAX_DAYS", "PASS_WARN_AGE"} {
		days := &e.shadowOf(name)[3+i]
		*days = simutil.Pick(e.Has('r') || e.setting(key, "") == "-1", "", e.setting(key, *days))
	}
	if days := e.userDefault("INACTIVE", "-1"); days != "-1" && !e.Has('f') && !e.Has('r') {
		e.shadowOf(name)[6] = days
	}
	if home := user[5]; (e.Has('m') || e.setting("CREATE_HOME", "no") == "yes" && !e.Has('M') && !e.Has('r')) && !e.Machine.Exists(home) {
		e.then = func() error {
			err := e.FS.MakeAll(home, 0o755)
			if skeleton := cmp.Or(e.Value('k'), "/etc/skel"); err == nil && e.IsDir(skeleton) {
				err = progutil.CopyTree(e.Process, skeleton, home, progutil.Copying{Keep: true})
			}
			return cmp.Or(err, e.FS.Chmod(home, e.homeMode()), e.Walk(home, true, func(file string, _ system.Info) error {
				return e.FS.Chown(file, simutil.Number(user[2]), simutil.Number(user[3]))
			}))
		}
	}
	return 0
}
