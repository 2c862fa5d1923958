package action

import (
	"context"

	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/value"
)

// RunsAsJob reports whether the action may have the keyword async: whether all its work
// is one module call, which needs nothing more from the controller.
func (a Action) RunsAsJob() bool {
	m, isModule := all.Modules().Lookup(a.Name)
	return a.external || a.GathersFacts || isModule && !m.NoAsync
}

func runJobStatus(ctx context.Context, c *Call) (Result, error) {
	dir, err := c.Node.JobDir()
	if err != nil {
		return Result{}, err
	}
	c.Args.Set("_async_dir", value.Str(dir))
	return c.module(ctx, "ansible.legacy."+async.StatusModule, nil)
}
