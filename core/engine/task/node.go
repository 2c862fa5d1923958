package task

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/payload"
	"shevek/core/template"
	"shevek/core/value"
)

// Environment implements action.Node: it evaluates that keyword into KEY=value entries.
func (it *itemRun) Environment() ([]string, error) {
	merged, err := it.environment()
	return entries(merged), err
}

func entries(environment *value.Map) (env []string) {
	for name, v := range environment.All() {
		env = append(env, name+"="+value.Text(v))
	}
	return env
}

func (it *itemRun) environment() (*value.Map, error) {
	if it.pluginEnv != nil {
		return it.pluginEnv, nil
	}
	ev := it.evaluator()
	merged := &value.Map{}
	gathering := action.TraitsOf(it.step.Task.Action).GathersFacts
	for _, written := range it.step.Task.Environment {
		if gathering { // a play's environment may use the facts that this task is about to gather
			written = it.withoutUndefined(written)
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
func (it *itemRun) withoutUndefined(written value.Value) value.Value {
	if _, err := it.scope.Resolve(written); !errors.Is(err, template.ErrUndefined) {
		return written
	}
	entries, _ := written.(*value.Map)
	kept := &value.Map{}
	for _, e := range entries.Entries() {
		if _, err := it.scope.Resolve(e.Value); !errors.Is(err, template.ErrUndefined) {
			kept.Put(e.Key, e.Value)
		}
	}
	return kept
}

// Module implements action.Node.
func (it *itemRun) Module(ctx context.Context, call module.Call) (module.Result, error) {
	if name, file := it.ownModule(call); file != "" {
		return it.externalModule(ctx, call, name, file)
	}
	it.Reader.Secrets.Add(all.Modules().Secrets(call)...)
	res, err := it.deliver(ctx, call)
	if name, file := it.fallback(call, res); file != "" {
		return it.externalModule(ctx, call, name, file)
	}
	it.takeSecrets(call, res)
	it.mockFacts(call, res)
	return res, err
}

// deliver sends a call to the node, and waits for its result unless it is an async job.
func (it *itemRun) deliver(ctx context.Context, call module.Call) (module.Result, error) {
	target, err := it.target()
	if err != nil {
		return module.Result{}, err
	}
	environment, err := it.environment()
	if err != nil {
		return module.Result{}, err
	}
	env := entries(environment)
	if target.Staging != nil {
		target.Staging.VaultedEnv = payload.FromVault(environment)
	}
	if all.Modules().Of(call).UsesPython {
		call.Python, err = it.settings().Python()
		if err != nil {
			return module.Result{}, err
		}
	}
	call.RemoteTmp, err = it.Config.ForHost(it.setting).String(config.ShellRemoteTmp, nil)
	if err != nil {
		return module.Result{}, err
	}
	call.OpenFiles, err = it.Config.ForHost(it.setting).Int(config.PythonModuleRlimitNofile, nil)
	if err != nil {
		return module.Result{}, err
	}
	call.Log, err = it.logEntry(call)
	if err != nil {
		return module.Result{}, err
	}
	if it.async.limit > 0 {
		dir, err := it.JobDir()
		if err != nil {
			return module.Result{}, err
		}
		return it.Delivery.StartJob(ctx, target, call, env, async.NewJob(dir, it.async.limit))
	}
	ctx = it.mockURLs(ctx, call, &target)
	c := hostCall{target, call, env}
	if it.isEarly() {
		it.early.call = &c
		it.early.environment = environment
		return module.Result{}, errEarly
	}
	watch, done := it.watch(action.ModuleOutput)
	defer done()
	c.call.Watch = watch
	if it.loop != nil {
		return it.loop.call(ctx, it, c)
	}
	edits := editTurns{runner: it.Runner}
	edits.wait(c)
	defer edits.end()
	return it.Delivery.Call(ctx, c.target, c.call, c.env)
}

// IsLocal implements action.Node.
func (it *itemRun) IsLocal() (bool, error) {
	target, err := it.target()
	return target.Place.Local, err
}

// IsSimulated implements action.Node.
func (it *itemRun) IsSimulated() bool { return it.Connections.Reroute != nil }

// Raw implements action.Node.
func (it *itemRun) Raw(ctx context.Context, line, executable string) (delivery.RawOutput, error) {
	target, err := it.target()
	if err != nil {
		return delivery.RawOutput{}, err
	}
	terminal, err := it.Config.ForHost(it.setting).Bool(config.SSHUseTTY, nil)
	if err != nil {
		return delivery.RawOutput{}, err
	}
	watch, done := it.watch(action.RawOutput)
	defer done()
	return it.Delivery.Raw(ctx, target, delivery.RawCommand{Line: line, Executable: executable, Terminal: terminal, Watch: watch})
}

// Reset implements action.Node.
func (it *itemRun) Reset() error {
	if it.Connections.Reroute == nil && it.settings().Plugin() != "" { // each task has its own
		return nil
	}
	target, err := it.target()
	if err == nil {
		it.Delivery.Reset(target.Place)
	}
	return err
}

// Ends implements action.Node.
func (it *itemRun) Ends() (host delivery.Target, delegate *delivery.Target, err error) {
	host, err = it.target()
	if err != nil || it.Delegate == "" {
		return host, nil, err
	}
	delegate = new(host)
	own := *it
	own.Delegate = ""
	own.where = it.view
	own.place = it.scope
	own.addressScope = nil
	host, err = own.target()
	return host, delegate, err
}

// OnController implements action.Node.
func (it *itemRun) OnController(ctx context.Context, call module.Call) (module.Result, error) {
	target := delivery.Target{Name: "localhost", Place: delivery.Place{Local: true, Dir: it.step.Play.Dir}, Mode: delivery.Auto}
	env, err := it.Environment()
	err = cmp.Or(err, it.MayChangeController())
	if err == nil && it.Connections.Reroute != nil {
		target.Meant = new(target.Place)
		err = it.Connections.Reroute(&target)
	}
	if err != nil {
		return module.Result{}, err
	}
	return it.Delivery.Call(ctx, target, call, env)
}

// MayChangeController implements action.Node.
func (it *itemRun) MayChangeController() error { return it.settings().MayChangeController() }
