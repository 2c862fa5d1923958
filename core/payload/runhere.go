package payload

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/value"
)

// RunHere makes the call on this machine, with Shevek's module of that name. file is where p was read from.
func (p *Payload) RunHere(ctx context.Context, file string) (module.Result, error) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if p.Source != nil {
		if beside := filepath.Join(filepath.Dir(file), filepath.Base(p.Source.Path)); isRegular(beside) {
			p.Source.Path = beside // the folder may have been moved
		}
	}
	node := system.NewOS()
	defer node.Close()
	sys := node.System(system.Context{Env: p.Env})
	call := p.CallOn(ctx, sys)
	call.Download = io.Discard
	return runWhole(ctx, sys, call)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// runWhole also runs a script, which its module only puts in place.
func runWhole(ctx context.Context, sys system.System, call module.Call) (module.Result, error) {
	res, err := all.Modules().Run(ctx, sys, call)
	if res.Script != "" {
		return all.Modules().Run(ctx, sys, module.Call{Name: "shell", Args: value.NewMap(1).Set("cmd", value.Str(res.Script))})
	}
	return res, err
}

// ResultFields returns the result of a payload's call as it is printed.
func ResultFields(res module.Result) *value.Map {
	m := value.NewMap(4).Set("changed", value.Bool(res.Changed))
	if res.Data != nil {
		m.Update(res.Data)
	}
	if res.Skipped {
		m.Set("skipped", value.Bool(true))
	}
	m.Set("failed", value.Bool(res.Failed))
	if len(res.Warnings) > 0 {
		m.Set("warnings", value.Strs(res.Warnings))
	}
	if len(res.Deprecations) > 0 {
		m.Set("deprecations", module.DeprecationList(res.Deprecations))
	}
	return m
}
