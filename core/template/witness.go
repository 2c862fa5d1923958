package template

import (
	"context"
	"errors"
	"slices"
	"time"

	"shevek/core/template/internal/lookup"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Witness follows the templates of a run that is recorded or replayed. It must be safe for concurrent use.
type Witness interface {
	// Read is told of each variable that is looked for. written is nil if it is undefined.
	Read(name string, written value.Value)
	// Outside returns what find gives, or what it gave when the run was recorded.
	Outside(q Outside, find func() (value.Value, error)) (value.Value, error)
}

// Outside is a question whose answer is not in the project.
type Outside struct {
	Name       string // such as "the lookup pipe"
	Args       value.Value
	NamesFiles bool // the answer may depend on the files that Args name
	Chance     bool // any answer is as good as another, and finding one has no effect
	Hidden     bool // it is for a task with no_log, or has text from a vault
}

type witnessKey struct{}

// WithWitness returns a context whose scopes tell w what they do.
func WithWitness(ctx context.Context, w Witness) context.Context {
	return context.WithValue(ctx, witnessKey{}, w)
}

func (e *evaluation) question(name string, args py.Args) Outside {
	x := &exporter{run: e}
	all := py.List(py.Map(slices.Concat(args.Positional, args.Named), x.export))
	return Outside{Name: name, Args: value.NewList(value.Strs(args.Names), all), Hidden: e.secret || e.hidesOutput()}
}

// Chance implements filter.Env.
func (e *evaluation) Chance(name string, args py.Args, drawn value.Value) value.Value {
	if e.witness == nil {
		return drawn
	}
	q := e.question("the filter "+name, args)
	q.Chance = true
	found, err := e.witness.Outside(q, func() (value.Value, error) { return drawn, nil })
	if err != nil || found.Type() != drawn.Type() {
		return drawn
	}
	return found
}

// now returns the time, which in a replay is that of the recording.
func (e *evaluation) now() time.Time {
	e.Volatile()
	now := time.Now()
	if e.witness == nil {
		return now
	}
	found, _ := e.witness.Outside(Outside{Name: "the clock", Chance: true}, func() (value.Value, error) { return value.Str(now.Format(time.RFC3339Nano)), nil })
	if then, err := time.Parse(time.RFC3339Nano, value.Text(found)); err == nil && !then.Equal(now) {
		return then
	}
	return now
}

// lookOutside runs a lookup whose answer the project does not hold.
func (e *evaluation) lookOutside(plugin lookup.Plugin, call lookup.Call) []value.Value {
	q := e.question("the lookup "+value.PluginName(plugin.Name), call.Args)
	q.Chance = plugin.IsChance()
	q.NamesFiles = true
	var live []value.Value
	var failure *py.Marker
	ran := false
	found, err := e.witness.Outside(q, func() (value.Value, error) {
		ran = true
		before := e.vaultsRead
		failure = py.Try(func() { live = plugin.Run(call) })
		if failure != nil {
			return nil, errors.New(failure.Message(e.secret))
		}
		if e.vaultsRead > before {
			e.AddSecret(value.NewList(live...))
		}
		return (&exporter{run: e}).export(py.List(live)), nil
	})
	switch {
	case failure != nil:
		panic(failure)
	case ran:
		return live
	case err != nil:
		m := py.FailureOf(err)
		m.Fatal = e.ctx.Err() != nil
		panic(m)
	}
	return value.Items(found)
}
