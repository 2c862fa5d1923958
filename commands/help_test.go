package commands

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"shevek/commands/internal/cmdutil"
	"shevek/core/python/shlex"
	"shevek/core/terminal"
)

// idle returns cmd with nothing left to do once its flags have parsed.
func idle(cmd cmdutil.Command) cmdutil.Command {
	cmd.Run = func(context.Context, *cmdutil.Env, []string) error { return nil }
	for i, sub := range cmd.Subcommands {
		cmd.Subcommands[i] = idle(sub)
	}
	return cmd
}

func TestEveryHelpHasExamplesThatParse(t *testing.T) {
	shown := map[string]bool{}
	var written []string
	var visit func(cmd cmdutil.Command, path []string)
	visit = func(cmd cmdutil.Command, path []string) {
		written = append(written, cmd.Examples...)
		var help strings.Builder
		status := Main(terminal.Process{Args: append(slices.Clone(path), "--help"), Stdout: &help, Stderr: &help})
		_, examples, found := strings.Cut(help.String(), "\nexamples:\n")
		if status != 0 || !found {
			t.Errorf("%s --help: status %d, and no examples:\n%s", path, status, &help)
		}
		for _, example := range cmd.Examples {
			if !strings.HasPrefix("shevek "+example+" ", strings.Join(path, " ")+" ") {
				t.Errorf("%s has the example of another command: %s", path, example)
			}
		}
		for line := range strings.Lines(examples) {
			shown[strings.TrimSpace(line)] = true
		}
		for _, sub := range visible(cmd) {
			if !sub.Verbatim { // its help is ansible-core's
				visit(sub, append(slices.Clone(path), sub.Name))
			}
		}
	}
	visit(root(), []string{"shevek"})

	for _, example := range written {
		words, err := shlex.Split(example)
		if err == nil {
			env := cmdutil.NewEnv(terminal.Process{Args: []string{"shevek"}, Stdout: io.Discard, Stderr: io.Discard})
			err = dispatch(t.Context(), env, idle(root()), words)
		}
		if err != nil || !shown["shevek "+example] {
			t.Errorf("%s: is in a help: %t; error: %v", example, shown["shevek "+example], err)
		}
	}
}
