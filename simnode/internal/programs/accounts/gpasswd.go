package accounts

import (
	"fmt"
	"slices"
	"strings"

	"shevek/simnode/internal/simutil"
)

func (e *accountEdit) setMember(group string) int {
	name := e.Value('a') + e.Value('d')
	if len(e.Set) != 1 {
		return e.NotModelled()
	} else if e.group(group) == nil {
		return e.Failf(3, "group '%s' does not exist in /etc/group", group)
	} else if simutil.RowWith(e.users, 0, name) < 0 {
		return e.Failf(3, "user '%s' does not exist", name)
	} else if e.Has('d') && !slices.Contains(strings.Split(e.group(group)[3], ","), name) {
		return e.Failf(3, "user '%s' is not a member of '%s'", name, group)
	}
	setMember(e.group(group), name, e.Has('a'))
	return e.Println(fmt.Sprintf(simutil.Pick(e.Has('a'), "Adding user %s to group %s", "Removing user %s from group %s"), name, group))
}
