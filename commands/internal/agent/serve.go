package agent

import (
	"context"
	"slices"

	"shevek/commands/internal/cmdutil"
	"shevek/core/delivery/agent"
)

// serveCommand returns the agent itself, if args are those that the controller starts it with.
func serveCommand(args []string) (cmdutil.Command, bool) {
	starts := len(args) > 0 && slices.Contains([]string{agent.Ready, "--check", "--job", "--ignored"}, args[0])
	return cmdutil.Command{Verbatim: true, Run: func(ctx context.Context, env *cmdutil.Env, args []string) error {
		return agent.Main(ctx, args, env.Stdin, env.Stdout)
	}}, starts
}
