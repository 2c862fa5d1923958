package cmdutil

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"shevek/core/action"
	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/terminal"
	"shevek/core/value"
)

// ErrNoArgument is the cause when a module that runs a line is given none.
var ErrNoArgument = errors.New("no argument")

// AdHocTask returns the task that calls a module with key=value words, or with JSON.
func (r *Runner) AdHocTask(name, text string) (*value.Map, error) {
	r.AdHoc = &AdHocCall{Module: name, Args: text}
	short := playbook.ShortName(name)
	if text == "" && action.TraitsOf(short).RunsLine {
		return nil, Exit(ExitOptions, &value.Problem{Summary: "No argument passed to " + name + " module", Err: ErrNoArgument})
	}
	if short == "import_playbook" {
		return nil, OptionsErrorf("'%s' is not a valid action for ad-hoc commands", name)
	}
	source := &value.Source{Name: "<CLI option '-a'>", Text: text}
	var args value.Value = value.String{Text: text, Marks: value.Trusted, Pos: &value.Pos{Source: source}}
	if parsed, err := r.Reader.JSON(source); err == nil && parsed.Type() == "dict" {
		args = parsed
	}
	if template.IsTemplate(name) {
		return value.NewMap(1).Set("action", value.NewMap(2).Set("module", value.TrustedStr(name)).Set("args", args)), nil
	}
	return value.NewMap(1).Set(name, args), nil
}

// AdHocPlay returns the play of one task, for the module that r.AdHoc names. keywords may be nil.
func (r *Runner) AdHocPlay(pattern string, task, keywords *value.Map) (*playbook.Play, error) {
	task.Pos = &value.Pos{Source: &value.Source{Name: fmt.Sprintf("<adhoc '%s' task>", r.AdHoc.Module)}}
	m := value.NewMap(4).Set("name", value.Str("Ansible Ad-Hoc")).Set("hosts", value.Str(pattern)).
		Set("gather_facts", value.Bool(false)).Set("tasks", value.NewList(task)).Update(keywords)
	play, err := r.Loader().Play(m, r.BaseDir(), playbook.Context{}, nil)
	if errors.Is(err, playbook.ErrUnknownAction) {
		return nil, Exit(int(engine.HostsFailed), err) // Ansible finds this out host by host
	} else if err != nil {
		return nil, LoadError(err)
	}
	return play, nil
}

// Converse keeps the hosts' connections for as long as talk runs, which may call RunAgain.
func (r *Runner) Converse(ctx context.Context, operands []string, talk func(context.Context) error) error {
	return r.opened(ctx, func(ctx context.Context) error { return r.withCallbacks(ctx, operands, talk) })
}

// RunAgain runs a play on all its hosts, even those that an earlier one has failed on. Ctrl-C ends only this play.
func (r *Runner) RunAgain(ctx context.Context, play *playbook.Play, forks int) error {
	terminated, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	ctx, stop = signal.NotifyContext(terminated, os.Interrupt)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	r.Pool.NoteChange()          // any time may have passed
	r.Restart(forks, r.env.Console.Verbosity)
	_, err := r.Run(ctx, &playbook.Playbook{Plays: []*playbook.Play{play}})
	if terminated.Err() != nil {
		return ErrTerminated
	} else if ctx.Err() != nil {
		return terminal.ErrInterrupted
	}
	return err
}

// ErrTerminated says that the program has been told to end.
var ErrTerminated = fmt.Errorf("%w", terminal.ErrInterrupted)
