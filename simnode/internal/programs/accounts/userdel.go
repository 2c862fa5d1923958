package accounts

import (
	"fmt"
	"slices"

	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) removeUser(name string) int {
	i := simutil.RowWith(e.users, 0, name)
	if i < 0 {
		return e.Failf(6, "user '%s' does not exist", name)
	} else if !e.Has('f') && e.inUse(name) {
		return e.Failf(8, "user %s is currently used by a process", name)
	}
	user := e.users[i]
	e.users = slices.Delete(e.users, i, i+1)
	e.shadow = slices.DeleteFunc(e.shadow, simutil.Named(name))
	for _, group := range e.groups {
		setMember(group, name, false)
	}
	if own := e.group(name); own != nil && own[2] == user[3] && own[3] == "" && simutil.RowWith(e.users, 3, own[2]) < 0 {
		e.groups = slices.DeleteFunc(e.groups, simutil.Named(name))
	}
	if e.Has('r') {
		e.Failf(0, "%s mail spool (/var/mail/%[1]s) not found", name)
		if info, err := e.FS.Stat(user[5], true); err != nil {
			e.Failf(0, "%s home directory (%s) not found", name, user[5])
		} else if info.UID == simutil.Number(user[2]) || e.Has('f') {
			e.then = func() error { return e.FS.RemoveAll(user[5]) }
		} else {
			e.then = func() error { return fmt.Errorf("%s not owned by %s, not removing", user[5], name) }
		}
	}
	return 0
}
