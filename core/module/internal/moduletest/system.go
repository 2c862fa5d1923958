package moduletest

import (
	"context"

	"shevek/core/system"
)

// Counter counts the round trips to a System.
type Counter struct {
	system.System
	Trips int
}

func (c *Counter) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	c.Trips++
	return c.System.Read(ctx, q)
}

func (c *Counter) Write(ctx context.Context, changes ...system.Change) error {
	c.Trips++
	return c.System.Write(ctx, changes...)
}

func (c *Counter) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	c.Trips++
	return c.System.Run(ctx, cmd)
}

// Spy notes what a module does to a System. It runs no command.
type Spy struct {
	system.System
	Changes  []system.Change
	Commands []system.Command
}

func (s *Spy) Write(ctx context.Context, changes ...system.Change) error {
	s.Changes = append(s.Changes, changes...)
	return s.System.Write(ctx, changes...)
}

func (s *Spy) Run(_ context.Context, cmd system.Command) (system.Output, error) {
	s.Commands = append(s.Commands, cmd)
	return system.Output{}, nil
}
