// Package progutil is what the families of programs share: parsing options, reading input,
// copying and formatting.
package progutil

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
)

// Options are a program's short options, each with its values, and its operands.
type Options struct {
	Set      map[rune][]string
	Long     map[string][]string // those with no short form
	Operands []string
}

// Has reports whether a short option is given.
func (o Options) Has(letter rune) bool { return o.Set[letter] != nil }

// Value returns the last value of a short option, or "".
func (o Options) Value(letter rune) string {
	if values := o.Set[letter]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Flag reports whether a long option is given.
func (o Options) Flag(name string) bool { return o.Long[name] != nil }

// Setting returns the last value of a long option, or "".
func (o Options) Setting(name string) string {
	if values := o.Long[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Verb returns the first operand, and the others.
func (o Options) Verb() (string, []string) {
	if len(o.Operands) == 0 {
		return "", nil
	}
	return o.Operands[0], o.Operands[1:]
}

// OptionProgram is a program whose options have been parsed.
type OptionProgram func(context.Context, machine.Process, Options) int

// WithOptions makes a program whose options end at its first operand. spec has the short
// ones as getopt does, and then a word for each long one: NAME, NAME: if it takes a value,
// or NAME=LETTER.
func WithOptions(spec string, run OptionProgram) machine.Program { return parsing(spec, false, run) }

// GNU is WithOptions for a program that also takes options after its operands.
func GNU(spec string, run OptionProgram) machine.Program { return parsing(spec, true, run) }

// NeedsOperand makes a program fail if it is given none, as when a variable is empty.
func NeedsOperand(run OptionProgram) OptionProgram {
	return func(ctx context.Context, p machine.Process, o Options) int {
		if len(o.Operands) == 0 {
			return p.Failf(1, "missing operand")
		}
		return run(ctx, p, o)
	}
}

func parsing(spec string, anywhere bool, run OptionProgram) machine.Program {
	return func(ctx context.Context, p machine.Process) int {
		o, ok := parseOptions(spec, anywhere, p.Args[1:])
		if !ok {
			return p.NotModelled()
		}
		return run(ctx, p, o)
	}
}

func parseOptions(spec string, anywhere bool, args []string) (o Options, ok bool) {
	o = Options{Set: map[rune][]string{}, Long: map[string][]string{}}
	short, long, _ := strings.Cut(spec, " ")
	long = " " + long + " "
	complete := true
	next := func() (word string) {
		complete = complete && len(args) > 0
		if len(args) > 0 {
			word = args[0]
			args = args[1:]
		}
		return word
	}
	for len(args) > 0 {
		switch word := next(); {
		case word == "--":
			o.Operands = append(o.Operands, args...)
			args = nil
		case len(word) < 2 || word[0] != '-':
			o.Operands = append(o.Operands, word)
			if !anywhere {
				o.Operands = append(o.Operands, args...)
				args = nil
			}
		case word[1] == '-':
			name, text, given := strings.Cut(word[2:], "=")
			_, alias, aliased := strings.Cut(long, " "+name+"=")
			valued := strings.Contains(long, " "+name+": ") || aliased && strings.Contains(short, alias[:1]+":")
			if valued && !given {
				text = next()
			}
			if aliased {
				o.Set[rune(alias[0])] = append(o.Set[rune(alias[0])], text)
				continue
			}
			o.Long[name] = append(o.Long[name], text)
			if !valued && !strings.Contains(long, " "+name+" ") {
				return o, false
			}
		default:
			if !o.takeLetters(short, word[1:], next) {
				return o, false
			}
		}
	}
	return o, complete
}

// takeLetters reports whether they are all among short. next gives the word after them.
func (o Options) takeLetters(short, letters string, next func() string) bool {
	for i, letter := range letters {
		if letter == ':' || !strings.ContainsRune(short, letter) {
			return false
		}
		if strings.Contains(short, string(letter)+":") {
			text := letters[i+1:]
			if text == "" {
				text = next()
			}
			o.Set[letter] = append(o.Set[letter], text)
			break
		}
		o.Set[letter] = append(o.Set[letter], "")
	}
	return true
}
