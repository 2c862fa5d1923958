package engine

import (
	"context"

	"golang.org/x/sync/errgroup"

	"shevek/core/delivery"
	"shevek/core/inventory"
	"shevek/core/playbook"
)

// Route is how a task would get to a host.
type Route struct {
	Host   *inventory.Host
	Target delivery.Target // with its Staging, whatever its mode
	Err    error           // the host's settings make no sense
	// Defines reports whether the host has a variable.
	Defines func(name string) bool
}

// ForEachHost calls visit for each host of a play, on as many at once as there are forks. It
// runs none of the play's tasks. The results are in the order of the hosts.
func ForEachHost[T any](ctx context.Context, e *Engine, play *playbook.Play, visit func(context.Context, Route) T) ([]T, error) {
	plan, err := e.Plan(ctx, play)
	if err != nil {
		return nil, err
	}
	b := newBatch(e, plan, plan.Matched)
	t := b.newWalk().newTaskRun(&playbook.Task{Context: play.Context})
	results := make([]T, len(b.hosts))
	var visits errgroup.Group
	visits.SetLimit(e.Flags.Forks)
	for i, h := range b.hosts {
		view, err := t.viewOf(ctx, h.Host)
		visits.Go(func() error {
			route := Route{Host: h.Host, Err: err, Defines: func(name string) bool { _, ok := view.WithFallback(nil).Lookup(name); return ok }}
			if err == nil {
				route.Target, route.Err = t.step.StagedTarget(ctx, h.Host, view)
			}
			results[i] = visit(ctx, route)
			return ctx.Err()
		})
	}
	return results, visits.Wait()
}
