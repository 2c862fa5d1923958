package task

import (
	"context"
	"errors"
	"iter"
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

// earlyTurn is what has been learnt of an item that is evaluated before its turn.
type earlyTurn struct {
	call        *hostCall // the first that it would make, or nil
	environment *value.Map
}

// hostCall is what Delivery.Call takes.
type hostCall struct {
	target delivery.Target
	call   module.Call
	env    []string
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

// GoesToItsHost reports whether a task is one of our own modules, and logs in to each host for which its
// condition holds and its arguments can be evaluated.
func GoesToItsHost(task *playbook.Task) bool {
	if task.Templated != nil || task.Outer != nil || task.External != nil || task.Keywords[playbook.DelegateTo] != nil {
		return false
	}
	act, known := action.Lookup(task.Action)
	return known && !act.OnController && !act.MayNotLogIn
}

// CanLookAhead reports whether the calls of such a task can be made before its turn, as it has no set pace.
func CanLookAhead(task *playbook.Task) bool {
	isPaced := task.Async != nil || task.Keywords[playbook.RunOnce] != nil || task.Keywords[playbook.Throttle] != nil ||
		task.Loop != nil && (task.Loop.Pause != nil || task.Loop.BreakWhen != nil)
	return !isPaced && GoesToItsHost(task)
}

// muted returns s with a Runner that reports nothing and reaches no host.
func (s *Step) muted() *Step {
	r := s.Runner
	muted := *s
	muted.Info = &event.TaskInfo{Loaded: s.Task}
	muted.Runner = &Runner{
		Config: r.Config, Flags: r.Flags, Inventory: r.Inventory, Reader: r.Reader, Loader: r.Loader, Templates: r.Templates,
		Connections: r.Connections, Bridge: r.Bridge, Delivery: noDelivery{}, Notify: func(event.Event) {}, Early: r.Early, Hidden: r.Hidden,
	}
	return &muted
}

// foresee evaluates one item of a muted step, as far as its first call.
func (s *Step) foresee(ctx context.Context, h *inventory.Host, view vars.View) *itemRun {
	ctx = template.WithForesight(ctx)
	it := s.newItemRun(ctx, h, view)
	it.early = &earlyTurn{}
	_ = it.try(ctx) // its turn will report the error, if it comes again
	return it
}

// sendEarly makes the call of a foreseen item behind the fence, and reports whether it has. Unless the
// item's turn is sure to come, it keeps back a call that holds a secret.
func (it *itemRun) sendEarly(sure bool) bool {
	c := it.early.call
	if c == nil || it.Flags.Stream && all.Modules().Of(c.call).IsCommand || !sure && it.holdsSecret(c.call, it.early.environment) {
		return false
	}
	return it.Early.CallEarly(c.target, c.call, c.env, sure)
}

func (it *itemRun) holdsSecret(call module.Call, environment *value.Map) bool {
	isPassword := func(text string) bool { return strings.Trim(text, "!*") != "" } // and not the mark of an account that has none
	if it.NoLog || it.step.readHidden() || it.scope.ReadSecret() || payload.FromVault(call.Args) || payload.FromVault(environment) ||
		slices.ContainsFunc(all.Modules().Secrets(call), isPassword) {
		return true
	}
	var text strings.Builder
	text.WriteString(value.Repr(call.Args))
	text.WriteString(value.Repr(environment))
	const small = 64 << 10 // only its sum is sent, but that of a short secret would confirm a guess
	if up := call.Upload; up != nil && up.Secret {
		return true
	} else if up != nil && up.Tree == nil && up.Size <= small {
		content, _ := up.Bytes() // the call meets the same error
		text.Write(content)
	}
	return it.Reader.Secrets.Mask(text.String()) != text.String()
}

// maxItemsAhead bounds the items of one loop that are sent behind the fence.
const maxItemsAhead = 64

// foreseeItems evaluates the task's first items for h, or the task if it has no loop. It reports false if they cannot be known.
func (s *Step) foreseeItems(ctx context.Context, h *inventory.Host) (_ iter.Seq[*itemRun], known bool) {
	foreseeing := template.WithForesight(ctx)
	view, err := s.Vars(foreseeing, h)
	if err != nil {
		return nil, false
	}
	s = s.muted().watchingHidden()
	if s.Task.Loop == nil {
		return func(yield func(*itemRun) bool) { yield(s.foresee(ctx, h, view)) }, true
	}
	items, control, known := s.newItemRun(foreseeing, h, view).loopItems()
	return func(yield func(*itemRun) bool) {
		for i := range min(len(items), maxItemsAhead) {
			loopVars := control.variables(items, i)
			it := s.foresee(ctx, h, view.With(loopVars))
			it.LoopVars = loopVars
			it.Item = items[i]
			if !yield(it) {
				return
			}
		}
	}, known
}

// LookAhead makes the calls of a task for h before its turn, and reports whether it has made them all.
func (s *Step) LookAhead(ctx context.Context, h *inventory.Host) (complete bool) {
	items, complete := s.foreseeItems(ctx, h)
	if !complete {
		return false
	}
	for it := range items {
		complete = it.sendEarly(false) && complete
	}
	return complete
}

// ForeseeIncludes returns the first requests that a dynamic include would make for h, as far as they can be known.
func (s *Step) ForeseeIncludes(ctx context.Context, h *inventory.Host) (requests []*ItemResult) {
	items, known := s.foreseeItems(ctx, h)
	if !known {
		return nil
	}
	for it := range items {
		if it.IncludeArgs != nil && !it.scope.ReadSecret() && !it.step.readHidden() {
			requests = append(requests, &it.ItemResult)
		}
	}
	return requests
}

// StartAhead is for a task that GoesToItsHost, and a host that is waiting for a fork and has no connection. If the
// task is sure to go there it logs in, and with calls it makes the first call too. forget is ConnectAhead's.
func (s *Step) StartAhead(ctx context.Context, h *inventory.Host, calls bool) (forget func()) {
	items, known := s.foreseeItems(ctx, h)
	if !known {
		return func() {}
	}
	for it := range items {
		if it.Result.Skipped {
			continue
		}
		target, err := it.target()
		if err != nil || it.Args == nil && it.early.call == nil {
			break
		}
		forget = s.Runner.Delivery.ConnectAhead(ctx, target)
		if calls {
			it.sendEarly(true)
		}
		return forget
	}
	return func() {}
}
