// Package diagnose is the command shevek diagnose.
package diagnose

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"shevek/commands/internal/cmdutil"
	"shevek/core/diagnose"
	"shevek/core/engine"
	"shevek/core/report"
	"shevek/simnode/simrun"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.HostOptions
	From  cmdutil.Optional[string] // a recording
	HTML  string
	Save  string
	Image string // of the saved nodes; "" for simulated ones
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "diagnose", Usage: "find what differs between the hosts that fail and the rest; changes nothing", Operands: "[PATTERN]",
		Examples: []string{"diagnose all -i inventory.ini --save fleet.yml --html fleet.html", "diagnose --from run.rec"},
		Flags: append(opts.HostFlags(),
			opts.fromFlag(),
			cmdutil.SwitchFlag(&opts.JSON, "write JSON", "json"),
			cmdutil.TextFlag(&opts.HTML, "also write a page with every host and check to `FILE`", "html"),
			cmdutil.TextFlag(&opts.Save, "also write a fleet `FILE` with which --sim reproduces these hosts", "save"),
			cmdutil.TextFlag(&opts.Image, "with --save, make the hosts containers of this `IMAGE`, whose programs are real", "image")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if opts.From.Given && len(operands) == 0 {
				operands = []string{"all"}
			}
			if err := cmdutil.NeedOperands(operands, 0, "PATTERN"); err != nil {
				return err
			}
			opts.Pattern = operands[0]
			return Run(ctx, env, opts)
		},
	}
}

// Run probes the hosts or reads a recording, and prints what it finds.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if err := opts.checkOutputs(); err != nil {
		return err
	}
	if opts.From.Given {
		return fromRecording(ctx, env, opts)
	}
	probe := func(ctx context.Context, r *cmdutil.Runner, reached engine.Route) *diagnose.Host {
		return diagnose.ProbeHost(ctx, r.Pool, reached)
	}
	hosts, r, err := cmdutil.ForEachHost(ctx, env, opts.HostOptions, true, probe)
	if err != nil {
		return err
	}
	return show(env, opts, hosts, diagnose.ExplainInventory(hosts, r.Inventory, r.Config))
}

// show prints a diagnosis, writes its files, and gives its exit status.
func show(env *cmdutil.Env, opts Options, hosts []*diagnose.Host, found diagnose.Report) error {
	found = env.Console.ShownDiagnosis(found)
	if opts.JSON {
		text, err := json.MarshalIndent(found, "", "    ")
		if err != nil {
			return err
		}
		env.Console.Print(report.Plain, string(text))
	} else {
		env.Console.Diagnosis(found)
	}
	if err := writeDiagnosis(env, opts, hosts, found); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(found.Failing, func(o diagnose.Outcome) bool { return o.Unreachable }):
		return cmdutil.Exit(int(engine.HostsUnreachable), nil)
	case len(found.Failing) > 0:
		return cmdutil.Exit(int(engine.HostsFailed), nil)
	case found.CutShort:
		return cmdutil.Exit(cmdutil.ExitInconclusive, nil)
	}
	return nil
}

// writeDiagnosis writes the files that the flags ask for.
func writeDiagnosis(env *cmdutil.Env, opts Options, hosts []*diagnose.Host, found diagnose.Report) error {
	var files []cmdutil.FileChange
	if path := opts.HTML; path != "" {
		files = append(files, cmdutil.FileChange{Path: path, Data: []byte(report.DiagnosisHTML(found)), NewMode: 0o600, Private: true})
	}
	path := opts.Save
	if path != "" {
		text, err := simrun.FleetFile(hosts, opts.Image, env.Console.Warnf)
		if err != nil {
			return err
		}
		files = append(files, cmdutil.FileChange{Path: path, Data: text, NewMode: 0o600, Private: true})
	}
	if err := cmdutil.ReplaceFiles(files...); err != nil || path == "" || opts.JSON {
		return err
	}
	if opts.From.Given {
		env.Console.Print(report.Plain, fmt.Sprintf("\nSaved these hosts in %s. To run on them, add to your command:\n      --sim %[1]s", path))
		return nil
	}
	env.Console.Print(report.Plain, fmt.Sprintf("\nSaved these hosts in %s. To see on them what Ansible would do, add to your command:\n      --sim %[1]s --delivery ansible", path))
	return nil
}
