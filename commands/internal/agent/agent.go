// Package agent is the command shevek agent, which the controller starts on a node.
package agent

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/delivery/agent"
	"shevek/core/system"
)

// Options are the command's flags and operands.
type Options struct {
	Check   bool
	Job     bool
	Ignored string // a mask of signals, as /proc gives it
	Args    []string
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "agent", Usage: "serve module calls on standard input and output", Hidden: true,
		Flags: []cli.Flag{
			cmdutil.SwitchFlag(&opts.Check, "only show that this program runs", "check"),
			cmdutil.SwitchFlag(&opts.Job, "run the async job on standard input", "job"),
			cmdutil.TextFlag(&opts.Ignored, "have commands ignore the signals of this `MASK`", "ignored"),
		},
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			opts.Args = operands
			return Run(ctx, env, opts)
		},
	}
}

// Run serves the controller until its stream ends.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	args := opts.Args
	if opts.Job {
		args = []string{"--job"}
	} else if opts.Check {
		args = []string{"--check"}
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	ignoreSignals(opts.Ignored)
	node := system.NewOS()
	defer node.Close()
	if pipe, ok := env.Stdin.(syscall.Conn); ok {
		system.WidenPipe(pipe)
	}
	return agent.Serve(ctx, args, env.Stdin, env.Stdout, node)
}

// ignoreSignals ignores what the login did, so that commands inherit that. A mask that
// cannot be read counts as empty.
func ignoreSignals(mask string) {
	ignored, err := strconv.ParseUint(mask, 16, 64)
	if err != nil {
		return
	}
	for bit := range 64 {
		switch sig := syscall.Signal(bit + 1); {
		case ignored&(1<<bit) == 0:
		case sig == syscall.SIGPIPE, sig == syscall.SIGXFSZ: // Ansible's commands get these back
		case sig == syscall.SIGCHLD, sig == syscall.SIGURG: // Go needs these
		default:
			signal.Ignore(sig)
		}
	}
}
