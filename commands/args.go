package commands

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/value"
)

// normalArgs is a command line in the one form that urfave/cli parses.
type normalArgs struct {
	flags       []string // --name or --name=value, by each flag's first name
	operands    []string
	afterDashes int // how many of the operands have come after --
	doubtful    int // counts from 1 to the ValueOptionalFlag that has taken the word after it
}

// yieldOperand gives the word after a ValueOptionalFlag to a command that would otherwise lack
// its operand, as in `playbook --sim site.yml`.
func (n *normalArgs) yieldOperand() {
	if n.doubtful > 0 && len(n.operands) == 0 {
		name, word, _ := strings.Cut(n.flags[n.doubtful-1], "=")
		n.flags[n.doubtful-1] = name + "="
		n.operands = []string{word}
	}
}

func (n normalArgs) count(flag string) int {
	total := 0
	for _, f := range n.flags {
		if f == flag {
			total++
		}
	}
	return total
}

// normalise accepts what Python's argparse does: flags anywhere, short flags run
// together (-bK), a value attached (-e@f.yml), and any unambiguous start of a long
// name (--lim).
func normalise(flags []cli.Flag, args []string) (normalArgs, error) {
	n := normaliser{known: flags, rest: args}
	for len(n.rest) > 0 {
		arg := n.rest[0]
		n.rest = n.rest[1:]
		var err error
		switch {
		case arg == "--":
			n.operands = append(n.operands, n.rest...)
			n.afterDashes = len(n.rest)
			n.rest = nil
		case n.isOperand(arg):
			n.operands = append(n.operands, arg)
		case strings.HasPrefix(arg, "--"):
			err = n.long(arg[2:])
		default:
			err = n.short(arg[1:])
		}
		if err != nil {
			return normalArgs{}, err
		}
	}
	n.yieldOperand()
	return n.normalArgs, nil
}

type normaliser struct {
	normalArgs
	known []cli.Flag
	rest  []string
}

// isOperand is false for what looks like a flag. A negative number does not, nor
// does text with a space in it unless it starts as a flag that exists.
func (n *normaliser) isOperand(arg string) bool {
	if len(arg) < 2 || arg[0] != '-' || strings.Trim(arg[1:], "0123456789.") == "" {
		return true
	}
	if !strings.Contains(arg, " ") {
		return false
	}
	if name, ok := strings.CutPrefix(arg, "--"); ok {
		name, _, _ = strings.Cut(name, "=")
		return len(n.startingWith(name)) == 0
	}
	return n.named(arg[1:2]) == nil
}

func (n *normaliser) named(name string) cli.Flag {
	for _, flag := range n.known {
		if slices.Contains(flag.Names(), name) {
			return flag
		}
	}
	return nil
}

func (n *normaliser) startingWith(prefix string) []cli.Flag {
	if flag := n.named(prefix); flag != nil && len(prefix) > 1 {
		return []cli.Flag{flag}
	}
	return slices.DeleteFunc(slices.Clone(n.known), func(flag cli.Flag) bool {
		return !slices.ContainsFunc(flag.Names(), func(name string) bool {
			return len(name) > 1 && strings.HasPrefix(name, prefix)
		})
	})
}

func longNames(flags []cli.Flag) []string {
	names := make([]string, len(flags))
	for i, flag := range flags {
		names[i] = "--" + flag.Names()[0]
	}
	return names
}

func (n *normaliser) long(arg string) error {
	name, text, attached := strings.Cut(arg, "=")
	matches := n.startingWith(name)
	switch {
	case len(matches) == 0:
		return cmdutil.UsageErrorf("unrecognized arguments: --%s. %s", name, value.DidYouMean("--"+name, longNames(n.known)))
	case len(matches) > 1:
		return cmdutil.UsageErrorf("ambiguous option: --%s could match %s", name, strings.Join(longNames(matches), ", "))
	case attached && !takesValue(matches[0]):
		return cmdutil.UsageErrorf("argument --%s: takes no value", name)
	default:
		return n.add(matches[0], text, attached)
	}
}

func (n *normaliser) short(letters string) error {
	for i := range letters {
		flag := n.named(letters[i : i+1])
		if flag == nil {
			return cmdutil.UsageErrorf("unrecognized arguments: -%s", letters[i:])
		}
		text := letters[i+1:]
		if takesValue(flag) {
			return n.add(flag, strings.TrimPrefix(text, "="), text != "")
		}
		if err := n.add(flag, "", false); err != nil {
			return err
		}
	}
	return nil
}

func (n *normaliser) add(flag cli.Flag, text string, attached bool) error {
	name := "--" + flag.Names()[0]
	if !takesValue(flag) {
		n.flags = append(n.flags, name)
		return nil
	}
	if _, optional := flag.(cmdutil.ValueOptionalFlag); optional && !attached {
		attached = len(n.rest) == 0 || !n.isOperand(n.rest[0])
		if !attached {
			n.doubtful = len(n.flags) + 1
		}
	}
	if !attached {
		if len(n.rest) == 0 || !n.isOperand(n.rest[0]) {
			return cmdutil.UsageErrorf("argument %s: expected one argument", name)
		}
		text = n.rest[0]
		n.rest = n.rest[1:]
	}
	n.flags = append(n.flags, name+"="+text)
	return nil
}

func takesValue(flag cli.Flag) bool {
	documented, ok := flag.(cli.DocGenerationFlag)
	return ok && documented.TakesValue()
}
