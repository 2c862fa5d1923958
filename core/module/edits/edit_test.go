package edits_test

import (
	"testing"

	"shevek/core/module/internal/moduletest"
)

func TestSeveralLinesAreAddedOnce(t *testing.T) {
	moduletest.InEachScene(t, "echo a >f", func(s moduletest.Scene) {
		for _, options := range []string{`line: "b\nc"`, `line: "d\n"`, `line: "a=1\ne", regexp: ^a`} {
			s.Changes("lineinfile", "path: f, "+options)
			s.Leaves("lineinfile", "path: f, "+options)
		}
		s.Prints("cat f", "a=1 e b c d")
	})
}

func TestBlockWithOneMarkerDoesNotGrow(t *testing.T) {
	moduletest.InEachScene(t, "echo a >f", func(s moduletest.Scene) {
		s.Changes("blockinfile", "path: f, marker: '#X', block: y")
		s.Leaves("blockinfile", "path: f, marker: '#X', block: y")
		s.Prints("cat f", "a #X y #X")
	})
}
