package accounts

import (
	"cmp"

	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) addGroup(name string) int {
	switch exists := simutil.RowWith(e.groups, 0, name) >= 0; {
	case !e.validName(name):
		return e.Failf(3, "'%s' is not a valid group name", name)
	case exists && e.Has('f'):
		return 0
	case exists:
		return e.Failf(9, "group '%s' already exists", name)
	}
	if e.Has('f') && !e.Has('o') && simutil.RowWith(e.groups, 2, e.Value('g')) >= 0 { // it takes another
		delete(e.Set, 'g')
	}
	status := e.checkGID()
	id := cmp.Or(e.Value('g'), e.newID(e.groups, "GID"))
	if id == "" {
		return e.Failf(4, "Can't get unique GID (no more available GIDs)")
	}
	e.groups = append(e.groups, []string{name, "x", id, ""})
	return status
}
