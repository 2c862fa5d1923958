package commands

import (
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"mvdan.cc/sh/v3/shell"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/report"
)

func completeCommand() command {
	return command{
		name: "complete", usage: "list what the last word of a command line may become", operands: "LINE", hidden: true,
		flags: []cli.Flag{textFlag("the `END` of that word, if the shell replaces no more of it", "tail")},
		run:   runComplete,
	}
}

func runComplete(inv *invocation) error {
	if err := inv.needOperands(0, "LINE"); err != nil {
		return err
	}
	words := typedWords(inv.Args().First(), inv.proc.Getenv)
	if len(words) < 2 {
		return nil
	}
	words, last := words[:len(words)-1], words[len(words)-1]
	lead := last[:strings.LastIndexAny(last, "=,:!&")+1] // a flag's name, or the start of a list or a pattern
	stays := 0
	if tail := inv.String("tail"); inv.IsSet("tail") && strings.HasSuffix(last, tail) {
		stays = len(last) - len(tail)
	}
	typed := last
	if flag, text, attached := strings.Cut(last, "="); attached && strings.HasPrefix(flag, "--") {
		words, typed = append(words, flag), text
	}
	for _, choice := range slices.Compact(slices.Sorted(slices.Values(inv.choicesAfter(words, typed)))) {
		// A name may come from a cloud's tags, and bash would put it on the line unquoted.
		if word := lead + choice; strings.HasPrefix(word, last) && !strings.ContainsFunc(choice, isSpecialToShell) {
			inv.console.Print(report.Plain, word[stays:])
		}
	}
	return nil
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
func (inv *invocation) choicesAfter(words []string, typed string) []string {
	cmd, rest := commandFor(words[0]), words[1:]
	for len(cmd.subcommands) > 0 {
		sub, args, found := cmd.subcommandIn(rest)
		if !found {
			break
		}
		cmd, rest = sub, args
	}
	switch {
	case cmd.verbatim:
		return nil
	case strings.HasPrefix(typed, "-"):
		return longNames(cmd.allFlags())
	case len(cmd.subcommands) > 0:
		return cmd.visibleNames()
	}
	// With one more word, the line parses, and shows what that word would be.
	const probe = "\x00"
	line, _ := normalise(cmd.allFlags(), append(slices.Clone(rest), probe))
	wanted, sources := cmd.operands, []string(nil)
	for _, flag := range line.flags {
		if name, text, _ := strings.Cut(flag, "="); text == probe {
			wanted = name
		} else if name == "--inventory" || name == "--extra-vars" {
			sources = append(sources, flag)
		}
	}
	switch {
	case wanted == "--module-name" && cmd.name == "run", wanted == "MODULE", cmd.name == "doc" && wanted == cmd.operands:
		return moduleNames(strings.Contains(typed, "."))
	case wanted == "SHELL":
		return completionShells()
	case wanted == "--delivery":
		return delivery.ModeNames()
	case wanted == "PATTERN", wanted == "[GROUP]", wanted == "--limit", wanted == "--host":
		return inv.quietly(inventoryCommand(), sources, hostsAndGroups)
	case wanted == "--tags", wanted == "--skip-tags":
		return inv.quietly(playbookCommand(), slices.Concat(sources, []string{"--list-tags", "--"}, line.operands), playbookTags)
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

// quietly calls list in the place of a command, with no streams to print on or to ask through.
// On an error, the names that were found before it are still worth offering.
func (inv *invocation) quietly(cmd command, args []string, list func(*invocation) ([]string, error)) (names []string) {
	proc := Process{
		Args: inv.proc.Args, Env: append(slices.Clone(inv.proc.Env), "ANSIBLE_ASK_VAULT_PASS=false"),
		Stdin: strings.NewReader(""), Stdout: io.Discard, Stderr: io.Discard,
	}
	quiet := &invocation{proc: proc, console: newConsole(proc), completing: true}
	defer quiet.close()
	cmd.run = func(quiet *invocation) (err error) {
		names, err = list(quiet)
		return err
	}
	_ = quiet.parseAndRun(cmd, args)
	return names
}

func hostsAndGroups(inv *invocation) ([]string, error) {
	cfg, err := inv.loadConfig()
	if err != nil {
		return nil, err
	}
	s, err := inv.loadSources(cfg)
	if err != nil {
		return nil, err
	}
	names := s.inventory.Groups().Names()
	for _, h := range s.inventory.Hosts() {
		names = append(names, h.Name)
	}
	return names, nil
}

func playbookTags(inv *invocation) (all []string, err error) {
	cfg, err := inv.loadConfig()
	if err != nil {
		return nil, err
	}
	r, err := inv.newRunner(cfg, &report.Output{Console: inv.console}, inv.Args().Slice())
	if err != nil {
		return nil, err
	}
	playbooks, err := r.loadPlaybooks()
	if err != nil {
		return nil, err
	}
	for _, book := range playbooks {
		for _, play := range book.Plays {
			plan, err := r.Plan(inv.Context.Context, play)
			if err != nil {
				continue
			}
			playbook.Walk(slices.Concat(plan.Sections[:]...), playbook.WithAlways, func(task *playbook.Task) {
				tags, _ := r.Tags(inv.Context.Context, plan, &task.Context)
				all = append(all, tags...)
			})
		}
	}
	return all, nil
}
