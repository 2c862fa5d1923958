package commands

import (
	"io"
	"slices"
	"strings"
	"testing"

	"shevek/core/python/shlex"
)

// idle returns cmd with nothing left to do once its flags have parsed.
func idle(cmd command) command {
	cmd.run = func(*invocation) error { return nil }
	for i, sub := range cmd.subcommands {
		cmd.subcommands[i] = idle(sub)
	}
	return cmd
}

func TestEveryHelpHasExamplesThatParse(t *testing.T) {
	shown := map[string]bool{}
	var visit func(cmd command, path []string)
	visit = func(cmd command, path []string) {
		var help strings.Builder
		status := Main(Process{Args: append(slices.Clone(path), "--help"), Stdout: &help, Stderr: &help})
		_, examples, found := strings.Cut(help.String(), "\nexamples:\n")
		if status != 0 || !found {
			t.Errorf("%s --help: status %d, and no examples:\n%s", path, status, &help)
		}
		for line := range strings.Lines(examples) {
			shown[strings.TrimSpace(line)] = true
		}
		for _, sub := range cmd.visible() {
			if !sub.verbatim { // its help is ansible-core's
				visit(sub, append(slices.Clone(path), sub.name))
			}
		}
	}
	visit(root(), []string{"shevek"})

	for example := range strings.SplitSeq(usageExamples, "\n") {
		words, err := shlex.Split(example)
		if err == nil {
			proc := Process{Stdout: io.Discard, Stderr: io.Discard}
			err = (&invocation{proc: proc, console: newConsole(proc)}).dispatch(idle(root()), words)
		}
		if err != nil || !shown["shevek "+example] {
			t.Errorf("%s: is in a help: %t; error: %v", example, shown["shevek "+example], err)
		}
	}
}
