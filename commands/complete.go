package commands

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/shell"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/inventory"
	"shevek/commands/internal/playbook"
	"shevek/core/action"
	"shevek/core/check"
	"shevek/core/delivery"
	"shevek/core/report"
	"shevek/core/terminal"
)

func completeCommand() cmdutil.Command {
	var tail cmdutil.Optional[string]
	return cmdutil.Command{
		Name: "complete", Usage: "list what the last word of a command line may become", Operands: "LINE", Hidden: true,
		Flags: []cli.Flag{cmdutil.OptionalTextFlag(&tail, "the `END` of that word, if the shell replaces no more of it", "tail")},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "LINE"); err != nil {
				return err
			}
			printChoices(ctx, env, operands[0], tail)
			return nil
		},
	}
}

func printChoices(ctx context.Context, env *cmdutil.Env, line string, tail cmdutil.Optional[string]) {
	words := typedWords(line, env.Getenv)
	if len(words) < 2 {
		return
	}
	last := words[len(words)-1]
	words = words[:len(words)-1]
	lead := last[:strings.LastIndexAny(last, "=,:!&")+1] // a flag's name, or the start of a list or a pattern
	stays := 0
	if tail.Given && strings.HasSuffix(last, tail.Value) {
		stays = len(last) - len(tail.Value)
	}
	typed := last
	if flag, text, attached := strings.Cut(last, "="); attached && strings.HasPrefix(flag, "--") {
		words = append(words, flag)
		typed = text
	}
	for _, choice := range slices.Compact(slices.Sorted(slices.Values(choicesAfter(ctx, env, words, typed)))) {
		// A name may come from a cloud's tags, and bash would put it on the line unquoted.
		if word := lead + choice; strings.HasPrefix(word, last) && !strings.ContainsFunc(choice, isSpecialToShell) {
			env.Console.Print(report.Plain, word[stays:])
		}
	}
}

func isSpecialToShell(r rune) bool {
	return r <= ' ' || strings.ContainsRune("!\"#$&'()*;<>?[\\]`{|}~\x7f", r)
}

// typedWords splits a command up to the cursor, whose last word may be empty or in open quotes.
// It expands variables and ~, and runs nothing.
func typedWords(line string, getenv func(string) string) []string {
	const cursor = "%"
	for _, closing := range []string{"", "'", `"`} {
		if words, err := shell.Fields(line+cursor+closing, getenv); err == nil && len(words) > 0 {
			words[len(words)-1] = strings.TrimSuffix(words[len(words)-1], cursor)
			for len(words) > 0 && strings.Contains(words[0], "=") { // NAME=value before the program
				words = words[1:]
			}
			return words
		}
	}
	return nil
}

// choicesAfter returns what may follow words. typed is the start of it.
func choicesAfter(ctx context.Context, env *cmdutil.Env, words []string, typed string) []string {
	cmd := commandFor(words[0])
	rest := words[1:]
	for len(cmd.Subcommands) > 0 {
		sub, args, found := subcommandIn(cmd, rest)
		if !found {
			break
		}
		cmd = sub
		rest = args
	}
	switch {
	case cmd.Verbatim:
		return nil
	case strings.HasPrefix(typed, "-"):
		return longNames(allFlags(cmd))
	case len(cmd.Subcommands) > 0:
		return visibleNames(cmd)
	}
	// With one more word, the line parses, and shows what that word would be.
	const probe = "\x00"
	line, _ := normalise(allFlags(cmd), append(slices.Clone(rest), probe))
	wanted := cmd.Operands
	sources := []string(nil)
	for _, flag := range line.flags {
		if name, text, _ := strings.Cut(flag, "="); text == probe {
			wanted = name
		} else if name == "--inventory" || name == "--extra-vars" {
			sources = append(sources, flag)
		}
	}
	switch {
	case wanted == "--module-name" && cmd.Name == "run", wanted == "MODULE", cmd.Name == "doc" && wanted == cmd.Operands:
		return moduleNames(strings.Contains(typed, "."))
	case cmd.Name == "help":
		return visibleNames(root())
	case wanted == "SHELL":
		return completionShells()
	case wanted == "--os-family":
		return check.Families()
	case wanted == "--delivery":
		return delivery.ModeNames()
	case strings.HasPrefix(wanted, "PATTERN") && line.afterDashes == 0, wanted == "[PATTERN]", wanted == "[GROUP]", wanted == "--limit", wanted == "--host":
		return inventoryNames(ctx, env, sources, inventory.HostsAndGroups)
	case cmd.Name == "inventory" && wanted == "--format":
		return inventory.Formats()
	case cmd.Name == "inventory" && slices.Contains([]string{"--fields", "--port", "--explain"}, wanted):
		return inventoryNames(ctx, env, sources, inventory.Variables)
	case wanted == "--tags", wanted == "--skip-tags":
		return playbookTags(ctx, env, slices.Concat(sources, []string{"--list-tags", "--"}, line.operands))
	}
	return nil
}

func moduleNames(inFull bool) []string {
	var catalog action.Catalog
	names := catalog.Names()
	for i := 0; inFull && i < len(names); i++ {
		names[i] = catalog.Collection(names[i]) + "." + names[i]
	}
	return names
}

func inventoryNames(ctx context.Context, env *cmdutil.Env, args []string, find func(context.Context, *cmdutil.Env, inventory.Options) ([]string, error)) (names []string) {
	var opts inventory.Options
	runQuietly(ctx, env, args, cmdutil.Command{Flags: opts.SourceFlags(), Run: func(ctx context.Context, env *cmdutil.Env, _ []string) (err error) {
		names, err = find(ctx, env, opts)
		return err
	}})
	return names
}

func playbookTags(ctx context.Context, env *cmdutil.Env, args []string) (tags []string) {
	var opts playbook.Options
	runQuietly(ctx, env, args, cmdutil.Command{Flags: opts.Flags(), Run: func(ctx context.Context, env *cmdutil.Env, operands []string) (err error) {
		opts.Playbooks = operands
		tags, err = playbook.Tags(ctx, env, opts)
		return err
	}})
	return tags
}

// runQuietly runs cmd with no streams to print on or to ask through.
func runQuietly(ctx context.Context, env *cmdutil.Env, args []string, cmd cmdutil.Command) {
	quiet := cmdutil.NewEnv(terminal.Process{
		Args: env.Args, Environ: append(slices.Clone(env.Environ), "ANSIBLE_ASK_VAULT_PASS=false"),
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
	})
	quiet.Completing = true
	defer quiet.Close()
	_ = parseAndRun(ctx, quiet, cmd, args) // the names that were found before an error are still worth offering
}
