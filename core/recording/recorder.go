package recording

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/module"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/vault"
)

const (
	maxResult  = 16 << 20 // of a call's arguments or result that is kept
	maxContent = 64 << 10 // of a file that is kept as more than a sum
)

// Options describe the recording of one run.
type Options struct {
	Path      string
	Password  *vault.Key // nil if the run has none
	Secrets   *secret.Set
	Pool      *delivery.Pool
	Inventory *inventory.Inventory
	Project   Project
	// AfterTask, if set, is called when a host has ended a task, and before it goes on. It must be
	// safe for concurrent use.
	AfterTask func(context.Context, *Visit)
}

// Recorder stands between a run and its hosts, as its task.Delivery and task.Witness.
type Recorder struct {
	questions
	attempts
	pauses
	Options
	writer *writer
	sums   sums
	looks  looks
	visits atomic.Int64

	hiddenNames sync.Map // whether each variable that has been met is left out, by name
	met         sync.Map // see isNewlyMet
	derived     sync.Map // the names of the variables that may be made of a secret

	mu    sync.Mutex
	tasks map[Task]TaskID // without their names, which may differ among hosts
	hosts map[string]bool
}

// NewRecorder starts the file. The caller must call Close.
func NewRecorder(o Options) (*Recorder, error) {
	w, err := newWriter(o.Path, o.Password, o.Secrets)
	if err != nil {
		return nil, err
	}
	r := &Recorder{Options: o, writer: w, tasks: map[Task]TaskID{}, hosts: map[string]bool{}}
	r.questions = questions{asker: r, pool: o.Pool}
	w.add(tagHeader, encode(Header{Started: time.Now().UTC(), Playbooks: o.Project.paths(), Marks: o.Project.marks()}))
	r.taskID(&event.TaskInfo{}) // the first, for what happens outside any
	w.flush()
	return r, nil
}

// Close ends the file, and says why it is not whole, if it is not. The file of a run that has not
// finished gets no end mark, like that of one that was killed.
func (r *Recorder) Close(finished bool) error {
	if w := r.writer; !finished {
		w.flush()
		w.flushing.Lock()
		w.chunks.w = io.Discard
		w.flushing.Unlock()
	}
	return r.writer.close()
}

// Outside returns the context of the run, for what is evaluated outside any task.
func (r *Recorder) Outside(ctx context.Context) context.Context {
	return (&Visit{recorder: r}).in(ctx)
}

type visitKey struct{}

func (v *Visit) in(ctx context.Context) context.Context {
	return template.WithWitness(context.WithValue(ctx, visitKey{}, v), v)
}

// Begin implements task.Witness.
func (r *Recorder) Begin(ctx context.Context, s *task.Step, h *inventory.Host) (context.Context, func(*task.Result) error) {
	r.noteHost(h, s.Play.Dir)
	v := &Visit{Place: Place{Host: h.Name, Task: r.taskID(s.Info), Visit: int(r.visits.Add(1))}, Info: s.Info, recorder: r, vars: &value.Map{}}
	return v.in(ctx), func(result *task.Result) error {
		if result == nil {
			return nil
		}
		v.Result = result
		r.noteOutcome(v)
		r.looks.noteEnd(v)
		if r.AfterTask != nil {
			r.AfterTask(ctx, v)
		}
		return nil
	}
}

