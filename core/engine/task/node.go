package task

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/template"
	"shevek/core/value"
)

// Environment implements action.Node: it evaluates that keyword into KEY=value entries.
func (a *itemRun) Environment() ([]string, error) {
	merged, err := a.environment()
	return entries(merged), err
}

func entries(environment *value.Map) (env []string) {
	for name, v := range environment.All() {
		env = append(env, name+"="+value.Text(v))
	}
	return env
}

func (a *itemRun) environment() (*value.Map, error) {
	if a.pluginEnv != nil {
		return a.pluginEnv, nil
	}
	ev := a.evaluator()
	merged := &value.Map{}
	gathering := action.TraitsOf(a.step.Task.Action).GathersFacts
	for _, written := range a.step.Task.Environment {
		if gathering { // a play's environment may use the facts that this task is about to gather
			written = a.withoutUndefined(written)
		}
		for _, layer := range ev.List("environment", written) {
			if m, ok := layer.(*value.Map); ok {
				merged.Update(m)
			} else if value.Truth(layer) {
				ev.WrongType("environment", written, layer, "dict")
			}
		}
	}
	return merged, ev.Err
}

// withoutUndefined drops the entries of a mapping that use an undefined variable. A
// template that uses one is dropped whole.
func (a *itemRun) withoutUndefined(written value.Value) value.Value {
	if _, err := a.scope.Resolve(written); !errors.Is(err, template.ErrUndefined) {
		return written
	}
	entries, _ := written.(*value.Map)
	kept := &value.Map{}
	for _, e := range entries.Entries() {
		if _, err := a.scope.Resolve(e.Value); !errors.Is(err, template.ErrUndefined) {
			kept.Put(e.Key, e.Value)
		}
	}
	return kept
}

// Module implements action.Node.
func (a *itemRun) Module(ctx context.Context, call module.Call) (module.Result, error) {
	if name, file := a.ownModule(call); file != "" {
		return a.foreignModule(ctx, call, name, file)
	}
	a.Reader.Secrets.Add(call.Secrets()...)
	res, err := a.deliver(ctx, call)
	a.takeSecrets(call, res)
	return res, err
}

// deliver sends a call to the node, and waits for its result unless it is an async job.
func (a *itemRun) deliver(ctx context.Context, call module.Call) (module.Result, error) {
	target, err := a.target()
	if err != nil {
		return module.Result{}, err
	}
	environment, err := a.environment()
	if err != nil {
		return module.Result{}, err
	}
	env := entries(environment)
	if target.Staging != nil {
		target.Staging.VaultedEnv = payload.FromVault(environment)
	}
	if call.UsesPython() {
		if call.Python, err = a.settings().Python(); err != nil {
			return module.Result{}, err
		}
	}
	if call.RemoteTmp, err = a.Config.ForHost(a.setting).String(config.ShellRemoteTmp, nil); err != nil {
		return module.Result{}, err
	}
	if call.Log, err = a.logEntry(call); err != nil {
		return module.Result{}, err
	}
	if a.async.limit > 0 {
		dir, err := a.JobDir()
		if err != nil {
			return module.Result{}, err
		}
		return a.Delivery.StartJob(ctx, target, call, env, module.NewJob(dir, a.async.limit))
	}
	defer a.takeTurn(target.Place, call)()
	watch, done := a.watch(action.ModuleOutput)
	defer done()
	call.Watch = watch
	return a.Delivery.Call(ctx, target, call, env)
}

// IsLocal implements action.Node.
func (a *itemRun) IsLocal() (bool, error) {
	target, err := a.target()
	return target.Place.Local, err
}

// IsSimulated implements action.Node.
func (a *itemRun) IsSimulated() bool { return a.Connections.Reroute != nil }

// Raw implements action.Node.
func (a *itemRun) Raw(ctx context.Context, line, executable string) (delivery.RawOutput, error) {
	target, err := a.target()
	if err != nil {
		return delivery.RawOutput{}, err
	}
	terminal, err := a.Config.ForHost(a.setting).Bool(config.SSHUseTTY, nil)
	if err != nil {
		return delivery.RawOutput{}, err
	}
	watch, done := a.watch(action.RawOutput)
	defer done()
	return a.Delivery.Raw(ctx, target, delivery.RawCommand{Line: line, Executable: executable, Terminal: terminal, Watch: watch})
}

// Reset implements action.Node.
func (a *itemRun) Reset() error {
	if a.Connections.Reroute == nil && a.settings().Plugin() != "" { // each task has its own
		return nil
	}
	target, err := a.target()
	if err == nil {
		a.Delivery.Reset(target.Place)
	}
	return err
}

// Ends implements action.Node.
func (a *itemRun) Ends() (host delivery.Target, delegate *delivery.Target, err error) {
	if host, err = a.target(); err != nil || a.Delegate == "" {
		return host, nil, err
	}
	delegate = new(host)
	own := *a
	own.Delegate, own.where, own.place = "", a.view, a.scope
	own.addressScope = nil
	host, err = own.target()
	return host, delegate, err
}

// OnController implements action.Node.
func (a *itemRun) OnController(ctx context.Context, call module.Call) (module.Result, error) {
	target := delivery.Target{Name: "localhost", Place: delivery.Place{Local: true, Dir: a.step.Play.Dir}, Mode: delivery.Auto}
	env, err := a.Environment()
	err = cmp.Or(err, a.MayChangeController())
	if err == nil && a.Connections.Reroute != nil {
		err = a.Connections.Reroute(&target)
	}
	if err != nil {
		return module.Result{}, err
	}
	return a.Delivery.Call(ctx, target, call, env)
}

// MayChangeController implements action.Node.
func (a *itemRun) MayChangeController() error { return a.settings().MayChangeController() }
