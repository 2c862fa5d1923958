// Package sim is the command shevek sim.
package sim

import (
	"context"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/report"
	"shevek/simnode"
	"shevek/simnode/container/inside"
	"shevek/simnode/simserve"
)

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	schema := cmdutil.Command{
		Name: "schema", Usage: "print the JSON Schema of the fleet file", Examples: []string{"sim schema"},
		Run: func(_ context.Context, env *cmdutil.Env, _ []string) error {
			env.Console.Print(report.Plain, simnode.FleetSchema)
			return nil
		},
	}
	node := cmdutil.Command{
		Name: "node", Usage: "look after the container of a node, from inside", Hidden: true, Verbatim: true,
		Run: func(_ context.Context, _ *cmdutil.Env, args []string) error { return inside.Main(args) },
	}
	return cmdutil.Command{Name: "sim", Usage: "keep simulated hosts up for any SSH client", Subcommands: []cmdutil.Command{serveCommand(), diffCommand(), schema, node}}
}

func dirFlag(dest *string) cli.Flag {
	return cmdutil.TextFlag(dest, "the `FOLDER` for the fleet's inventory and keys; "+simserve.DefaultDir+" by default", "dir")
}
