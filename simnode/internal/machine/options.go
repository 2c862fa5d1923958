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
	operands []string
}

func (o options) has(letter rune) bool { return o.set[letter] != nil }

func (o options) value(letter rune) string {
	if values := o.set[letter]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// withOptions makes a program that takes the options in spec, as getopt has them.
func withOptions(spec string, run func(context.Context, Process, options) int) program {
	return func(ctx context.Context, p Process) int {
		o, args := options{set: map[rune][]string{}}, p.args[1:]
		for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' {
			word := args[0][1:]
			if args = args[1:]; word == "-" {
				break
			}
			for i, letter := range word {
				if letter == ':' || !strings.ContainsRune(spec, letter) {
					return p.notModelled()
				}
				if !strings.Contains(spec, string(letter)+":") {
					o.set[letter] = []string{""}
					continue
				}
				text := word[i+1:]
				if text == "" && len(args) > 0 {
					text, args = args[0], args[1:]
				}
				o.set[letter] = append(o.set[letter], text)
				break
			}
		}
		o.operands = args
		return run(ctx, p, o)
	}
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
