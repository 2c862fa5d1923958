package task

import (
	"context"
	"errors"
	"slices"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// delegate evaluates delegate_to. The task keeps its own host's variables, but takes
// those that say how to connect from the delegate.
func (it *itemRun) delegate(ctx context.Context) error {
	written := it.evaluator().Inherited(&it.step.Task.Context, playbook.DelegateTo)
	if written == nil {
		return nil
	}
	it.Delegate = value.Text(written)
	resolved, err := it.scope.Resolve(written)
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		return err
	}
	it.Delegate = ""
	if err != nil || !value.Truth(written) {
		return nil
	} else if !value.Truth(resolved) {
		return value.Problemf(value.PosOf(written), "Empty hostname produced from delegate_to: \"%s\"", value.Text(written)).
			WithRemedy("To run on the host itself, give omit.")
	}
	it.Delegate = value.Text(resolved)
	delegate := it.findDelegate(it.Delegate)
	where, err := it.step.Vars(ctx, delegate)
	if err != nil {
		return err
	}
	// The delegate's settings may use the loop's variables.
	it.where = where.With(it.LoopVars)
	it.addressScope = it.step.Scope(ctx, it.where)
	asOriginal := it.where.With(value.NewMap(1).Set("inventory_hostname", value.Str(it.host.Name)))
	it.place = it.step.Scope(ctx, asOriginal)
	address, err := it.Config.ForHost(it.setting).String(config.SSHHost, nil)
	if errors.Is(err, template.ErrUndefined) && it.isLocalByVariable() { // it is meant for the real hosts
		address = it.Delegate
	} else if err != nil {
		return err
	}
	// Another setting, such as a proxy command, may quote the address.
	it.place = it.step.Scope(ctx, asOriginal.With(value.NewMap(1).Set("ansible_host", value.Str(address))))
	if address != it.Delegate && !delegate.Implicit {
		it.Address = address
	}
	fallback := it.view.Fallback().Clone().Set("ansible_host", value.Str(address))
	for _, name := range []string{"ansible_user", "ansible_port", "ansible_connection"} {
		if v, ok, _ := it.setting(name); ok { // connecting reports one that fails
			fallback.Set(name, v)
		}
	}
	it.view = it.view.WithFallback(fallback.Clone().Set("ansible_delegated_vars", template.HostVars(oneHost{it.Delegate, where})))
	it.DelegateVars = fallback
	it.scope = it.step.Scope(ctx, it.view)
	ev := it.evaluator()
	if ev.Flag(&it.step.Task.Context, playbook.DelegateFacts, false) {
		it.FactsOwner = delegate
	}
	return ev.Err
}

func (it *itemRun) isLocalByVariable() bool {
	kind, _, _ := it.setting("ansible_connection") // connecting reports one that fails
	return kind != nil && playbook.ShortName(value.Text(kind)) == "local"
}

// scopeOf returns the scope in which a connection variable is evaluated. Under delegation
// inventory_hostname is the task's own host there, as in Ansible. A delegate's address is the
// exception, unless the task gives it: made from that name, it would lead to the wrong host.
func (it *itemRun) scopeOf(name string) *template.Scope {
	if it.addressScope == nil {
		return it.place
	}
	defines := func(vars *value.Map) bool { return vars.Has(name) }
	if config.IsAddressVariable(name) && !slices.ContainsFunc(it.step.Task.Vars, defines) && !slices.ContainsFunc(it.step.Task.Params, defines) {
		return it.addressScope
	}
	return it.place
}

// oneHost is the delegate as ansible_delegated_vars shows it.
type oneHost struct {
	name string
	view vars.View
}

func (h oneHost) Names() []string { return []string{h.name} }

func (h oneHost) Vars(name string) (template.Vars, error) {
	if name != h.name {
		return nil, nil
	}
	return h.view, nil
}

// findDelegate returns the inventory's host with this name. Any other
// name is a host that has only the variables of the group "all".
func (r *Runner) findDelegate(name string) *inventory.Host {
	if h := r.Inventory.Host(name); h != nil {
		return h
	}
	h, _ := r.strangers.LoadOrStore(name, &inventory.Host{Name: name})
	return h.(*inventory.Host)
}
