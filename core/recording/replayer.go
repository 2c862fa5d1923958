package recording

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/template"
	"shevek/core/value"
)

// ErrInconclusive is the cause when a replay has met something that its recording cannot answer.
var ErrInconclusive = errors.New("the replay is inconclusive")

// ReplayOptions describe one replay.
type ReplayOptions struct {
	Recording *Recording
	Inventory *inventory.Inventory
	Project   Project
	// StartsLate says that the run passes over its first tasks, which the hosts have had.
	StartsLate bool
	Limit      inventory.Pattern // the calls of the hosts that it leaves out count as made
	// Trace is told how each call was answered. It must be safe for concurrent use.
	Trace func(host, text string)
	// Warn is told what delivery warned of in the recorded run. It too must be safe for concurrent use.
	Warn func(text string)
}

// Replayer answers a run from a recording, as its task.Delivery and task.Witness. It reaches no host.
type Replayer struct {
	questions
	attempts
	pauses
	ReplayOptions
	sums    sums
	matcher *matcher

	mu    sync.Mutex
	memos map[memoKey][]*Memo
}

// NewReplayer fails for the recording of another project.
func NewReplayer(o ReplayOptions) (*Replayer, error) {
	if err := checkProject(o); err != nil {
		return nil, err
	}
	p := &Replayer{ReplayOptions: o, memos: map[memoKey][]*Memo{}}
	p.questions = questions{asker: p}
	p.matcher = newMatcher(o)
	for _, m := range o.Recording.Memos {
		key := memoKey{m.Host, m.Key}
		p.memos[key] = append(p.memos[key], m)
	}
	return p, nil
}

func checkProject(o ReplayOptions) error {
	r := o.Recording
	const remedy = "Replay it in the project, and with the inventory, that it was recorded from."
	known := map[string]bool{}
	for _, h := range o.Inventory.Hosts() {
		known[h.Name] = true
	}
	if len(r.Hosts) > 0 && !slices.ContainsFunc(r.Hosts, func(h *Host) bool { return known[h.Name] || inventory.IsLocalhost(h.Name) }) {
		return value.Problemf(nil, "The recording %s is from another project: none of its hosts, such as %s, is in the inventory.", r.Path, r.Hosts[0].Name).WithRemedy(remedy)
	}
	if len(r.Playbooks) > 0 && len(o.Project.Playbooks) > 0 && !o.Project.shares(r.Header) {
		return value.Problemf(nil, "The recording %s is from another project: it is of %s, which has no play or task in common with %s.",
			r.Path, r.Playbooks[0], o.Project.Playbooks[0].Path).WithRemedy(remedy)
	}
	return nil
}

// replayVisit is one host's run of one task, or all that is outside any.
type replayVisit struct {
	replayer *Replayer
	host     string
	info     *event.TaskInfo // nil outside a task
	stop     context.CancelCauseFunc
}

type replayKey struct{}

func (p *Replayer) visit(ctx context.Context, host string, info *event.TaskInfo) (_ context.Context, verdict func() error) {
	ctx, stop := context.WithCancelCause(ctx)
	v := &replayVisit{replayer: p, host: host, info: info, stop: stop}
	return template.WithWitness(context.WithValue(ctx, replayKey{}, v), v), func() error {
		defer stop(nil)
		if cause := context.Cause(ctx); errors.Is(cause, ErrInconclusive) {
			return cause
		}
		return nil
	}
}

// Outside returns the context of the run. When that has ended, verdict says if it was for want
// of an answer outside any task.
func (p *Replayer) Outside(ctx context.Context) (_ context.Context, verdict func() error) {
	return p.visit(ctx, "", nil)
}

// Finish is for a run that has reached its end. It fails if an answer has turned out to be stale.
func (p *Replayer) Finish() error {
	why := p.matcher.finish()
	if why == nil {
		return nil
	}
	return &value.Problem{Summary: fmt.Sprintf("The replay is inconclusive: %v.", why), Err: ErrInconclusive, Remedy: recordAgain}
}

const recordAgain = "Only the hosts can say what happens from here. Run with --record again, perhaps with --limit and --check."

// Begin implements task.Witness.
func (p *Replayer) Begin(ctx context.Context, s *task.Step, h *inventory.Host) (context.Context, func(*task.Result) error) {
	p.matcher.begin(h.Name, s.Info)
	ctx, verdict := p.visit(ctx, h.Name, s.Info)
	return ctx, func(*task.Result) error { return verdict() }
}

// giveUp ends the visit, so that no keyword or plugin can make a pass of the error that it returns.
func (v *replayVisit) giveUp(what, why string) error {
	problem := &value.Problem{
		Summary: fmt.Sprintf("The replay is inconclusive: the recording cannot answer %s. %s", what, why), Err: ErrInconclusive,
		Remedy: recordAgain,
	}
	if v.info != nil {
		problem.Summary = fmt.Sprintf("The replay is inconclusive: the recording cannot answer %s, of the task '%s' on %s. %s", what, v.info.Name, v.host, why)
		problem.Pos = v.info.Pos
	}
	v.stop(problem)
	return problem
}

func (p *Replayer) ask(ctx context.Context, q Question, _ liveCall) (module.Result, error) {
	v, inRun := ctx.Value(replayKey{}).(*replayVisit)
	if !inRun {
		return module.Result{}, ErrInconclusive
	}
	attempt := attemptOf(ctx)
	asked := asked{
		Question: q, host: v.host, info: v.info, noLog: attempt.NoLog, paused: p.pausedFor(v.host),
		request: p.sums.request(q, attempt.Timing), login: q.login(p.Recording.Encrypted), args: format(q.Call.Args),
	}
	found, why := p.matcher.answer(ctx, asked)
	if why != nil {
		return module.Result{}, v.giveUp(asked.String(), why.Error())
	}
	for _, text := range found.deliveryWarnings {
		p.Warn(text)
	}
	return found.result, found.err
}

// ConnectAhead implements task.Delivery.
func (p *Replayer) ConnectAhead(context.Context, delivery.Target) func() { return func() {} }

// Reset implements task.Delivery.
func (p *Replayer) Reset(delivery.Place) {}

// NoteChange implements task.Delivery.
func (p *Replayer) NoteChange() {}

// Replays implements task.Witness.
func (p *Replayer) Replays() bool { return true }
