package accounts

import (
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// setPasswords stores a digest in place of a real hash for a password in the clear.
func (e *accountEdit) setPasswords(string) int {
	text, err := e.Input("")
	if !e.Has('e') {
		e.Doubt("chpasswd did not check the password, and stored no real hash")
	}
	for n, line := range simutil.SplitLines(text) {
		name, secret, _ := strings.Cut(line, ":")
		if simutil.RowWith(e.users, 0, name) < 0 {
			return e.Failf(1, "line %d: user '%s' does not exist", n+1, name)
		}
		copy(e.shadowOf(name)[1:], []string{simutil.Pick(e.Has('e'), secret, "$simulated$"+machine.Checksum("sha256", []byte(secret))), machine.Today()})
	}
	return e.Check(err)
}
