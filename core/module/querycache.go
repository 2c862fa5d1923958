package module

import (
	"fmt"

	"shevek/core/system"
)

// queryCache holds answers that were fetched ahead of need. With it, a module
// that must first find out which other module to be, such as service, asks that
// one's questions in the same round trip.
type queryCache struct {
	globs    map[string][]string
	programs map[string]string
	outputs  map[string]system.Output
}

// CommandKey tells commands apart by their arguments and environment.
func CommandKey(c system.Command) string { return fmt.Sprintf("%q %q", c.Argv, c.Env) }

// Prefetch is Read, and keeps the globs, programs and commands for ReadCached.
func (t *Context) Prefetch(q system.Query) (system.Answer, error) {
	a, err := t.Read(q)
	if err != nil {
		return a, err
	}
	if t.cache.globs == nil {
		t.cache = queryCache{map[string][]string{}, map[string]string{}, map[string]system.Output{}}
	}
	for i, pattern := range q.Globs {
		t.cache.globs[pattern] = a.Globs[i]
	}
	for i, name := range q.Programs {
		t.cache.programs[name] = a.Programs[i]
	}
	for i, c := range q.Commands {
		if a.Commands[i].Skipped == system.NotSkipped {
			t.cache.outputs[CommandKey(c)] = a.Commands[i]
		}
	}
	return a, nil
}

// ReadCached answers a query of globs, programs and commands, asking the node only
// for what is not known.
func (t *Context) ReadCached(q system.Query) (a system.Answer, err error) {
	var missing system.Query
	missing.Globs = unknownKeys(t.cache.globs, q.Globs, func(s string) string { return s })
	missing.Programs = unknownKeys(t.cache.programs, q.Programs, func(s string) string { return s })
	missing.Commands = unknownKeys(t.cache.outputs, q.Commands, CommandKey)
	if len(missing.Globs)+len(missing.Programs)+len(missing.Commands) > 0 {
		if _, err := t.Prefetch(missing); err != nil {
			return a, err
		}
	}
	for _, pattern := range q.Globs {
		a.Globs = append(a.Globs, t.cache.globs[pattern])
	}
	for _, name := range q.Programs {
		a.Programs = append(a.Programs, t.cache.programs[name])
	}
	for _, c := range q.Commands {
		a.Commands = append(a.Commands, t.cache.outputs[CommandKey(c)])
	}
	return a, nil
}

func unknownKeys[Q, A any](known map[string]A, questions []Q, key func(Q) string) (unknown []Q) {
	for _, q := range questions {
		if _, ok := known[key(q)]; !ok {
			unknown = append(unknown, q)
		}
	}
	return unknown
}
