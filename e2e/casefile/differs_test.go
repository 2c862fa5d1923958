package casefile

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestDiffersEditsTheRecording(t *testing.T) {
	const recorded = "-- expected --\na\na\nba\nexit 0\n-- expected-files --\nf\n"
	for differs, want := range map[string]Outcome{
		"Why.\n-a\n+c\n":                 {"c\nc\nba\nexit 0\n", "f\n"},
		"Why.\n ba\n+d\n\n-f\n":          {"a\na\nba\nd\nexit 0\n", ""},
		"Why.\n-b\n":                     {},
		"Why.\n+b\n":                     {},
		"Why.\n":                         {},
		"-a\n+c\n":                       {},
		"Why.\n-exit 0\nno sign of it\n": {},
	} {
		c := Case{archive: txtar.Parse([]byte("-- differs --\n" + differs + recorded))}
		got, err := c.Wanted()
		if refused := want == (Outcome{}); (err != nil) != refused || !refused && got != want {
			t.Errorf("%q gave %q, %v", differs, got, err)
		}
	}
}
