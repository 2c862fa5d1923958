package commands

import (
	"slices"
	"testing"

	"github.com/kballard/go-shellquote"
)

func TestExamplesParse(t *testing.T) {
	for _, example := range usageExamples() {
		words, _ := shellquote.Split(example)
		cmd := root()
		for len(cmd.subcommands) > 0 {
			i := slices.IndexFunc(cmd.subcommands, func(sub command) bool { return sub.name == words[0] })
			if i < 0 {
				t.Fatalf("%s: no command %s", example, words[0])
			}
			cmd, words = cmd.subcommands[i], words[1:]
		}
		if _, err := normalise(cmd.allFlags(), words); err != nil {
			t.Errorf("%s: %v", example, err)
		}
	}
}
