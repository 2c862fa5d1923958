package recording

import (
	"context"
	"slices"
	"strings"
	"sync"

	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/module"
	"shevek/core/value"
)

// Visit is one host's run of one task, while it is being recorded.
type Visit struct {
	Place
	Info   *event.TaskInfo
	Result *task.Result // set once it has ended

	recorder *Recorder

	mu        sync.Mutex
	exchanges []Exchange
	vars      *value.Map
	undefined []string
	// metSecret says that the task has read a private file, or a variable that seems secret, and
	// may pass that on in any form.
	metSecret bool
	sources   []string // the names in the templates of such variables
}

// Exchange is a call of a Visit, with its answer. It holds the secrets that they do.
type Exchange struct {
	Question
	Result module.Result
	Err    error

	deliveryWarnings []string
}

// Exchanges returns the calls that have been made so far.
func (v *Visit) Exchanges() []Exchange {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clip(v.exchanges)
}

// AddFindings records what the host said of a failure of this task. It may be called at any
// time until the Recorder is closed.
func (v *Visit) AddFindings(answers *value.Map) {
	w := v.recorder.writer
	if w.encrypts() || v.Result == nil || !v.Result.NoLog {
		w.add(tagFindings, encode(Findings{Place: v.Place, Answers: w.blob(format(answers))}))
	}
}

// Read implements template.Witness.
func (v *Visit) Read(name string, written value.Value) {
	if v.Info == nil || strings.HasPrefix(name, "ansible_") { // those are facts, or of the connection
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if written == nil {
		if !slices.Contains(v.undefined, name) {
			v.undefined = append(v.undefined, name)
		}
		return
	}
	kept := v.recorder.mayKeep(name, written)
	if kept && !v.vars.Has(name) {
		v.vars.Set(name, written)
	}
	if !v.recorder.writer.encrypts() {
		v.noteSecret(name, written, kept)
	}
}

// mayKeep reports whether a variable is small enough to be recorded, and may be.
func (r *Recorder) mayKeep(name string, written value.Value) bool {
	room := 4 << 10
	return !r.hidesName(name) && r.fits(written, &room)
}

// fits takes the size of v from left. A variable that no task uses as a secret is known as one only by its name.
func (r *Recorder) fits(v value.Value, left *int) bool {
	const overhead = 16
	*left -= overhead
	switch v := v.(type) {
	case value.Null, value.Bool, value.Int, value.Float:
	case value.String:
		*left -= len(v.Text)
		if v.Is(value.Secret) && !r.writer.encrypts() {
			return false
		}
	case *value.List:
		return !slices.ContainsFunc(v.Items, func(item value.Value) bool { return !r.fits(item, left) })
	case *value.Map:
		for _, e := range v.Entries() {
			if r.hidesName(value.Text(e.Key)) || !r.fits(e.Key, left) || !r.fits(e.Value, left) {
				return false
			}
		}
	default:
		return false
	}
	return *left >= 0
}

type attemptKey struct{}

// attempts implements task.Witness's Attempt.
type attempts struct{}

// Attempt implements task.Witness.
func (attempts) Attempt(ctx context.Context, a task.Attempt) context.Context {
	return context.WithValue(ctx, attemptKey{}, a)
}

func attemptOf(ctx context.Context) task.Attempt {
	a, _ := ctx.Value(attemptKey{}).(task.Attempt)
	return a
}
