package task

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/value"
)

// pluginCall returns all of the call of an action plugin but how its host is reached.
func (it *itemRun) pluginCall(c *action.Call) (bridge.ActionCall, error) {
	env, err := it.Environment()
	call := bridge.ActionCall{
		Written: c.Written, Title: c.Title, Args: c.Args, Check: c.Check, Diff: c.Diff, NoLog: it.NoLog, Async: it.async.limit, Delegate: it.Delegate,
		Environment: env, Collections: it.step.Task.Collections, RolePath: c.RolePath, Paths: c.Paths, Vars: c.Vars,
		Secret: payload.FromVault(c.Args), Register: it.step.Task.Register, Tags: value.Texts(value.NewList(it.step.Task.Tags...)),
	}
	if it.step.Task.External != nil {
		call.Plugin = it.step.Task.External.Action
	}
	if it.step.Task.Role != nil {
		call.RoleName = it.step.Task.Role.Name
	}
	return call, err
}

func (it *itemRun) runActionPlugin(ctx context.Context, c *action.Call) (action.Result, error) {
	target, targetErr := it.target()
	call, err := it.pluginCall(c)
	if err = cmp.Or(targetErr, err); err != nil {
		return action.Result{}, err
	}
	call.Connection = "ssh"
	call.Address = cmp.Or(target.Place.SSH.Host, target.Name)
	call.User = target.Place.User()
	call.Port = target.Place.SSH.Port
	if target.Place.Local {
		call.Connection = "local"
	}
	call.Become = target.Become
	call.Native = action.Catalog{}.Names()
	call.Host = pluginHost{it, c, target}
	call.Become.Password = "" // the plugin has no use for it
	return it.runPlugin(ctx, call)
}

func (it *itemRun) runPlugin(ctx context.Context, call bridge.ActionCall) (action.Result, error) {
	returned, err := it.Bridge.RunAction(ctx, call)
	it.Delivery.NoteChange() // a plugin may do anything
	if err != nil {
		return action.Result{}, err
	}
	for _, key := range []string{"add_host", "add_group", "ansible_stats"} {
		if returned.Fields.Has(key) {
			return action.Result{}, fmt.Errorf("The action plugin '%s' has returned '%s', which is not supported. Use the built-in action for that.", call.Plugin, key)
		}
	}
	res := action.FromPlugin(returned.Fields)
	res.Loaded = returned.Loaded
	res.Variables = returned.Variables
	if returned.Facts != nil {
		res.Facts = res.Facts.Clone().Update(returned.Facts)
	}
	return res, nil
}

// pluginHost does what an action plugin asks.
type pluginHost struct {
	*itemRun
	call   *action.Call
	target delivery.Target
}

// takesNatively reports whether Shevek's module does with these arguments what Ansible's would. Those
// that are half of an action have another way to get their files.
func takesNatively(name string, args *value.Map) bool {
	m, ok := all.Modules().Lookup(name)
	return ok && !m.HasAction &&
		!slices.ContainsFunc(args.Names(), func(key string) bool { return key[:min(1, len(key))] == "_" && m.Spec().Option(key) == nil })
}

func (h pluginHost) RunModule(ctx context.Context, asked bridge.ModuleCall) (*value.Map, error) {
	defer func(rule asyncRule) {
		h.async = rule
		h.pluginEnv = nil
	}(h.async)
	h.pluginEnv = asked.Environment
	if !asked.AsJob {
		h.async = asyncRule{}
	}
	name := asked.Name
	args := asked.Args
	lenient := asked.Lenient
	call := module.Call{Name: name, Args: args, Check: asked.Check, Diff: h.call.Diff, Verbosity: h.call.Verbosity}
	var res module.Result
	var err error
	switch found := h.Bridge.Find(bridge.Modules, name, h.step.Task.Collections, func(full string) bool { return takesNatively(full, args) }); {
	case found.Path != "":
		if lenient {
			args.Set("_ansible_ignore_unknown_opts", value.Bool(true))
		}
		res, err = h.externalModule(ctx, call, found.Name, found.Path)
	case takesNatively(found.Name, args):
		m, _ := all.Modules().Lookup(found.Name)
		for _, key := range args.Names() {
			if lenient && m.Spec().Option(key) == nil {
				args.Delete(key)
			}
		}
		call.Name = found.Name
		res, err = h.Module(ctx, call)
	default:
		err = fmt.Errorf("The module %s was not found in configured module paths.", name)
	}
	if err != nil {
		return nil, err
	}
	return pluginFields(action.FromModule(res)), nil
}

// pluginFields returns a result as a plugin gets it, which is before Ansible adds its defaults.
func pluginFields(res action.Result) *value.Map {
	res.Problem = nil
	res.NeverRan = true
	return res.ItemFields()
}

func (h pluginHost) RunAction(ctx context.Context, name string, args *value.Map, check, diff bool) (*value.Map, error) {
	act, _ := action.Lookup(name)
	call := *h.call
	call.Written = name
	call.Args = args
	call.Check = check
	call.Diff = diff
	res, err := act.Run(ctx, &call)
	if err != nil {
		return nil, err
	}
	return pluginFields(res), nil
}

func (h pluginHost) Execute(ctx context.Context, line string, stdin []byte, become bool) (status int, stdout, stderr string, err error) {
	target := h.target
	if !become {
		target = target.AsLogin()
	}
	out, err := h.Delivery.Raw(ctx, target, delivery.RawCommand{Line: line, Stdin: stdin, Terminal: target.Become.User != "" && len(stdin) == 0})
	return out.Status, out.Stdout, out.Stderr, err
}

func (h pluginHost) Reconnect() error { return h.Reset() }
