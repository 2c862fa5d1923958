package payload

import (
	"context"
	"io"
	"path/filepath"

	"shevek/commands/internal/cmdutil"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/system"
	"shevek/core/value"
)

// runOn makes the call on the host of --on.
func (opts *RunOptions) runOn(ctx context.Context, env *cmdutil.Env, p *payload.Payload) (res module.Result, err error) {
	if _, known := all.Modules().Lookup(p.Module); !known && p.Format == payload.Wrapper {
		return res, noSuchModule(p.Module)
	}
	edits, _ := opts.callArguments(p.Module) // they have been applied
	namesSource := p.Format == payload.AnsiballZ && edits.Has("src")
	var source *module.Upload
	if _, sends := p.SourcePath(); sends && !namesSource {
		if source, err = p.SourceIn(filepath.Dir(opts.File)); err != nil {
			return res, err
		}
	}
	env.Secrets.Add(all.Modules().Secrets(p.Call())...)
	hosts := opts.Hosts
	hosts.JSON = true
	err = hosts.visit(ctx, env, []string{opts.On.Value}, func(ctx context.Context, r *cmdutil.Runner, host engine.Route) (err error) {
		target := host.Target
		target.Mode = delivery.Shell // which puts neither an agent nor a payload there
		if p.Format == payload.Wrapper {
			res, err = runWrapper(ctx, r.Pool, target, p, source)
			return err
		}
		if target.Meant != nil {
			env.Console.Warnf("A simulated host has no Python, unless it has an image. It then runs Shevek's module of that name, and not the payload's code.")
		}
		res, err = runAnsiballZ(ctx, r.Pool, target, p, source)
		return err
	})
	if named, ok := res.Data.Get(module.NewSecrets); ok {
		value.AddSecrets(env.Secrets, named)
		res.Data.Delete(module.NewSecrets)
	}
	return res, err
}

func runWrapper(ctx context.Context, pool *delivery.Pool, target delivery.Target, p *payload.Payload, source *module.Upload) (module.Result, error) {
	call := p.Call()
	call.Upload = source
	call.Download = io.Discard
	res, err := pool.Call(ctx, target, call, p.Env)
	if err != nil || res.Script == "" {
		return res, err
	}
	out, err := pool.Raw(ctx, target, delivery.RawCommand{Line: res.Script, Executable: "/bin/sh", Terminal: target.Staging.Terminal})
	return module.Result{Changed: true, Failed: out.Status != 0, Data: module.Fields("rc", out.Status, "stdout", out.Stdout, "stderr", out.Stderr)}, err
}

func runAnsiballZ(ctx context.Context, pool *delivery.Pool, target delivery.Target, p *payload.Payload, source *module.Upload) (res module.Result, err error) {
	python, err := pool.DiscoverPython(ctx, target)
	if err != nil {
		return res, err
	}
	err = pool.Inspect(ctx, target, func(sys system.System) error {
		res, err = p.RunWithPython(ctx, sys, python, source)
		return err
	})
	return res, err
}
