package bridge

import (
	"context"
	"fmt"

	"shevek/core/value"
)

// Way is how a callback comes to run.
type Way string

// The ways.
const (
	AsStdout    Way = "stdout"
	AsEnabled   Way = "enabled"
	AsAutomatic Way = "automatic"
)

// CallbackStart is what a callback is told when it is loaded.
type CallbackStart struct {
	Way                Way
	Options, ExtraVars *value.Map // of the command line
	Colour             bool
	Columns            int
}

// Reporter is a callback plugin at work. It keeps a worker to itself, and takes one event at a time.
type Reporter struct {
	Callback
	bridge *Bridge
	worker *worker
}

// StartCallback loads a callback. It returns nil for one that is not meant to run in that way.
func (b *Bridge) StartCallback(ctx context.Context, c Callback, start CallbackStart) (*Reporter, error) {
	r := &Reporter{Callback: c, bridge: b}
	args := value.NewMap(6).Set("name", value.Str(c.Name)).Set("way", value.Str(string(start.Way))).Set("extra", start.ExtraVars).
		Set("options", start.Options).Set("colour", value.Bool(start.Colour)).Set("columns", value.NewInt(start.Columns))
	loaded, err := r.send(ctx, "callbacks.load", args, nil)
	if err != nil || !value.Truth(loaded) {
		return nil, err
	}
	return r, nil
}

// Argument is one of a callback's method. Kind names what makes it in python/copies.py, or is "value" or "stats".
type Argument struct {
	Kind        string
	Description value.Value
}

// Interference is what a callback has done that is more than reporting.
type Interference struct {
	Pos     *value.Pos
	Changed string // what it has changed, or "" if it has exited
	Status  int    // with which it has exited
}

func (i *Interference) Error() string {
	if i.Changed == "" {
		return fmt.Sprintf("has ended the run with status %d", i.Status)
	}
	return "has changed " + i.Changed
}

// Event calls one of the plugin's methods, and has answer reply to its questions. The error may be an *Interference.
func (r *Reporter) Event(ctx context.Context, method string, args []Argument, keywords *value.Map, answer Answerer) error {
	list := &value.List{}
	for _, arg := range args {
		list.Items = append(list.Items, value.NewList(value.Str(arg.Kind), arg.Description))
	}
	result, err := r.send(ctx, "callbacks.event", value.NewMap(3).Set("method", value.Str(method)).Set("args", list).Set("keywords", keywords.Clone()), answer)
	done, interfered := result.(*value.Map)
	if !interfered {
		return err
	}
	line, _ := value.Field[value.Int](done, "line").Int64()
	status, _ := value.Field[value.Int](done, "exit").Int64()
	return &Interference{Pos: &value.Pos{Source: &value.Source{Name: r.Path}, Line: int(line)}, Changed: text(done, "changed"), Status: int(status)}
}

// Finish lets the plugin close its files.
func (r *Reporter) Finish(ctx context.Context) error {
	_, err := r.send(ctx, "callbacks.finish", &value.Map{}, nil)
	return err
}

func (r *Reporter) send(ctx context.Context, op string, args *value.Map, answer Answerer) (value.Value, error) {
	return r.bridge.call(ctx, request{
		op: op, held: r.bridge.ifSimulated(r.Name), what: "The callback plugin '" + r.Name + "'", args: args, answer: answer, kept: &r.worker,
	})
}
