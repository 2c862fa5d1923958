package diagnose

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// listSudo asks for no password.
func listSudo() system.Command {
	return system.Command{Argv: []string{"sudo", "-n", "-l"}, Env: []string{"LC_ALL=C"}}
}

// sudoRules returns the rules in the output of listSudo, as sudoers has them after the equals sign.
func sudoRules(out system.Output) (rules []string) {
	_, list, _ := strings.Cut(string(out.Stdout), "may run the following commands")
	for _, line := range value.SplitLines(list) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "(") {
			rules = append(rules, line)
		} else if line != "" && len(rules) > 0 { // sudo has wrapped it
			rules[len(rules)-1] += " " + line
		}
	}
	return rules
}

// listsCommands reports whether there are rules, and none allows every command.
func listsCommands(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool {
		_, commands, _ := strings.Cut(rule, ")")
		return slices.Contains(strings.Fields(strings.ReplaceAll(commands, ",", " ")), "ALL")
	})
}

const (
	ruleSeparator = "; "
	onlyCommands  = "only the commands "
)

func sudoAnswer(out system.Output) string {
	rules := sudoRules(out)
	switch {
	case listsCommands(rules):
		return onlyCommands + strings.Join(rules, ruleSeparator)
	case len(rules) > 0:
		return strings.Join(rules, ruleSeparator)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)+string(out.Stdout)), "\n")
	return first
}
