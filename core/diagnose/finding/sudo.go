package finding

import (
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

// ListSudo asks for no password.
func ListSudo() system.Command {
	return system.Command{Argv: []string{"sudo", "-n", "-l"}, Env: []string{"LC_ALL=C"}}
}

// SudoRules returns the rules in the output of ListSudo, as sudoers has them after the equals sign.
func SudoRules(out system.Output) (rules []string) {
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

// ListsCommands reports whether there are rules, and none allows every command.
func ListsCommands(rules []string) bool {
	return len(rules) > 0 && !slices.ContainsFunc(rules, func(rule string) bool {
		_, commands, _ := strings.Cut(rule, ")")
		return slices.Contains(strings.Fields(strings.ReplaceAll(commands, ",", " ")), "ALL")
	})
}

// The words of the answer about sudo.
const (
	RuleSeparator = "; "
	OnlyCommands  = "only the commands "
)

func sudoAnswer(out system.Output) string {
	rules := SudoRules(out)
	switch {
	case ListsCommands(rules):
		return OnlyCommands + strings.Join(rules, RuleSeparator)
	case len(rules) > 0:
		return strings.Join(rules, RuleSeparator)
	}
	first, _, _ := strings.Cut(strings.TrimSpace(string(out.Stderr)+string(out.Stdout)), "\n")
	return first
}
