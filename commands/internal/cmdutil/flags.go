package cmdutil

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
)

// StandardStream is the name that stands for standard input or output.
const StandardStream = "-"

// Optional is the value of a flag for which empty or zero is not the same as absent.
type Optional[T any] struct {
	Value T
	Given bool
}

// Pointer returns nil if the flag was not given.
func (o Optional[T]) Pointer() *T {
	if !o.Given {
		return nil
	}
	return &o.Value
}

func store[T any](dest *T) func(*cli.Context, T) error {
	return func(_ *cli.Context, v T) error {
		*dest = v
		return nil
	}
}

func storeOptional[T any](dest *Optional[T]) func(*cli.Context, T) error {
	return func(_ *cli.Context, v T) error {
		*dest = Optional[T]{Value: v, Given: true}
		return nil
	}
}

// SwitchFlag sets dest if it is given. Like the other flags, it leaves dest alone if not.
func SwitchFlag(dest *bool, usage, name string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, Action: store(dest)}
}

// TextFlag takes a word. One in back quotes in usage names it in the help.
func TextFlag(dest *string, usage, name string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage, Action: store(dest)}
}

// ListFlag takes a word each time that it is given.
func ListFlag(dest *[]string, usage, name string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, KeepSpace: true, Action: store(dest)}
}

// IntFlag takes a number.
func IntFlag(dest *int, usage, name string, aliases ...string) cli.Flag {
	return &cli.IntFlag{Name: name, Aliases: aliases, Usage: usage, Action: store(dest)}
}

// DurationFlag takes a time such as 2h.
func DurationFlag(dest *time.Duration, usage, name string, aliases ...string) cli.Flag {
	return &cli.DurationFlag{Name: name, Aliases: aliases, Usage: usage, Action: store(dest)}
}

// OptionalTextFlag is a TextFlag that records whether it is given.
func OptionalTextFlag(dest *Optional[string], usage, name string, aliases ...string) cli.Flag {
	return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage, Action: storeOptional(dest)}
}

// OptionalIntFlag is an IntFlag that records whether it is given.
func OptionalIntFlag(dest *Optional[int], usage, name string, aliases ...string) cli.Flag {
	return &cli.IntFlag{Name: name, Aliases: aliases, Usage: usage, Action: storeOptional(dest)}
}

// ValueOptionalFlag is a flag whose value may be left out, and is "" then.
type ValueOptionalFlag struct{ *cli.StringFlag }

// NoteGiven has each of the flags add its name to names when it is given, for a command that
// honours them only beside something else.
func NoteGiven(names *[]string, flags ...cli.Flag) {
	for _, flag := range flags {
		note := func() { *names = append(*names, flag.Names()[0]) }
		switch flag := flag.(type) {
		case *cli.BoolFlag:
			flag.Action = noting(note, flag.Action)
		case *cli.IntFlag:
			flag.Action = noting(note, flag.Action)
		case *cli.DurationFlag:
			flag.Action = noting(note, flag.Action)
		case *cli.StringFlag:
			flag.Action = noting(note, flag.Action)
		case *cli.StringSliceFlag:
			flag.Action = noting(note, flag.Action)
		case ValueOptionalFlag:
			flag.Action = noting(note, flag.Action)
		}
	}
}

func noting[T any](note func(), action func(*cli.Context, T) error) func(*cli.Context, T) error {
	return func(c *cli.Context, v T) error {
		note()
		return action(c, v)
	}
}

// NeedOperands checks that there are at least those named, and at most optional more.
func NeedOperands(operands []string, optional int, names ...string) error {
	if len(operands) < len(names) {
		return UsageErrorf("the following arguments are required: %s", strings.Join(names[len(operands):], ", "))
	}
	if most := len(names) + optional; len(operands) > most {
		return UsageErrorf("unrecognized arguments: %s", strings.Join(operands[most:], " "))
	}
	return nil
}

// Operand returns the operand at index i, or "" if there are too few.
func Operand(operands []string, i int) string {
	if i >= len(operands) {
		return ""
	}
	return operands[i]
}

// NeedChoice checks the text of an argument that takes one of a few words.
func NeedChoice(argument, text string, choices []string) error {
	if slices.Contains(choices, text) {
		return nil
	}
	return UsageErrorf("argument %s: invalid choice: '%s' (choose from %s)", argument, text, strings.Join(choices, ", "))
}

// ExpandFolders returns the paths of a flag that may be repeated, the last one's first.
func ExpandFolders(cfg *config.Config, lists []string) (paths []string) {
	for _, list := range slices.Backward(lists) {
		for _, path := range filepath.SplitList(list) {
			paths = append(paths, cfg.ExpandPath(path, cfg.Dir()))
		}
	}
	return paths
}

// ExpandFile returns the path that a flag gives, with ~ and variables expanded. "" and - stay as they are.
func ExpandFile(cfg *config.Config, path string) string {
	if path == "" || path == StandardStream {
		return path
	}
	return cfg.ExpandPath(path, cfg.Dir())
}
