package task

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/engine/connection"
	"shevek/core/engine/keyword"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// setting evaluates a variable of the host that the task runs on.
func (a *itemRun) setting(name string) (value.Value, bool, error) {
	written, ok := a.where.WithFallback(nil).Lookup(name)
	if !ok {
		return nil, false, nil
	}
	v, err := a.scopeOf(name).Resolve(written)
	if errors.Is(err, template.ErrOmitted) {
		return nil, false, nil
	}
	return v, err == nil, err
}

func (a *itemRun) settings() *connection.Settings {
	return a.Connections.Settings(connection.Host{
		Name: cmp.Or(a.Delegate, a.Host), PlayDir: a.step.Play.Dir, NoLog: a.NoLog,
		Context: &a.step.Task.Context, Scope: a.keywordScope, Written: a.where, Variable: a.setting,
	})
}

// target says where the task runs, and as whom.
func (a *itemRun) target() (delivery.Target, error) {
	ran := a.Templates.CommandsRun()
	if a.lookupCommands.Swap(ran) != ran {
		a.Delivery.NoteChange()
	}
	t, err := a.settings().Target()
	if a.Delegate == "" { // the items of a loop may go to several hosts, in order
		t.Task = a.step.UnorderedID
	}
	return t, err
}

// StagedTarget returns how the task would reach h, with its Staging whatever its mode.
func (s *Step) StagedTarget(ctx context.Context, h *inventory.Host, view vars.View) (delivery.Target, error) {
	return s.newItemRun(ctx, h, view).settings().StagedTarget()
}

// ResetConnection closes the connection that the task would use for h.
func (s *Step) ResetConnection(ctx context.Context, h *inventory.Host) error {
	view, err := s.Vars(ctx, h)
	if err != nil {
		return err
	}
	a := s.newItemRun(ctx, h, view)
	if err := a.delegate(ctx); err != nil {
		return err
	}
	return a.Reset()
}

// StartsWithLogin reports whether the task goes to each host for which its condition holds
// and its arguments can be evaluated.
func (s *Step) StartsWithLogin() bool {
	task := s.Task
	if task.Loop != nil || task.Templated != nil || task.Outer != nil || task.Foreign != nil || task.Keywords[playbook.DelegateTo] != nil {
		return false
	}
	act, known := action.Lookup(task.Action)
	return known && !act.OnController && !act.MayNotLogIn
}

// Foresee returns where a task that StartsWithLogin will go for h, if it is sure to.
func (s *Step) Foresee(ctx context.Context, h *inventory.Host) (_ delivery.Target, sure bool) {
	ctx = template.WithForesight(ctx)
	view, err := s.Vars(ctx, h)
	if err != nil {
		return delivery.Target{}, false
	}
	a := s.newItemRun(ctx, h, view)
	a.revealConnection(ctx)
	if holds, _ := keyword.AllHold(a.scope, s.Task.When); !holds {
		return delivery.Target{}, false
	}
	for _, layer := range s.Task.Args {
		if _, err := a.resolveLayer(layer, &value.Map{}, ""); err != nil {
			return delivery.Target{}, false
		}
	}
	target, err := a.target()
	return target, err == nil
}

// revealConnection adds the variables whose keyword is a template, which may itself
// ask whether the variable is defined.
func (a *itemRun) revealConnection(ctx context.Context) {
	reveal := func(name string, k playbook.Keyword) {
		if text, ok := a.step.Task.Keywords[k].(value.String); !ok || !template.IsTemplate(text.Text) {
			return
		}
		s := a.settings()
		s.Scope = a.scope
		// Connecting reports a keyword that fails.
		if v := s.Keyword(k); v != nil {
			a.view = a.view.WithFallback(a.view.Fallback().Clone().Set(name, v))
			a.scope = a.step.Scope(ctx, a.view)
		}
	}
	reveal("ansible_connection", playbook.Connection)
	reveal("ansible_user", playbook.RemoteUser)
}
