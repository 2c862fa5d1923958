package task

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/delivery"
	"shevek/core/engine/connection"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// setting evaluates a variable of the host that the task runs on.
func (it *itemRun) setting(name string) (value.Value, bool, error) {
	written, ok := it.where.WithFallback(nil).Lookup(name)
	if !ok {
		return nil, false, nil
	}
	v, err := it.scopeOf(name).Resolve(written)
	if errors.Is(err, template.ErrOmitted) {
		return nil, false, nil
	}
	return v, err == nil, err
}

func (it *itemRun) settings() *connection.Settings {
	return it.Connections.Settings(connection.Host{
		Name: cmp.Or(it.Delegate, it.Host), PlayDir: it.step.Play.Dir, NoLog: it.NoLog,
		Context: &it.step.Task.Context, Scope: it.keywordScope, Written: it.where, Variable: it.setting,
	})
}

// target says where the task runs, and as whom.
func (it *itemRun) target() (delivery.Target, error) {
	ran := it.Templates.CommandsRun()
	if it.lookupCommands.Swap(ran) != ran {
		it.Delivery.NoteChange()
	}
	t, err := it.settings().Target()
	if it.Delegate == "" { // the items of a loop may go to several hosts, in order
		t.Task = it.step.UnorderedID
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
	it := s.newItemRun(ctx, h, view)
	if err := it.delegate(ctx); err != nil {
		return err
	}
	return it.Reset()
}

// revealConnection adds the variables whose keyword is a template, which may itself
// ask whether the variable is defined.
func (it *itemRun) revealConnection(ctx context.Context) {
	reveal := func(name string, k playbook.Keyword) {
		if text, ok := it.step.Task.Keywords[k].(value.String); !ok || !template.IsTemplate(text.Text) {
			return
		}
		s := it.settings()
		s.Scope = it.scope
		// Connecting reports a keyword that fails.
		if v := s.Keyword(k); v != nil {
			it.view = it.view.WithFallback(it.view.Fallback().Clone().Set(name, v))
			it.scope = it.step.Scope(ctx, it.view)
		}
	}
	reveal("ansible_connection", playbook.Connection)
	reveal("ansible_user", playbook.RemoteUser)
}
