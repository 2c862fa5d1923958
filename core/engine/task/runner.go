// Package task runs one task on one host: its condition, loop, arguments, retries, async job
// and delegation. It knows nothing of other hosts, and of the run's state it changes only the
// inventory, for the actions that run on one host at a time.
package task

import (
	"context"
	"sync"
	"sync/atomic"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine/connection"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/mock"
	"shevek/core/module"
	"shevek/core/module/async"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// Delivery takes calls to hosts. delivery.Pool describes the methods.
type Delivery interface {
	Call(ctx context.Context, t delivery.Target, call module.Call, env []string) (module.Result, error)
	StartJob(ctx context.Context, t delivery.Target, call module.Call, env []string, job async.Job) (module.Result, error)
	Raw(ctx context.Context, t delivery.Target, cmd delivery.RawCommand) (delivery.RawOutput, error)
	DiscoverPython(ctx context.Context, t delivery.Target) (string, error)
	ConnectAhead(ctx context.Context, t delivery.Target) (forget func())
	Reset(place delivery.Place)
	NoteChange()
}

// Flags are the command line's choices that bear on a task.
type Flags struct {
	Check, Diff, Stream bool
	Verbosity           int
}

// Runner is all that a task may touch. It is safe for concurrent use.
type Runner struct {
	Config      *config.Config
	Flags       Flags
	Inventory   *inventory.Inventory
	Reader      value.Reader
	Loader      *playbook.Loader
	Templates   *template.Engine
	Connections *connection.Resolver
	Delivery    Delivery
	Bridge      *bridge.Bridge
	Prompter    Prompter
	Witness     Witness       // nil unless the run is recorded or replayed
	Mocks       *mock.Hosts   // may be nil
	Doubter     Doubter       // nil unless it is simulated
	Early       EarlyDelivery // nil if no call is to be made before its turn
	Hidden      *HiddenNames  // nil if no call ever is
	// Notify must be safe for concurrent use.
	Notify func(event.Event)

	prompting      sync.Mutex
	editing        sync.Map     // a lock for each editedFile
	strangers      sync.Map     // delegates outside the inventory, by name
	lookupCommands atomic.Int64 // those that Delivery has been told of
}

func (r *Runner) warn(p *value.Problem) { r.Notify(event.Warning{Problem: p}) }

// Step is a task at one point of a play, as all its hosts share it.
type Step struct {
	Runner *Runner
	Task   *playbook.Task
	Play   *playbook.Play
	Paths  template.Paths
	// Vars returns the variables of a host, which may be nil, for this task.
	Vars func(context.Context, *inventory.Host) (vars.View, error)
	// Debug says that a failure stops in the debugger.
	Debug bool
	// UnorderedID is for delivery.Target's Task. It is "" if the hosts take turns.
	UnorderedID string

	// LooksAhead lets the items of its loop be sent before their turn.
	LooksAhead bool
	// sawResult, if set, is told when a template reads what register has stored.
	sawResult func()
	sawHidden *atomic.Bool // nil while no variable is hidden

	// Describe sets these.
	Info    *event.TaskInfo
	OwnName string // Info.Name without the role's; "" for a task with none
}

// withTask returns s with a variant of its task, for one host.
func (s *Step) withTask(task *playbook.Task) *Step {
	variant := *s
	variant.Task = task
	return &variant
}

// Scope returns where the task's templates are evaluated with some variables.
func (s *Step) Scope(ctx context.Context, view vars.View) *template.Scope {
	if s.sawResult != nil || s.sawHidden != nil {
		return s.Runner.Templates.Scope(ctx, watchedVars{view, s}, s.Paths)
	}
	return s.Runner.Templates.Scope(ctx, view, s.Paths)
}

// Run runs the task on one host and reports the result. An error ends the run.
func (s *Step) Run(ctx context.Context, h *inventory.Host) (*Result, error) {
	ctx = s.Runner.Mocks.WithURLs(ctx, h.Name)
	view, err := s.Vars(ctx, h)
	if err != nil {
		return nil, err
	}
	for {
		r, err := s.witnessed(ctx, h, func(ctx context.Context) (*Result, error) { return s.runWith(ctx, h, view) })
		if err != nil || !s.wantsDebugger(ctx, r, view) {
			return r, err
		}
		again, err := s.debug(ctx, r, view)
		if again == nil {
			return r, err
		}
		s = again.step
		view = again.view
	}
}

func (s *Step) runWith(ctx context.Context, h *inventory.Host, view vars.View) (*Result, error) {
	s = s.watchingHidden()
	notify := s.Runner.Notify
	notify(event.HostStarted{Task: s.Info, Host: h.Name, Vars: view})
	r := &Result{}
	last := s.newItemRun(ctx, h, view.WithTask(currentTask(nil, nil)))
	if s.Task.Loop == nil {
		r.ItemResult = *last.run(ctx)
		r.Items = []*ItemResult{&r.ItemResult}
	} else {
		last = last.runLoop(ctx, r)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if s.Task.Projections != nil {
		s.project(ctx, r, last)
	}
	if r.Result.Changed && !r.Result.Failed {
		for _, name := range r.Notifications {
			notify(event.Note{Verbosity: 2, Text: "Notification for handler " + name + " has been saved."})
		}
	}
	s.Runner.conclude(&r.Outcome)
	notify(event.TaskFinished{Outcome: r.Outcome, Looped: s.Task.Loop != nil && len(r.Items) > 0, Ignored: r.Ignored})
	return r, nil
}
