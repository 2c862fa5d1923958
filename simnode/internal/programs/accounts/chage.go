package accounts

import "shevek/simnode/internal/simutil"

func (e *accountEdit) age(name string) int {
	if simutil.RowWith(e.users, 0, name) < 0 {
		return e.Failf(15, "user '%s' does not exist in /etc/passwd", name)
	} else if len(e.Set) == 0 { // it would ask
		return e.NotModelled()
	} else if status := e.checkValues("dE", "mMWI"); status != 0 {
		return status
	}
	e.assign(e.shadowOf(name), "  dmMWIE")
	return 0
}
