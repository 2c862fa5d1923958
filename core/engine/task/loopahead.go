package task

import (
	"context"
	"errors"
	"strings"

	"shevek/core/delivery"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/value"
	"shevek/core/vars"
)

// loopAhead sends the next items of a loop along with one that has to wait for its host. Those that are
// certain to make just one known call go as a batch, and run in order. Any others go behind the fence.
type loopAhead struct {
	step    *Step // muted
	notify  func(*value.Problem)
	host    *inventory.Host
	items   []value.Value
	control loopControl

	turn int       // the current item
	view vars.View // its variables, less its own

	batch     []batchedItem // whose turn has yet to take their outcome
	edits     editTurns     // held until there is none
	began     int           // the item that has led the latest batch
	most      int           // of the items in the next one
	gaveFacts bool          // so the items may depend on each other through any variable

	fenced int // the first item that has not been sent behind the fence
	lead   int // how many may be
}

type batchedItem struct {
	index int
	*delivery.BatchedCall
}

const maxBatch = 1024

// newLoopAhead returns nil if each item is to wait for its turn. Only call needs it not to be nil.
func (s *Step) newLoopAhead(h *inventory.Host, items []value.Value, control loopControl) *loopAhead {
	if !s.LooksAhead || len(items) < 2 || !CanLookAhead(s.Task) {
		return nil
	}
	return &loopAhead{
		step: s.muted(), notify: s.Runner.warn, host: h, items: items, control: control,
		edits: editTurns{runner: s.Runner}, most: maxBatch, lead: maxItemsAhead,
	}
}

// advance is called before each item, with the results of those before it. A change makes what has been
// sent behind the fence useless, so the lead shrinks for as long as items change something.
func (a *loopAhead) advance(view vars.View, done []*ItemResult) {
	if a == nil {
		return
	}
	a.turn = len(done)
	a.view = view
	if len(done) == 0 {
		return
	}
	latest := &done[len(done)-1].Result
	a.gaveFacts = a.gaveFacts || latest.Facts != nil
	if latest.Changed {
		a.fenced = 0
		a.lead /= 8
	} else {
		a.lead = min(2*a.lead+1, maxItemsAhead)
	}
}

func (a *loopAhead) viewOf(index int) vars.View {
	return a.view.With(a.control.variables(a.items, index))
}

var errOutdated = errors.New("The item was sent to the host together with an earlier one, and has run as it was then. " +
	"Its arguments or its files on the controller have changed since. To send one item at a time, set look_ahead to 0 under [shevek].")

// call makes a call of the current item, or takes its outcome if it has been made.
func (a *loopAhead) call(ctx context.Context, it *itemRun, c hostCall) (module.Result, error) {
	defer a.endEdits()
	if a.isUnderWay() {
		sent := a.batch[0]
		if sent.index != a.turn || !sent.Is(c.target, c.call, c.env) {
			return module.Result{}, errOutdated
		}
		a.batch = a.batch[1:]
		return sent.Take(c.call.Name)
	}
	a.edits.wait(c)
	withFollowers := delivery.WithFollowers(ctx, func(join delivery.Join) {
		if it.runsOnce && !a.gaveFacts {
			a.sendInOrder(ctx, join)
		}
		if len(a.batch) == 0 {
			a.sendFenced(ctx)
		}
	})
	return it.Delivery.Call(withFollowers, c.target, c.call, c.env)
}

// isUnderWay waits for the next call of the batch, and reports whether there is one that may have run.
// A batch that the host has stopped is dropped, and the next is smaller.
func (a *loopAhead) isUnderWay() bool {
	if len(a.batch) > 0 && !a.batch[0].MayHaveRun() {
		a.most = 2 * (a.batch[0].index - a.began)
		a.batch = nil
		a.endEdits()
	}
	return len(a.batch) > 0
}

func (a *loopAhead) endEdits() {
	if len(a.batch) == 0 {
		a.edits.end()
	}
}

// hasRunUnasked is called at the end of each turn. It reports whether the item has been in the batch,
// and its turn has not come to the same call.
func (a *loopAhead) hasRunUnasked() bool {
	if a == nil || len(a.batch) == 0 || a.batch[0].index != a.turn || !a.isUnderWay() {
		return false
	}
	a.batch = a.batch[1:]
	a.endEdits()
	return true
}

// sendInOrder adds the next items to the batch of the current one, up to the first that is not certain.
func (a *loopAhead) sendInOrder(ctx context.Context, join delivery.Join) {
	for _, name := range a.step.Task.Registered() {
		if strings.HasPrefix(name, "ansible_") || strings.HasPrefix(name, "shevek_") {
			return // settings are read without a template
		}
	}
	dependent := false
	step := *a.step
	step.sawResult = func() { dependent = true }
	a.began = a.turn
	most := a.most
	a.most = min(8*most, maxBatch)
	for i := a.turn + 1; i < len(a.items) && len(a.batch) < most && ctx.Err() == nil; i++ {
		if step.concludesWithLookup(ctx, a.viewOf(i-1)) {
			return
		}
		it := step.foresee(ctx, a.host, a.viewOf(i))
		if dependent {
			return
		}
		if it.Result.Skipped && it.Result.NeverRan {
			continue
		}
		c := it.early.call
		if c == nil || !it.runsOnce || !a.edits.try(*c) {
			return
		}
		sent := join(c.target, c.call, c.env)
		if sent == nil {
			return
		}
		a.batch = append(a.batch, batchedItem{i, sent})
	}
}

func (a *loopAhead) sendFenced(ctx context.Context) {
	end := min(a.turn+1+a.lead, len(a.items))
	for a.fenced = max(a.fenced, a.turn+1); a.fenced < end; a.fenced++ {
		a.step.foresee(ctx, a.host, a.viewOf(a.fenced)).sendEarly(false)
	}
}

// finish is called as the loop ends. Only Ctrl-C ends it while a batch is on its way.
func (a *loopAhead) finish() {
	if a == nil {
		return
	}
	last := -1
	for a.isUnderWay() {
		last = a.batch[0].index
		a.batch = a.batch[1:]
	}
	a.endEdits()
	if last >= 0 {
		a.notify(value.Problemf(a.step.Task.Pos, "The loop on %s may have run as far as item %d of %d, though not all of those are shown.",
			a.host.Name, last+1, len(a.items)))
	}
}
