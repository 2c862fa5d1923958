package accounts

import (
	"cmp"

	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) addGroup(name string) int {
	switch exists := simutil.RowWith(e.groups, 0, name) >= 0; {
	case !validAccountName(name):
		return e.Failf(3, "'%s' is not a valid group name", name)
	case exists && e.Has('f'):
		return 0
	case exists:
		return e.Failf(9, "group '%s' already exists", name)
	}
	status := e.checkGID()
	e.groups = append(e.groups, []string{name, "x", cmp.Or(e.Value('g'), e.newID(e.groups, "GID")), ""})
	return status
}
