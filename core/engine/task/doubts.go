package task

import (
	"context"
	"slices"

	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/module"
	"shevek/core/module/async"
)

// Doubter knows which answers of simulated hosts a real one might contradict. It must be safe
// for concurrent use.
type Doubter interface {
	// Follow has send make a call, or refuses it, and returns the doubts about its result.
	Follow(c FollowedCall, send func() (module.Result, error)) (_ module.Result, doubts []string, _ error)
	// Conclude is given each outcome before it is reported, and may add to its Doubts.
	Conclude(o *event.Outcome)
}

// FollowedCall is a call on its way to a host. That of a raw command has only a name.
type FollowedCall struct {
	module.Call
	Context context.Context
	Env     []string
	Target  delivery.Target
	NoLog   bool
	Job     bool // it goes on after its result
}

// followedDelivery gathers the doubts about the calls of one item.
type followedDelivery struct {
	Delivery
	it *itemRun
}

func (d followedDelivery) follow(c FollowedCall, send func() (module.Result, error)) (module.Result, error) {
	c.NoLog = d.it.NoLog
	res, doubts, err := d.it.Doubter.Follow(c, send)
	d.it.Doubts = withDoubts(d.it.Doubts, doubts)
	return res, err
}

func (d followedDelivery) Call(ctx context.Context, t delivery.Target, call module.Call, env []string) (module.Result, error) {
	return d.follow(FollowedCall{Call: call, Context: ctx, Env: env, Target: t}, func() (module.Result, error) { return d.Delivery.Call(ctx, t, call, env) })
}

func (d followedDelivery) StartJob(ctx context.Context, t delivery.Target, call module.Call, env []string, job async.Job) (module.Result, error) {
	return d.follow(FollowedCall{Call: call, Target: t, Job: true}, func() (module.Result, error) { return d.Delivery.StartJob(ctx, t, call, env, job) })
}

func (d followedDelivery) Raw(ctx context.Context, t delivery.Target, cmd delivery.RawCommand) (out delivery.RawOutput, err error) {
	_, err = d.follow(FollowedCall{Call: module.Call{Name: "raw"}, Target: t}, func() (module.Result, error) {
		out, err = d.Delivery.Raw(ctx, t, cmd)
		return module.Result{Failed: out.Status != 0}, err
	})
	return out, err
}

func withDoubts(doubts, more []string) []string {
	for _, doubt := range more {
		if !slices.Contains(doubts, doubt) {
			doubts = append(doubts, doubt)
		}
	}
	return doubts
}

func (r *Runner) conclude(o *event.Outcome) {
	if r.Doubter != nil {
		r.Doubter.Conclude(o)
	}
}
