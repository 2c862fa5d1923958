package report

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAJoinedErrorIsSplit(t *testing.T) {
	var said strings.Builder
	c := &Console{Err: &said}
	c.Error(errors.Join(errors.New("one"), fmt.Errorf("%w, because %w", errors.New("two"), errors.New("three"))))
	if got := said.String(); strings.Count(got, "[ERROR]") != 2 || !strings.Contains(got, "two, because three") {
		t.Error(got)
	}
}
