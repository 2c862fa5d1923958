package payload

import (
	"context"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"shevek/commands/internal/cmdutil"
	"shevek/core/action"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
	"shevek/core/value"
)

// RunOptions are the flags and operands of run.
type RunOptions struct {
	CallOptions
	File  string
	Unset []string
}

func runCommand() cmdutil.Command {
	var opts RunOptions
	return cmdutil.Command{
		Name: "run", Usage: "make a payload's call on this machine, with Shevek's own module", Operands: "FILE",
		Examples: []string{"payload run Shevek_ping.sh -a data=again"},
		Flags:    append(opts.callFlags("`ARGUMENTS` to add or replace"), cmdutil.ListFlag(&opts.Unset, "leave out the argument `NAME`; repeatable", "unset")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "FILE"); err != nil {
				return err
			}
			opts.File = operands[0]
			return Run(ctx, env, opts)
		},
	}
}

// Run makes a payload's call on this machine.
func Run(ctx context.Context, env *cmdutil.Env, opts RunOptions) error {
	p, err := payload.Load(opts.File)
	if err != nil {
		return err
	}
	if p.Format == payload.PowerShell {
		return value.Problemf(nil, "A PowerShell payload cannot be run: Windows hosts are not supported.")
	}
	if _, ok := all.Modules().Lookup(p.Module); !ok {
		return noSuchModule(p.Module)
	}
	if p.HasOwnCode() {
		return value.Problemf(nil, "The payload holds %s, which is not the module that Shevek has as %s.", report.Printable(p.Origin()), report.Printable(p.Module)).
			WithRemedy("Shevek runs no code from a payload. Run the file with Python, or read it with payload extract.")
	}
	if !p.ShowsOrigin() {
		env.Console.Warnf("Shevek runs its own %s. A payload of ansible-core %s does not show whether it holds another module of that name, from a library folder.",
			report.Printable(p.Module), report.Printable(p.Version))
	}
	changed, err := opts.callArguments(p.Module)
	if err != nil {
		return err
	}
	for _, name := range opts.Unset {
		if !p.Args.Has(name) {
			return value.Problemf(nil, "The payload has no argument '%s'.", name).WithRemedy(value.DidYouMean(name, p.Args.Names()))
		}
		p.Args.Delete(name)
	}
	p.Args.Update(changed)
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if p.Source != nil {
		if beside := filepath.Join(filepath.Dir(opts.File), filepath.Base(p.Source.Path)); isRegular(beside) {
			p.Source.Path = beside // the folder may have been moved
		}
	}
	node := system.NewOS()
	defer node.Close()
	sys := node.System(system.Context{Env: p.Env})
	call := p.CallOn(ctx, sys)
	call.Check = call.Check || opts.Check
	call.Diff = call.Diff || opts.Diff
	call.Download = io.Discard
	res, err := runWhole(ctx, sys, call)
	if err != nil {
		return err
	}
	shown := action.FromModule(res)
	shown.Problem = nil
	if res.Cause != "" {
		env.Console.Warnf("%s", res.Cause)
	}
	if err := printJSON(env, shown.Fields()); err != nil || !res.Failed {
		return err
	}
	return cmdutil.Exit(int(engine.HostsFailed), nil)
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
