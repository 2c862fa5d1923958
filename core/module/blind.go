package module

import (
	"context"
	"errors"

	"shevek/core/system"
)

// haltIfBlind changes nothing more once a Read has failed with system.ErrBlind, whatever the
// module made of that failure.
type haltIfBlind struct {
	system.System
	cause error
}

func (h *haltIfBlind) Read(ctx context.Context, q system.Query) (system.Answer, error) {
	a, err := h.System.Read(ctx, q)
	if errors.Is(err, system.ErrBlind) {
		h.cause = err
	}
	return a, err
}

func (h *haltIfBlind) Write(ctx context.Context, changes ...system.Change) error {
	if h.cause != nil {
		return h.cause
	}
	return h.System.Write(ctx, changes...)
}

func (h *haltIfBlind) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	if h.cause != nil {
		return system.Output{}, h.cause
	}
	return h.System.Run(ctx, cmd)
}
