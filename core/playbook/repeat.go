package playbook

import (
	"errors"
	"slices"
	"sync"

	"shevek/core/template"
	"shevek/core/value"
)

// Roles that share dependencies can have exponentially many paths to them, and each path is a use with its
// own variables, tags and conditions. Few of those uses run anything, so they are loaded only when needed.

// Repeat stands for the steps of a dependency that has dependencies itself, and has been used before.
type Repeat struct {
	First *Role         // that earlier use, whose Identity it has
	Tags  []value.Value // that it inherits

	load func() (repeated, error)
}

// repeated is what a Repeat stands for.
type repeated struct {
	steps    []Step
	handlers []Step // as in Declared.pending
}

func (*Repeat) step() {}

// Steps loads them, as their files were when the play was read. It always returns the same.
func (r *Repeat) Steps() ([]Step, error) {
	loaded, err := r.load()
	return loaded.steps, err
}

// memory is what the builders of a play, or of a dynamic include, have in common.
type memory struct {
	mu    sync.Mutex // held while a Repeat is loaded
	read  map[string]any
	first map[string]*Role // by Identity, the dependencies that a Repeat can stand for
}

func (l *Loader) newBuilder(play *Play) *builder {
	return &builder{Loader: l, play: play, memory: &memory{read: map[string]any{}, first: map[string]*Role{}}}
}

// remember returns what find has given for a question about the controller's files, the first time that it was asked.
func remember[T any](b *builder, question string, find func() (T, error)) (T, error) {
	if known, ok := b.memory.read[question]; ok {
		found, _ := known.(T) // which fails only for nil
		return found, nil
	}
	found, err := find()
	if err == nil {
		b.memory.read[question] = found
	}
	return found, err
}

// repeat returns what stands for a later use of the role first.
func (b *builder) repeat(first *Role, req roleRequest, c Context) *Repeat {
	r := &Repeat{First: first, Tags: c.Tags}
	req.into.pending = append(req.into.pending, r)
	r.load = sync.OnceValues(func() (repeated, error) {
		b.memory.mu.Lock()
		defer b.memory.mu.Unlock()
		later := &builder{Loader: b.Loader, play: b.play, memory: b.memory, isRepeating: true}
		req.into = &Declared{}
		req.isRepeat = true
		steps := later.role(req, c)
		return repeated{steps, req.into.pending}, errors.Join(later.errs...)
	})
	return r
}

// isHiddenByLater reports whether a role's handler can never run once the role has been used again.
func isHiddenByLater(handler *Task) bool {
	return value.Truth(handler.Name) && !template.IsTemplate(value.Text(handler.Name))
}

// settle turns what is pending into handlers. Of the Repeats of a role only the last gives any, since they hide the others'.
func (b *builder) settle(d *Declared) {
	var handlers []*Task
	given := map[*Role]bool{}
	var addBackward func([]Step)
	addBackward = func(pending []Step) {
		for _, step := range slices.Backward(pending) {
			switch step := step.(type) {
			case *Task:
				handlers = append(handlers, step)
			case *Repeat:
				if given[step.First] || len(b.errs) > 0 {
					continue
				}
				given[step.First] = true
				loaded, err := step.load()
				b.failed(err)
				addBackward(loaded.handlers)
			}
		}
	}
	addBackward(d.pending)
	slices.Reverse(handlers)
	d.Handlers = append(d.Handlers, handlers...)
	d.pending = nil
}