func (r *Recorder) taskID(info *event.TaskInfo) TaskID {
	t := Task{Action: info.Action}
	if info.Pos != nil && info.Pos.Source != nil {
		t.File = info.Pos.Source.Name
		t.Line = info.Pos.Line
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	id, known := r.tasks[t]
	if !known {
		id = TaskID(len(r.tasks))
		r.tasks[t] = id
		t.Name = r.writer.mask(info.Name)
		r.writer.add(tagTask, encode(t))
	}
	return id
}

func (r *Recorder) noteHost(h *inventory.Host, playDir string) {
	r.mu.Lock()
	known := r.hosts[h.Name]
	r.hosts[h.Name] = true
	r.mu.Unlock()
	if known {
		return
	}
	layers, _ := r.Inventory.Layers(h, playDir) // the task has its variables, so they could be read
	small := &value.Map{}
	for name, written := range r.Inventory.Merge(layers).All() {
		if r.mayKeep(name, written) {
			small.Set(name, written)
		}
	}
	r.writer.add(tagHost, encode(Host{Name: h.Name, Groups: r.Inventory.GroupNames(h), Vars: r.writer.variablesBlob(small)}))
}

func statusOf(r *task.Result) Status {
	switch res := r.Result; {
	case res.Unreachable:
		return Unreachable
	case res.Failed:
		return Failed
	case res.Skipped:
		return Skipped
	case res.Changed:
		return Changed
	}
	return OK
}

func (r *Recorder) noteOutcome(v *Visit) {
	o := Outcome{Place: v.Place, Status: statusOf(v.Result), Ignored: v.Result.Ignored, NoLog: v.Result.NoLog}
	if o.NoLog { // even an encrypted recording keeps those variables out, or diagnose would show them
		r.hideDefined(v)
		v.mu.Lock()
		o.Guarded = v.vars.Names()
		v.mu.Unlock()
		r.writer.guard(o.Guarded)
	}
	if o.NoLog && !r.writer.encrypts() {
		r.writer.add(tagOutcome, encode(o))
		return
	}
	if o.Status.IsFailure() {
		o.Message = r.writer.blob(messageOf(v.Result))
	}
	v.mu.Lock()
	if v.vars.Len() > 0 {
		o.Vars = r.writer.variablesBlob(v.vars)
	}
	o.Undefined = v.undefined
	if v.metSecret {
		r.noteDerived(v)
	}
	v.mu.Unlock()
	r.writer.add(tagOutcome, encode(o))
}

// messageOf gives that of the first item that failed.
func messageOf(r *task.Result) string {
	for _, item := range r.Items {
		if res := item.Result; (res.Failed || res.Unreachable) && res.Problem != nil {
			return res.Problem.Message()
		}
	}
	return r.Result.Msg()
}

func (r *Recorder) ask(ctx context.Context, q Question, live liveCall) (module.Result, error) {
	v, inRun := ctx.Value(visitKey{}).(*Visit)
	if !inRun || ctx.Value(withinWhole{}) != nil {
		return live(ctx, q.Call)
	}
	attempt := attemptOf(ctx)
	named := r.Project.namedBy(q)
	q.Call.Observe = r.observation(attempt)
	var warnings []string
	res, err := live(delivery.WithWarnings(ctx, func(text string) { warnings = append(warnings, text) }), q.Call)
	if errors.Is(ctx.Err(), context.Canceled) { // the run is being stopped, so this is no answer
		return res, err
	}
	x := Exchange{q, res, err, warnings}
	v.mu.Lock()
	v.exchanges = append(v.exchanges, x)
	metSecret := v.metSecret
	v.mu.Unlock()
	c := r.callOf(x, attempt, metSecret, ctx.Err() != nil)
	c.Place = v.Place
	c.Paused = r.pausedFor(v.Host)
	if c.Withheld == heldPrivate {
		v.mu.Lock()
		v.metSecret = true
		v.mu.Unlock()
	}
	if c.Withheld == "" {
		r.looks.noteCall(v, x)
		c.Files = r.writer.blob(format(r.Project.unchanged(named)))
	}
	r.writer.add(tagCall, encode(c))
	return res, err
}

func (r *Recorder) observation(attempt task.Attempt) module.Observation {
	switch {
	case r.writer.encrypts():
		return module.ObserveAll
	case attempt.NoLog:
		return module.ObserveNothing
	}
	return module.ObservePublic
}

// callOf stores the blobs of an exchange. metSecret is its Visit's, and late says that its task's time is up.
func (r *Recorder) callOf(x Exchange, attempt task.Attempt, metSecret, late bool) Call {
	w := r.writer
	c := Call{On: x.Target.Name, NoLog: attempt.NoLog, Login: w.blob(encode(x.login(w.encrypts())))}
	request := r.sums.request(x.Question, attempt.Timing)
	reply := replyOf(x.Result, x.Err)
	reply.DeliveryWarnings = x.deliveryWarnings
	if late && (x.Err != nil || x.Result.Failed) {
		reply = Reply{Error: &Error{Summary: delivery.ErrTimedOut.Error(), TimedOut: true}}
	}
	upload := smallUpload(x.Call)
	args := format(x.Call.Args)
	data := format(x.Result.Data)
	var private []value.Value
	if !w.encrypts() && x.metPrivateFile() {
		private = x.shownContent()
		r.hide(value.NewList(private...))
	}
	switch {
	case !w.encrypts() && attempt.NoLog:
		c.Withheld = heldNoLog
		r.hide(value.NewList(x.Call.Args, x.Result.Data, value.Str(upload)))
	case !w.encrypts() && (r.sendsSecret(x, args, upload) || metSecret):
		c.Withheld = heldSecret
	case len(private) > 0:
		c.Withheld = heldPrivate
	case len(args) > maxResult || len(data) > maxResult:
		c.Withheld = heldLarge
	}
	if c.Withheld != "" {
		c.Request = w.blob(encode(Request{Kind: request.Kind, Name: request.Name}))
		c.Reply = w.blob(encode(Reply{Changed: reply.Changed, Failed: reply.Failed, Skipped: reply.Skipped}))
		return c
	}
	c.Request = w.blob(encode(request))
	c.Args = w.blob(args)
	c.Reply = w.blob(encode(reply))
	c.Data = w.blob(data)
	c.Invocation = w.blob(format(x.Result.Invocation))
	c.Observed = w.blob(x.Result.Observed)
	if upload != "" && (w.encrypts() || !x.uploadsPrivateFile(upload)) {
		c.Content = w.blob(upload)
	}
	return c
}

// smallUpload returns the content of a call's file, or "".
func smallUpload(call module.Call) string {
	up := call.Upload
	if up == nil || up.Tree != nil || up.Size > maxContent || call.External != nil {
		return ""
	}
	content, _ := up.Bytes() // the call has met the same trouble, and reports it
	return string(content)
}

// ConnectAhead implements task.Delivery.
func (r *Recorder) ConnectAhead(ctx context.Context, t delivery.Target) func() {
	return r.Pool.ConnectAhead(ctx, t)
}

// Reset implements task.Delivery.
func (r *Recorder) Reset(place delivery.Place) { r.Pool.Reset(place) }

// NoteChange implements task.Delivery.
func (r *Recorder) NoteChange() { r.Pool.NoteChange() }

// Replays implements task.Witness.
func (r *Recorder) Replays() bool { return false }
