package delivery

import (
	"context"

	"shevek/core/system"
)

// Inspect gives use the node as t's user sees it, through a shell. It puts nothing on the
// node, whatever t's mode.
func (p *Pool) Inspect(ctx context.Context, t Target, use func(system.System) error) error {
	t.Mode = Shell
	n := p.node(t.Place)
	s, err := n.acquire(ctx, t)
	if err != nil {
		return unreachable(err)
	}
	err = use(s.runner.(shellRunner).shell.System(system.Context{}))
	n.release(s, "", err)
	return unreachable(err)
}
