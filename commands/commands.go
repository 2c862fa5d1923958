// Package commands is the command line: it finds the command, parses its arguments, prints its
// help and gives its exit status. Each command is a package under internal.
package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/atomicfile"
	"shevek/core/terminal"
	"shevek/core/value"
)

// Main runs the command that the program name, or else the first argument, names,
// and returns the exit status.
func Main(proc terminal.Process) int {
	env := cmdutil.NewEnv(proc)
	// A reader that has gone must not end a run, or the agent, half way. Ignore would pass to child processes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	defer env.Close()
	return exitStatus(env, dispatch(context.Background(), env, commandFor(proc.Args[0]), proc.Args[1:]))
}

// commandFor returns the command that a program of this name starts with.
func commandFor(program string) cmdutil.Command {
	cmd := root()
	if i := slices.IndexFunc(cmd.Subcommands, func(c cmdutil.Command) bool { return c.Program == filepath.Base(program) }); i >= 0 {
		return cmd.Subcommands[i]
	}
	return cmd
}

// dispatch walks down to the command that args name, and runs it.
func dispatch(ctx context.Context, env *cmdutil.Env, cmd cmdutil.Command, args []string) error {
	if cmd.Internal != nil {
		if internal, found := cmd.Internal(args); found {
			cmd = internal
		}
	}
	if cmd.Verbatim {
		return cmd.Run(ctx, env, args)
	}
	if len(cmd.Subcommands) == 0 {
		return parseAndRun(ctx, env, cmd, args)
	}
	if sub, rest, found := subcommandIn(cmd, args); found {
		env.Title += " " + sub.Name
		return dispatch(ctx, env, sub, rest)
	}
	choices := strings.Join(visibleNames(cmd), ", ")
	if at := firstWord(args); at >= 0 {
		return cmdutil.UsageErrorf("invalid choice: '%s' (choose from %s). %s", args[at], choices, value.DidYouMean(args[at], visibleNames(cmd)))
	}
	cmd.Run = func(context.Context, *cmdutil.Env, []string) error {
		return cmdutil.UsageErrorf("a command is required: one of %s", choices)
	}
	return parseAndRun(ctx, env, cmd, args)
}

// firstWord returns the place of the first argument that is no flag, or -1.
func firstWord(args []string) int {
	return slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// subcommandIn returns the subcommand that args name, and the other arguments.
func subcommandIn(cmd cmdutil.Command, args []string) (sub cmdutil.Command, rest []string, found bool) {
	at := firstWord(args)
	for _, sub := range cmd.Subcommands {
		if at >= 0 && sub.Name == args[at] {
			return sub, slices.Delete(slices.Clone(args), at, at+1), true
		}
	}
	return cmdutil.Command{}, nil, false
}

// visible returns the subcommands that are not hidden.
func visible(cmd cmdutil.Command) []cmdutil.Command {
	return slices.DeleteFunc(slices.Clone(cmd.Subcommands), func(sub cmdutil.Command) bool { return sub.Hidden })
}

func visibleNames(cmd cmdutil.Command) (names []string) {
	for _, sub := range visible(cmd) {
		names = append(names, sub.Name)
	}
	return names
}

func parseAndRun(ctx context.Context, env *cmdutil.Env, cmd cmdutil.Command, args []string) error {
	flags := allFlags(cmd)
	normal, err := normalise(flags, args)
	if err != nil {
		return err
	}
	if slices.Contains(normal.flags, "--help") {
		printHelp(env, cmd)
		return nil
	}
	if slices.Contains(normal.flags, "--version") {
		return printVersion(env)
	}
	env.Console.Verbosity = normal.count("--verbose")
	env.AfterDashes = normal.afterDashes
	var result error // kept from urfave/cli, which would print it and exit
	app := &cli.App{
		Name: env.Title, Flags: flags, HideHelp: true, HideVersion: true, DisableSliceFlagSeparator: true,
		Reader: env.Stdin, Writer: env.Stdout, ErrWriter: env.Stderr,
		OnUsageError: func(_ *cli.Context, err error, _ bool) error { return cmdutil.UsageErrorf("%w", err) },
		Action: func(c *cli.Context) error {
			result = cmd.Run(ctx, env, c.Args().Slice())
			return nil
		},
	}
	err = app.RunContext(ctx, slices.Concat([]string{env.Title}, normal.flags, []string{"--"}, normal.operands))
	if err != nil {
		return err
	}
	return result
}

// exitStatus prints err, if it has anything to say, and returns its exit status.
func exitStatus(env *cmdutil.Env, err error) int {
	if lost := env.Console.OutputError(); lost != nil && !isClosedOutput(lost) {
		env.Console.Error(atomicfile.WriteError("the output", lost))
		err = cmp.Or(err, cmdutil.Exit(cmdutil.ExitFailure, nil))
	}
	if err == nil {
		return 0
	}
	if isClosedOutput(err) {
		return cmdutil.ExitClosedOutput
	}
	exit := &cmdutil.ExitError{Status: cmdutil.ExitFailure, Err: err}
	if errors.Is(err, terminal.ErrInterrupted) {
		exit = &cmdutil.ExitError{Status: cmdutil.ExitInterrupted, Err: terminal.ErrInterrupted}
	}
	errors.As(err, &exit)
	switch {
	case exit.Usage:
		env.Console.Relay(fmt.Sprintf("%s: error: %s\nRun '%[1]s --help' for usage.\n", env.Title, strings.TrimSpace(exit.Error())))
	case exit.Err != nil:
		env.Console.Error(exit.Err)
	}
	return exit.Status
}

// isClosedOutput reports whether err says that the reader of standard output has gone.
func isClosedOutput(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(failed.Err, syscall.EPIPE)
}
