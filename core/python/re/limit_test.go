package re

import (
	"strings"
	"testing"
	"time"

	"github.com/dlclark/regexp2"
)

// A clock that has run out is what a busy machine looks like to a search.
func TestASearchThatRunsOutOfClockTimeStillEnds(t *testing.T) {
	p, err := compileProgram(`(\w+) (failed|refused)`, regexp2.None)
	if err != nil {
		t.Fatal(err)
	}
	p.re.MatchTimeout = -time.Hour
	text := []rune(strings.Repeat("worker handled request fine\n", 2000) + "it failed")
	if _, err := p.re.FindRunesMatch(text); err == nil {
		t.Fatal("the first try did not run out")
	}
	if match, err := p.find(text, 0); err != nil || match.String() != "it failed" {
		t.Errorf("got %v, %v", match, err)
	}
}
