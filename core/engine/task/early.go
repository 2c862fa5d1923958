package task

import (
	"context"
	"errors"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/payload"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// Looking ahead evaluates a task before its turn, only to send its first call. Nothing else comes of
// that: in its turn the task is evaluated again, and delivery has the answer if the call is the same.

// EarlyDelivery makes calls before their turn. delivery.Pool describes the methods.
type EarlyDelivery interface {
	CallEarly(t delivery.Target, call module.Call, env []string, sure bool) bool
	IsFar(host string) bool
	TakesEarlyCalls(host string) bool
	Changes() int64
}

// earlyTurn is the state of an item that is evaluated before its turn.
type earlyTurn struct {
	to         EarlyDelivery
	sure, sent bool
}

func (it *itemRun) isEarly() bool { return it.early != nil }

var errEarly = errors.New("its turn has not come")

// noDelivery is the Delivery of such an item.
type noDelivery struct{}

func (noDelivery) Call(context.Context, delivery.Target, module.Call, []string) (module.Result, error) {
	return module.Result{}, errEarly
}

func (noDelivery) StartJob(context.Context, delivery.Target, module.Call, []string, async.Job) (module.Result, error) {
	return module.Result{}, errEarly
}

func (noDelivery) Raw(context.Context, delivery.Target, delivery.RawCommand) (delivery.RawOutput, error) {
	return delivery.RawOutput{}, errEarly
}
func (noDelivery) DiscoverPython(context.Context, delivery.Target) (string, error) {
	return "", errEarly
}
func (noDelivery) ConnectAhead(context.Context, delivery.Target) func() { return func() {} }
func (noDelivery) Reset(delivery.Place)                                 {}
func (noDelivery) NoteChange()                                          {}

// CanLookAhead reports whether a task's calls can be made before its turn: it is one of our own modules,
// for each host by itself, and at no set pace.
func CanLookAhead(task *playbook.Task) bool {
	if task.Templated != nil || task.Outer != nil || task.External != nil || task.Async != nil ||
		task.Loop != nil && (task.Loop.Pause != nil || task.Loop.BreakWhen != nil) {
		return false
	}
	for _, keyword := range []playbook.Keyword{playbook.DelegateTo, playbook.RunOnce, playbook.Throttle} {
		if task.Keywords[keyword] != nil {
			return false
		}
	}
	act, known := action.Lookup(task.Action)
	return known && !act.OnController && !act.MayNotLogIn && !act.RecordedWhole
}

// muted returns s with a Runner that reports nothing and reaches no host.
func (s *Step) muted() *Step {
	r := s.Runner
	muted := *s
	muted.Info = &event.TaskInfo{Loaded: s.Task}
	muted.Runner = &Runner{
		Config: r.Config, Flags: r.Flags, Inventory: r.Inventory, Reader: r.Reader, Loader: r.Loader, Templates: r.Templates,
		Connections: r.Connections, Bridge: r.Bridge, Delivery: noDelivery{}, Notify: func(event.Event) {}, Early: r.Early,
	}
	return &muted
}

// callEarly evaluates one item of a muted step, and reports whether its call has been sent.
func (s *Step) callEarly(ctx context.Context, h *inventory.Host, view vars.View, sure bool) bool {
	ctx = template.WithForesight(ctx)
	it := s.newItemRun(ctx, h, view)
	it.early = &earlyTurn{to: s.Runner.Early, sure: sure}
	_ = it.try(ctx) // its turn will report the error, if it comes again
	return it.early.sent
}

// sendEarly keeps back a call that holds a secret, since its turn may never come.
func (it *itemRun) sendEarly(target delivery.Target, call module.Call, environment *value.Map) error {
	env := entries(environment)
	if it.Flags.Stream && all.Modules().Of(call).IsCommand || !it.early.sure && it.holdsSecret(call, environment) {
		return errEarly
	}
	it.early.sent = it.early.to.CallEarly(target, call, env, it.early.sure)
	return errEarly
}

func (it *itemRun) holdsSecret(call module.Call, environment *value.Map) bool {
	isPassword := func(text string) bool { return strings.Trim(text, "!*") != "" } // and not the mark of an account that has none
	if it.NoLog || it.scope.ReadSecret() || payload.FromVault(call.Args) || payload.FromVault(environment) ||
		slices.ContainsFunc(all.Modules().Secrets(call), isPassword) {
		return true
	}
	var text strings.Builder
	text.WriteString(value.Repr(call.Args))
	text.WriteString(value.Repr(environment))
	const sentAlong = 64 << 10 // more than travels with a call
	if up := call.Upload; up != nil && up.Secret {
		return true
	} else if up != nil && up.Tree == nil && up.Size <= sentAlong {
		content, _ := up.Bytes() // the call meets the same error
		text.Write(content)
	}
	return it.Reader.Secrets.Mask(text.String()) != text.String()
}

// CallFirst makes the call of a task with no loop early, for a host whose turn is sure to come.
func (s *Step) CallFirst(ctx context.Context, h *inventory.Host) {
	if view, err := s.Vars(template.WithForesight(ctx), h); err == nil {
		s.muted().callEarly(ctx, h, view, true)
	}
}

// maxItemsAhead bounds the items of one loop that are sent before their turn.
const maxItemsAhead = 64

// LookAhead makes the calls of a later task for h. It returns how many items it has looked at, and
// whether it has sent them all.
func (s *Step) LookAhead(ctx context.Context, h *inventory.Host) (items int, complete bool) {
	foreseeing := template.WithForesight(ctx)
	view, err := s.Vars(foreseeing, h)
	if err != nil {
		return 0, false
	}
	s = s.muted()
	if s.Task.Loop == nil {
		return 1, s.callEarly(ctx, h, view, false)
	}
	listed, control, complete := s.newItemRun(foreseeing, h, view).loopItems()
	if !complete {
		return 0, false
	}
	items = min(len(listed), maxItemsAhead)
	for i := range items {
		complete = s.callEarly(ctx, h, view.With(control.variables(listed, i)), false) && complete
	}
	return items, complete
}

// loopAhead keeps the calls of a loop's next items on their way. Its methods do nothing if it is nil.
type loopAhead struct {
	step    *Step // muted
	host    *inventory.Host
	items   []value.Value
	control loopControl
	next    int // the first item that has not been sent
	lead    int
}

func (s *Step) newLoopAhead(h *inventory.Host, items []value.Value, control loopControl) *loopAhead {
	if s.Runner.Early == nil || s.Foreseen == nil || len(items) < 2 || !CanLookAhead(s.Task) {
		return nil
	}
	return &loopAhead{step: s.muted(), host: h, items: items, control: control, next: s.Foreseen(h), lead: maxItemsAhead}
}

// advance is called before each item, with the results of those before it. A change makes what has been
// sent useless, so the lead shrinks for as long as items change something.
func (a *loopAhead) advance(ctx context.Context, view vars.View, done []*ItemResult) {
	if a == nil || !a.step.Runner.Early.TakesEarlyCalls(a.host.Name) {
		return
	}
	if len(done) > 0 && done[len(done)-1].Result.Changed {
		a.next = 0
		a.lead /= 8
	} else if len(done) > 0 {
		a.lead = min(2*a.lead+1, maxItemsAhead)
	}
	for a.next = max(a.next, len(done)+1); a.next < min(len(done)+1+a.lead, len(a.items)); a.next++ {
		a.step.callEarly(ctx, a.host, view.With(a.control.variables(a.items, a.next)), false)
	}
}
