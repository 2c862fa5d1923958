package commands

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"shevek/commands/internal/cmdutil"
	"shevek/core/transport"
)

// keeperCommand is the process that a run starts to hold its SSH connections for the next.
func keeperCommand() cmdutil.Command {
	return cmdutil.Command{
		Name: transport.KeeperCommand, Usage: "hold SSH connections open between commands", Operands: "SOCKET", Hidden: true,
		Run: func(ctx context.Context, _ *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "SOCKET"); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
			defer stop()
			return transport.Keep(ctx, operands[0])
		},
	}
}
