package commands

import (
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/report"
)

// completionScripts are by shell. NAMES stands for the program's names, and where shevek complete offers
// nothing, files are offered.
func completionScripts() map[string]string {
	const bash = `_shevek() { mapfile -t COMPREPLY < <(shevek complete -- "${COMP_WORDS[@]:0:COMP_CWORD}" "${COMP_WORDS[COMP_CWORD]}" 2>/dev/null); }
complete -o default -F _shevek NAMES`
	return map[string]string{
		"bash": bash,
		"zsh": `_shevek() { local -a found; found=(${(f)"$(shevek complete -- "${(@)words[1,CURRENT]}" 2>/dev/null)"}); if (( $#found )); then compadd -- $found; else _files; fi }
compdef _shevek NAMES`,
		"fish": `for name in NAMES; complete -c $name -a '(shevek complete -- (commandline -opc) (commandline -ct | string collect -a) 2>/dev/null)'; end`,
	}
}

func completionCommand() command {
	return command{name: "completion", usage: "print the completion script for bash, zsh or fish", operands: "SHELL", run: func(inv *invocation) error {
		if err := inv.needOperands(0, "SHELL"); err != nil {
			return err
		}
		script, known := completionScripts()[inv.Args().First()]
		if !known {
			return usageErrorf("invalid choice: '%s' (choose from %s)", inv.Args().First(), strings.Join(slices.Sorted(maps.Keys(completionScripts())), ", "))
		}
		names := []string{"shevek"}
		for _, cmd := range root().subcommands {
			if cmd.program != "" {
				names = append(names, cmd.program)
			}
		}
		inv.console.Print(report.Plain, strings.Replace(script, "NAMES", strings.Join(names, " "), 1))
		return nil
	}}
}

func completeCommand() command {
	return command{name: "complete", usage: "list what the last of WORDS may become", operands: "WORDS", hidden: true, run: func(inv *invocation) error {
		if err := inv.needOperands(inv.NArg(), "PROGRAM", "WORD"); err != nil {
			return err
		}
		words := inv.Args().Slice()
		last := words[len(words)-1]
		lead := last[:strings.LastIndexAny(last, ",:!&")+1] // of a list or a pattern
		for _, choice := range slices.Compact(slices.Sorted(slices.Values(inv.choicesAfter(words[:len(words)-1], last)))) {
			if strings.HasPrefix(lead+choice, last) {
				inv.console.Print(report.Plain, lead+choice)
			}
		}
		return nil
	}}
}

func (inv *invocation) choicesAfter(words []string, last string) []string {
	cmd, rest := commandFor(words[0]), words[1:]
	for len(cmd.subcommands) > 0 {
		i := slices.IndexFunc(cmd.subcommands, func(sub command) bool { return len(rest) > 0 && sub.name == rest[0] })
		if i < 0 {
			return strings.Split(cmd.choices(), ", ")
		}
		cmd, rest = cmd.subcommands[i], rest[1:]
	}
	if strings.HasPrefix(last, "-") {
		return longNames(cmd.allFlags())
	}
	// With one more word, the line parses, and shows what that word would be.
	const probe = "\x00"
	line, _ := normalise(cmd.allFlags(), append(slices.Clone(rest), probe))
	wanted, sources := cmd.operands, []string(nil)
	for _, flag := range line.flags {
		if name, text, _ := strings.Cut(flag, "="); text == probe {
			wanted = name
		} else if name == "--inventory" {
			sources = append(sources, flag)
		}
	}
	switch {
	case wanted == "--module-name", wanted == "MODULE", cmd.name == "doc" && wanted == cmd.operands:
		return action.Catalog{}.Names()
	case wanted == "--delivery":
		return strings.Fields("auto agent shell files pipelined ansible")
	case wanted == "PATTERN", wanted == "[GROUP]", wanted == "--limit", wanted == "--host":
		return inv.harvest(`(?m)(?:--|^)@?([^\s|@]\S*?):?$`, append([]string{"inventory", "--graph"}, sources...))
	case wanted == "--tags", wanted == "--skip-tags":
		return inv.harvest(`TASK TAGS: \[(.+)\]`, slices.Concat([]string{"playbook", "--list-tags"}, sources, line.operands))
	}
	return nil
}

// harvest runs a command that asks nothing, and returns the comma-separated words that an expression picks from its output.
func (inv *invocation) harvest(expression string, args []string) (words []string) {
	var out strings.Builder
	Main(Process{
		Args: append([]string{"shevek"}, args...), Stdin: strings.NewReader(""), Stdout: &out, Stderr: io.Discard,
		Env: append(slices.Clone(inv.proc.Env), "ANSIBLE_ASK_VAULT_PASS=false", "ANSIBLE_FORCE_COLOR=false", "ANSIBLE_VERBOSITY=0"),
	})
	for _, match := range regexp.MustCompile(expression).FindAllStringSubmatch(out.String(), -1) {
		words = append(words, strings.Split(match[1], ", ")...)
	}
	return words
}
