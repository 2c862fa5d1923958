package commands

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/urfave/cli/v2"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
	"shevek/core/value"
)

func callFlags(args string) []cli.Flag {
	return []cli.Flag{
		textFlag(args+", as key=value words or JSON", "args", "a"),
		switchFlag("change nothing, and report what would change", "check", "C"),
		switchFlag("give the differences in the files that change", "diff", "D"),
	}
}

func payloadBuildCommand() command {
	return command{
		name: "build", usage: "write a payload that calls a module", operands: "MODULE", run: runPayloadBuild,
		flags: append(callFlags("the module's `ARGUMENTS`"), textFlag("write to `FILE`, or - for standard output; Shevek_MODULE.sh by default", "output", "o")),
	}
}

func payloadRunCommand() command {
	return command{
		name: "run", usage: "make a payload's call on this machine, with Shevek's own module", operands: "FILE", run: runPayloadRun,
		flags: append(callFlags("`ARGUMENTS` to add or replace"), listFlag("leave out the argument `NAME`; repeatable", "unset")),
	}
}

// callArguments reads --args for a module, which must be one that Shevek has. No template is evaluated.
func (inv *invocation) callArguments(name string) (*module.Module, *value.Map, error) {
	m, ok := module.Lookup(name)
	if !ok {
		return nil, nil, value.Problemf(nil, "Shevek has no module %s that runs on a node.", report.Printable(name)).
			WithRemedy(value.DidYouMean(name, module.Names()))
	}
	if parsed, err := value.ParseJSON(inv.String("args")); err == nil && parsed.Type() == "dict" {
		return m, parsed.(*value.Map), nil
	}
	var isOption func(string) bool
	if act, _ := action.Lookup(m.Name); act.FreeForm {
		isOption = func(key string) bool { return m.Spec().Option(key) != nil }
	}
	args, err := value.ParseKeyValues(value.Str(inv.String("args")), isOption)
	return m, args, err
}

func runPayloadBuild(inv *invocation) error {
	if err := inv.needOperands(0, "MODULE"); err != nil {
		return err
	}
	m, args, err := inv.callArguments(inv.Args().First())
	if err != nil {
		return err
	}
	if _, err := m.Validate(args); err != nil {
		return err
	}
	program, _ := os.Executable() // without it, the payload looks for shevek on the PATH
	text, err := delivery.Build(program, module.Call{Name: m.Name, Args: args, Check: inv.Bool("check"), Diff: inv.Bool("diff")}, nil)
	if err != nil {
		return err
	}
	path := cmp.Or(inv.String("output"), (&payload.Payload{Module: m.Name}).FileName())
	if path == "-" {
		_, err = inv.proc.Stdout.Write(text)
		return err
	}
	if err := replaceFiles(fileChange{path: path, data: text, newMode: 0o700}); err != nil {
		return err
	}
	inv.console.Print(report.Plain, "Wrote "+path)
	return nil
}

func runPayloadRun(inv *invocation) error {
	p, err := inv.loadPayload(0)
	if err != nil {
		return err
	}
	if p.Format == payload.PowerShell {
		return value.Problemf(nil, "A PowerShell payload cannot be run: Windows hosts are not supported.")
	}
	_, changed, err := inv.callArguments(p.Module)
	if err != nil {
		return err
	}
	for _, name := range inv.StringSlice("unset") {
		if !p.Args.Has(name) {
			return value.Problemf(nil, "The payload has no argument '%s'.", name).WithRemedy(value.DidYouMean(name, p.Args.Names()))
		}
		p.Args.Delete(name)
	}
	p.Args.Update(changed)
	ctx, stop := signal.NotifyContext(inv.Context.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	call, sys := p.Call(), system.NewOS().System(system.Context{Env: p.Env})
	call.Check, call.Diff, call.Download = call.Check || inv.Bool("check"), call.Diff || inv.Bool("diff"), io.Discard
	if p.Source != nil {
		if beside := filepath.Join(filepath.Dir(inv.Args().First()), filepath.Base(p.Source.Path)); isRegular(beside) {
			p.Source.Path = beside // the folder may have been moved
		}
		call.Upload = p.Source.On(ctx, sys)
	}
	res, err := runWhole(ctx, sys, call)
	if err != nil {
		return err
	}
	shown := action.FromModule(res)
	if shown.Problem = nil; res.Cause != "" {
		inv.console.Warnf("%s", res.Cause)
	}
	if err := inv.printJSON(shown.Fields()); err != nil || !res.Failed {
		return err
	}
	return exitWith(int(engine.HostsFailed), nil)
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// runWhole also runs a script, which its module only puts in place.
func runWhole(ctx context.Context, sys system.System, call module.Call) (module.Result, error) {
	res, err := module.Run(ctx, sys, call)
	if line, staged := res.Data.Get("run"); staged && module.ShortName(call.Name) == "script" {
		return module.Run(ctx, sys, module.Call{Name: "shell", Args: value.NewMap(1).Set("cmd", line)})
	}
	return res, err
}
