package machine

import (
	"math/rand/v2"
	"strings"
	"testing"
)

// A fleet file or a task may put anything in sudoers.
func TestSudoersTakesAnyText(t *testing.T) {
	words := append(strings.Fields(`Defaults Defaults: User_Alias A ALL u %g #1 # = , ( ) : ! " \ * NOPASSWD: /bin/id requiretty`), " ", " ", "\n", "u ALL=")
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(words[random.IntN(len(words))])
		}
		p := new(policy)
		if p.read(text.String(), func(string, bool) {}) == nil && len(p.rules) > 0 {
			accepted++
		}
		stranger := SudoRequest{Caller: []string{"x"}, Target: []string{"root"}, Command: []string{"/bin/id"}, Real: strings.Clone}
		if p.Judge(stranger).Allowed && !strings.Contains(text.String(), "ALL") {
			t.Fatalf("%q lets in a user whom it does not name", text.String())
		}
	}
	if accepted == 0 {
		t.Error("no text had a rule")
	}
}
