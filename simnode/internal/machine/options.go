package machine

import (
	"bytes"
	"context"
	"io"
	"strings"
)

// options are a program's short options, each with its values, and its operands.
type options struct {
	set      map[rune][]string
	long     map[string][]string // those with no short form
	operands []string
}

func (o options) has(letter rune) bool { return o.set[letter] != nil }

func (o options) value(letter rune) string {
	if values := o.set[letter]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// each runs do on every path, reports those that fail, and returns the exit status.
func (p Process) each(paths []string, do func(string) error) int {
	status := 0
	for _, name := range paths {
		if err := do(name); err != nil {
			status = p.failf(1, "%s: %v", name, err)
		}
	}
	return status
}

// eachInput is each for the content of files, or of standard input if none is named.
func (p Process) eachInput(paths []string, do func(name string, content io.Reader) error) int {
	if len(paths) == 0 {
		paths = []string{"-"}
	}
	return p.each(paths, func(name string) error {
		if name == "-" {
			return do(name, p.Stdin)
		}
		data, err := p.fs.ReadFile(name)
		if err != nil {
			return err
		}
		return do(name, bytes.NewReader(data))
	})
}

func (o options) flag(name string) bool { return o.long[name] != nil }

func (o options) setting(name string) string {
	if values := o.long[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// verb returns the first operand, and the others.
func (o options) verb() (string, []string) {
	if len(o.operands) == 0 {
		return "", nil
	}
	return o.operands[0], o.operands[1:]
}

type optionProgram func(context.Context, Process, options) int

// withOptions makes a program whose options end at its first operand. spec has the short
// ones as getopt does, and then a word for each long one: NAME, NAME: if it takes a value,
// or NAME=LETTER.
func withOptions(spec string, run optionProgram) program { return parsing(spec, false, run) }

// gnu is withOptions for a program that also takes options after its operands.
func gnu(spec string, run optionProgram) program { return parsing(spec, true, run) }

func parsing(spec string, anywhere bool, run optionProgram) program {
	return func(ctx context.Context, p Process) int {
		o, ok := parseOptions(spec, anywhere, p.args[1:])
		if !ok {
			return p.notModelled()
		}
		return run(ctx, p, o)
	}
}

func parseOptions(spec string, anywhere bool, args []string) (o options, ok bool) {
	o = options{set: map[rune][]string{}, long: map[string][]string{}}
	short, long, _ := strings.Cut(spec, " ")
	long = " " + long + " "
	next := func() (word string) {
		if len(args) > 0 {
			word, args = args[0], args[1:]
		}
		return word
	}
	for len(args) > 0 {
		switch word := next(); {
		case word == "--":
			o.operands, args = append(o.operands, args...), nil
		case len(word) < 2 || word[0] != '-':
			if o.operands = append(o.operands, word); !anywhere {
				o.operands, args = append(o.operands, args...), nil
			}
		case word[1] == '-':
			name, text, given := strings.Cut(word[2:], "=")
			_, alias, aliased := strings.Cut(long, " "+name+"=")
			valued := strings.Contains(long, " "+name+": ") || aliased && strings.Contains(short, alias[:1]+":")
			if valued && !given {
				text = next()
			}
			if aliased {
				o.set[rune(alias[0])] = append(o.set[rune(alias[0])], text)
			} else if o.long[name] = append(o.long[name], text); !valued && !strings.Contains(long, " "+name+" ") {
				return o, false
			}
		default:
			for i, letter := range word[1:] {
				if letter == ':' || !strings.ContainsRune(short, letter) {
					return o, false
				} else if strings.Contains(short, string(letter)+":") {
					if word = word[i+2:]; word == "" {
						word = next()
					}
					o.set[letter] = append(o.set[letter], word)
					break
				}
				o.set[letter] = append(o.set[letter], "")
			}
		}
	}
	return o, true
}
