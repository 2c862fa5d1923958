package sim

import (
	"fmt"

	"shevek/commands/internal/cmdutil"
	"shevek/simnode"
)

// tellDoubts prints each doubt of the nodes as it happens, repeats too, since each belongs to another task of a client.
func tellDoubts(env *cmdutil.Env, server *simnode.Server) {
	server.OnDoubt(func(host, text string) { env.Console.Relay(fmt.Sprintf("[WARNING]: %s: %s.\n", host, text)) })
}
