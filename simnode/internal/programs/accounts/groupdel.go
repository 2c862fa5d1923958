package accounts

import (
	"slices"

	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) removeGroup(name string) int {
	if group := e.group(name); group == nil {
		return e.Failf(6, "group '%s' does not exist", name)
	} else if i := simutil.RowWith(e.users, 3, group[2]); i >= 0 && !e.Has('f') {
		return e.Failf(8, "cannot remove the primary group of user '%s'", e.users[i][0])
	}
	e.groups = slices.DeleteFunc(e.groups, simutil.Named(name))
	return 0
}
