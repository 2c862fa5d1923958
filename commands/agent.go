package commands

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/core/delivery"
	"shevek/core/system"
)

// agentCommand is what the controller starts on a node.
func agentCommand() command {
	return command{
		name: "agent", usage: "serve module calls on standard input and output", hidden: true,
		flags: []cli.Flag{switchFlag("only show that this program runs", "check")},
		run: func(inv *invocation) error {
			args := inv.Args().Slice()
			if inv.Bool("check") {
				args = []string{"--check"}
			}
			ctx, stop := signal.NotifyContext(inv.Context.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
			defer stop()
			return delivery.Serve(ctx, args, inv.proc.Stdin, inv.proc.Stdout, system.NewOS())
		},
	}
}
