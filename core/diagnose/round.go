package diagnose

import (
	"context"

	"shevek/core/system"
)

// round is a batch of questions, with what to do with each answer.
type round struct {
	system.Query
	then []func(*system.Answer)
}

func (r *round) path(q system.PathQuery, use func(*system.File)) {
	i := len(r.Paths)
	r.Paths = append(r.Paths, q)
	r.then = append(r.then, func(a *system.Answer) { use(&a.Paths[i]) })
}

func (r *round) text(pattern string, use func(string)) {
	i := len(r.Texts)
	r.Texts = append(r.Texts, pattern)
	r.then = append(r.then, func(a *system.Answer) { use(textOf(a.Texts[i])) })
}

func (r *round) glob(pattern string, use func([]string)) {
	i := len(r.Globs)
	r.Globs = append(r.Globs, pattern)
	r.then = append(r.then, func(a *system.Answer) { use(a.Globs[i]) })
}

func (r *round) command(cmd system.Command, use func(system.Output)) {
	i := len(r.Commands)
	r.Commands = append(r.Commands, cmd)
	r.then = append(r.then, func(a *system.Answer) { use(a.Commands[i]) })
}

func (r *round) program(name string, use func(string)) {
	i := len(r.Programs)
	r.Programs = append(r.Programs, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Programs[i]) })
}

func (r *round) user(name string, use func(*system.User)) {
	i := len(r.Users)
	r.Users = append(r.Users, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Users[i]) })
}

func (r *round) group(name string, use func(*system.Group)) {
	i := len(r.Groups)
	r.Groups = append(r.Groups, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Groups[i]) })
}

// ask takes one round trip, and uses the answers in the order of the questions.
func (r *round) ask(ctx context.Context, sys system.System) error {
	found, err := sys.Read(ctx, r.Query)
	if err != nil {
		return err
	}
	for _, use := range r.then {
		use(&found)
	}
	return nil
}
