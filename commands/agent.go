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
		flags: []cli.Flag{switchFlag("only show that this program runs", "check"), switchFlag("run the async job on standard input", "job")},
		run: func(inv *invocation) error {
			args := inv.Args().Slice()
			for _, mode := range []string{"check", "job"} {
				if inv.Bool(mode) {
					args = []string{"--" + mode}
				}
			}
			ctx, stop := signal.NotifyContext(inv.Context.Context, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			node := system.NewOS()
			defer node.Close()
			if pipe, ok := inv.proc.Stdin.(syscall.Conn); ok {
				system.WidenPipe(pipe)
			}
			return delivery.Serve(ctx, args, inv.proc.Stdin, inv.proc.Stdout, node)
		},
	}
}
