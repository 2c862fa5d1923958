package system

import "context"

// Finishing returns a System that runs every command with Finish.
func Finishing(sys System) System { return finishing{sys} }

type finishing struct{ System }

func (f finishing) Run(ctx context.Context, cmd Command) (Output, error) {
	cmd.Finish = true
	return f.System.Run(ctx, cmd)
}
