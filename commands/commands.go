// Package commands is the command line: flags in, exit code out, one file per
// command. It wires the other packages together.
package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/core/report"
	"shevek/core/secret"
	"shevek/core/value"
)

// Process is what a command sees of the process that it runs in.
type Process struct {
	Args           []string // the program name first
	Env            []string // KEY=value
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Getenv returns the value of an environment variable, or "".
func (p Process) Getenv(name string) string {
	for _, entry := range slices.Backward(p.Env) {
		if text, ok := strings.CutPrefix(entry, name+"="); ok {
			return text
		}
	}
	return ""
}

// command is one entry of the table: it has either subcommands or a run function.
type command struct {
	name        string
	program     string // the Ansible program that it stands in for, if any
	usage       string
	operands    string // as help shows them
	hidden      bool
	verbatim    bool       // its arguments are another program's to parse
	flags       []cli.Flag // beside -v, -h and --version, which all commands have
	subcommands []command
	run         func(*invocation) error
}

// invocation is one call of a command: its parsed flags and its streams.
type invocation struct {
	*cli.Context
	proc    Process
	console *report.Console
	secrets *secret.Set // all that the command has met, even if the console reveals them
	title   string      // as the user typed it: "ansible-vault view"
	path    []string    // the words that lead to the command from shevek
	logged  bool        // log_path applies; it never does to a command that prints secrets
	// foreignCallbacks are started once the playbooks are loaded, and with automaticCallbacks so are the user's own.
	foreignCallbacks   []foreignCallback
	automaticCallbacks bool
	listsSettings      bool     // the command itself says which settings are not honoured
	ownJSON            bool     // the command has a --json of Shevek's own, which -v must not spoil
	dryRun             string   // the name of the command, if that changes nothing whatever its flags
	completing         bool     // it runs for a press of Tab, and so must run nothing of the project's
	closers            []func() // end what the command has started
}

// Main runs the command that the program name, or else the first argument, names,
// and returns the exit status.
func Main(proc Process) int {
	inv := &invocation{proc: proc, console: newConsole(proc), secrets: &secret.Set{}, title: filepath.Base(proc.Args[0])}
	inv.console.Secrets = inv.secrets
	// A reader that has gone must not end a run, or the agent, half way. Ignore would pass to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer inv.close()
	cmd := commandFor(proc.Args[0])
	if cmd.program != "" {
		inv.path = []string{cmd.name}
	}
	return inv.exitStatus(inv.dispatch(cmd, proc.Args[1:]))
}

func (inv *invocation) close() {
	for _, end := range slices.Backward(inv.closers) {
		end()
	}
	inv.console.CloseLog()
}

// commandFor returns the command that a program of this name starts with.
func commandFor(program string) command {
	cmd := root()
	if i := slices.IndexFunc(cmd.subcommands, func(c command) bool { return c.program == filepath.Base(program) }); i >= 0 {
		return cmd.subcommands[i]
	}
	return cmd
}

// dispatch walks down to the command that args name, and runs it.
func (inv *invocation) dispatch(cmd command, args []string) error {
	if cmd.verbatim {
		return cmd.run(inv)
	}
	if len(cmd.subcommands) == 0 {
		return inv.parseAndRun(cmd, args)
	}
	if sub, rest, found := cmd.subcommandIn(args); found {
		inv.title, inv.path = inv.title+" "+sub.name, append(inv.path, sub.name)
		return inv.dispatch(sub, rest)
	}
	choices := strings.Join(cmd.visibleNames(), ", ")
	if at := firstWord(args); at >= 0 {
		return usageErrorf("invalid choice: '%s' (choose from %s). %s", args[at], choices, value.DidYouMean(args[at], cmd.visibleNames()))
	}
	cmd.run = func(*invocation) error { return usageErrorf("a command is required: one of %s", choices) }
	return inv.parseAndRun(cmd, args)
}

// firstWord returns the place of the first argument that is no flag, or -1.
func firstWord(args []string) int {
	return slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// subcommandIn returns the subcommand that args name, and the other arguments.
func (cmd command) subcommandIn(args []string) (sub command, rest []string, found bool) {
	at := firstWord(args)
	for _, sub := range cmd.subcommands {
		if at >= 0 && sub.name == args[at] {
			return sub, slices.Delete(slices.Clone(args), at, at+1), true
		}
	}
	return command{}, nil, false
}

// visible returns the subcommands that are not hidden.
func (cmd command) visible() []command {
	return slices.DeleteFunc(slices.Clone(cmd.subcommands), func(sub command) bool { return sub.hidden })
}

func (cmd command) visibleNames() (names []string) {
	for _, sub := range cmd.visible() {
		names = append(names, sub.name)
	}
	return names
}

func (inv *invocation) parseAndRun(cmd command, args []string) error {
	flags := cmd.allFlags()
	normal, err := normalise(flags, args)
	if err != nil {
		return err
	}
	if slices.Contains(normal.flags, "--help") {
		inv.printHelp(cmd)
		return nil
	}
	if slices.Contains(normal.flags, "--version") {
		return inv.printVersion()
	}
	inv.console.Verbosity = normal.count("--verbose")
	var result error // kept from urfave/cli, which would print it and exit
	app := &cli.App{
		Name: inv.title, Flags: flags, HideHelp: true, HideVersion: true, DisableSliceFlagSeparator: true,
		Reader: inv.proc.Stdin, Writer: inv.proc.Stdout, ErrWriter: inv.proc.Stderr,
		OnUsageError: func(_ *cli.Context, err error, _ bool) error { return usageErrorf("%w", err) },
		Action: func(c *cli.Context) error {
			inv.Context = c
			result = cmd.run(inv)
			return nil
		},
	}
	err = app.RunContext(context.Background(), slices.Concat([]string{inv.title}, normal.flags, []string{"--"}, normal.operands))
	if err != nil {
		return err
	}
	return result
}

// exitStatus prints err, if it has anything to say, and returns its exit status.
func (inv *invocation) exitStatus(err error) int {
	if lost := inv.console.OutputError(); lost != nil && !isClosedOutput(lost) {
		inv.console.Error(writeProblem("the output", lost))
		err = cmp.Or(err, exitWith(exitFailure, nil))
	}
	if err == nil {
		return 0
	}
	if isClosedOutput(err) {
		return exitClosedOutput
	}
	exit := &exitError{status: exitFailure, err: err}
	errors.As(err, &exit)
	switch {
	case exit.usage:
		inv.console.Relay(fmt.Sprintf("%s: error: %s\nRun '%[1]s --help' for usage.\n", inv.title, strings.TrimSpace(exit.Error())))
	case exit.err != nil:
		inv.console.Error(exit.err)
	}
	return exit.status
}
