package system

import (
	"context"
	"fmt"
)

// CheckMode returns a System that reads from sys and refuses Write, Run and Terminal
// with ErrCheckMode, so that a module that forgets check mode fails loudly.
func CheckMode(sys System) System { return checkMode{sys} }

type checkMode struct{ System }

func (checkMode) Write(_ context.Context, changes ...Change) error {
	if len(changes) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s", ErrCheckMode, changes[0].Target())
}

func (checkMode) Run(_ context.Context, cmd Command) (Output, error) {
	return Output{}, fmt.Errorf("%w: %s", ErrCheckMode, cmd.Argv[0])
}

func (checkMode) Terminal(_ context.Context, cmd Command) (Terminal, error) {
	return nil, fmt.Errorf("%w: %s", ErrCheckMode, cmd.Argv[0])
}
