package accounts

import "shevek/simnode/internal/simutil"

func (e *accountEdit) changeGroup(name string) int {
	group := e.group(name)
	if group == nil {
		return e.Failf(6, "group '%s' does not exist", name)
	} else if !e.Has('g') || e.Value('g') == group[2] {
		return 0
	}
	status := e.checkGID()
	for _, user := range e.users {
		user[3] = simutil.Pick(user[3] == group[2], e.Value('g'), user[3])
	}
	group[2] = e.Value('g')
	return status
}
