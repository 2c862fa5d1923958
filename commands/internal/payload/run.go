package payload

import (
	"context"
	"slices"

	"shevek/commands/internal/cmdutil"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/value"
)

// RunOptions are the flags and operands of run.
type RunOptions struct {
	CallOptions
	File  string
	On    cmdutil.Optional[string] // a host
	Hosts HostAccess
}

func runCommand() cmdutil.Command {
	var opts RunOptions
	return cmdutil.Command{
		Name: "run", Usage: "make a payload's call: on a host with its own code, or on this machine with Shevek's module", Operands: "FILE",
		Examples: []string{"payload run Shevek_ping.sh -a data=again", "payload run AnsiballZ_apt.py -i hosts --on web3 -b --check"},
		Flags: append(slices.Concat(opts.callFlags("`ARGUMENTS` to add or replace"), opts.Hosts.flags()),
			cmdutil.ListFlag(&opts.Unset, "leave out the argument `NAME`; repeatable", "unset"),
			cmdutil.OptionalTextFlag(&opts.On, "make the call on `HOST`, and run the code that the payload holds", "on")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "FILE"); err != nil {
				return err
			}
			opts.File = operands[0]
			return Run(ctx, env, opts)
		},
	}
}

// Run makes a payload's call, and prints the result.
func Run(ctx context.Context, env *cmdutil.Env, opts RunOptions) error {
	run := opts.runOn
	if !opts.On.Given {
		if err := refuseGiven(opts.Hosts.Given, "without argument --on"); err != nil {
			return err
		}
		run = opts.runHere
	} else if opts.On.Value == "" {
		return cmdutil.UsageErrorf("--on needs the name of a host")
	}
	p, err := payload.Load(opts.File)
	if err != nil {
		return err
	}
	if p.Format == payload.PowerShell {
		return value.Problemf(nil, "A PowerShell payload cannot be run: Windows hosts are not supported.")
	}
	if err := opts.edit(p); err != nil {
		return err
	}
	res, err := run(ctx, env, p)
	if err != nil {
		return err
	}
	if res.Cause != "" {
		env.Console.Warnf("%s", res.Cause)
	}
	if res.Traceback != "" {
		env.Console.Verbose(1, "%s", res.Traceback)
	}
	if err := printJSON(env, payload.ResultFields(res)); err != nil || !res.Failed {
		return err
	}
	return cmdutil.Exit(int(engine.HostsFailed), nil)
}

// runHere makes the call on this machine, with Shevek's module of that name.
func (opts *RunOptions) runHere(ctx context.Context, env *cmdutil.Env, p *payload.Payload) (module.Result, error) {
	if _, ok := all.Modules().Lookup(p.Module); !ok {
		return module.Result{}, noSuchModule(p.Module)
	}
	if p.HasOwnCode() {
		return module.Result{}, value.Problemf(nil, "The payload holds %s, which is not the module that Shevek has as %s.", report.Printable(p.Origin()), report.Printable(p.Module)).
			WithRemedy("Shevek runs no code from a payload without --on HOST. Give that, or read the code with payload extract.")
	}
	if !p.ShowsOrigin() {
		env.Console.Warnf("Shevek runs its own %s. A payload of ansible-core %s does not show whether it holds another module of that name, from a library folder.",
			report.Printable(p.Module), report.Printable(p.Version))
	}
	return p.RunHere(ctx, opts.File)
}
