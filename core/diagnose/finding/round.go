package finding

import (
	"context"

	"shevek/core/system"
)

// Round is a batch of questions, with what to do with each answer.
type Round struct {
	system.Query
	then []func(*system.Answer)
}

// Path asks about a path.
func (r *Round) Path(q system.PathQuery, use func(*system.File)) {
	i := len(r.Paths)
	r.Paths = append(r.Paths, q)
	r.then = append(r.then, func(a *system.Answer) { use(&a.Paths[i]) })
}

// Text asks for the small files that match a pattern, joined.
func (r *Round) Text(pattern string, use func(string)) {
	i := len(r.Texts)
	r.Texts = append(r.Texts, pattern)
	r.then = append(r.then, func(a *system.Answer) { use(textOf(a.Texts[i])) })
}

func (r *Round) glob(pattern string, use func([]string)) {
	i := len(r.Globs)
	r.Globs = append(r.Globs, pattern)
	r.then = append(r.then, func(a *system.Answer) { use(a.Globs[i]) })
}

// Command runs a command that changes nothing.
func (r *Round) Command(cmd system.Command, use func(system.Output)) {
	i := len(r.Commands)
	r.Commands = append(r.Commands, cmd)
	r.then = append(r.then, func(a *system.Answer) { use(a.Commands[i]) })
}

func (r *Round) program(name string, use func(string)) {
	i := len(r.Programs)
	r.Programs = append(r.Programs, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Programs[i]) })
}

func (r *Round) user(name string, use func(*system.User)) {
	i := len(r.Users)
	r.Users = append(r.Users, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Users[i]) })
}

func (r *Round) group(name string, use func(*system.Group)) {
	i := len(r.Groups)
	r.Groups = append(r.Groups, name)
	r.then = append(r.then, func(a *system.Answer) { use(a.Groups[i]) })
}

// Ask takes one round trip, and uses the answers in the order of the questions.
func (r *Round) Ask(ctx context.Context, sys system.System) error {
	found, err := sys.Read(ctx, r.Query)
	if err != nil {
		return err
	}
	for _, use := range r.then {
		use(&found)
	}
	return nil
}
