// Package agent is the command shevek agent. It shows, installs and removes the agent on hosts, and is
// also what the controller starts there.
package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"shevek/commands/internal/cmdutil"
	"shevek/core/delivery"
	"shevek/core/delivery/agent"
	"shevek/core/engine"
	"shevek/core/report"
	"shevek/core/value"
)

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	return cmdutil.Command{
		Name: "agent", Usage: "show, install or remove Shevek's agent on hosts", Internal: serveCommand,
		Subcommands: []cmdutil.Command{
			hostsCommand("status", "say which hosts have the agent, and list its files", status,
				"agent status all -i hosts", "agent status web -b --json"),
			hostsCommand("install", "upload the agent to the hosts that lack it; as root, one copy for all users", install,
				"agent install all -i hosts -b"),
			hostsCommand("remove", "remove all builds of the agent, and parts of uploads", remove,
				"agent remove all -i hosts -b"),
		},
	}
}

// outcome is what a subcommand has found or done on one host.
type outcome struct {
	agent.Status
	host    string
	changed bool
	removed []agent.File
	err     error
}

// action is a subcommand's work on one host.
type action func(context.Context, *delivery.Pool, delivery.Target) outcome

func hostsCommand(name, usage string, act action, examples ...string) cmdutil.Command {
	var opts cmdutil.HostOptions
	return cmdutil.Command{
		Name: name, Usage: usage, Operands: "PATTERN", Examples: examples,
		Flags: append(opts.HostFlags(), cmdutil.SwitchFlag(&opts.JSON, "write JSON", "json")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "PATTERN"); err != nil {
				return err
			}
			opts.Pattern = operands[0]
			return visit(ctx, env, opts, act)
		},
	}
}

func visit(ctx context.Context, env *cmdutil.Env, opts cmdutil.HostOptions, act action) error {
	outcomes, _, err := cmdutil.ForEachHost(ctx, env, opts, false, func(ctx context.Context, r *cmdutil.Runner, host engine.Route) outcome {
		o := outcome{err: host.Err}
		if o.err == nil {
			o = act(ctx, r.Pool, host.Target)
		}
		o.host = host.Host.Name
		return o
	})
	if err != nil {
		return err
	}
	exit := engine.OK
	for _, o := range outcomes {
		exit = max(exit, cmdutil.HostStatus(o.err))
	}
	if opts.JSON {
		err = printJSON(env, outcomes)
	} else {
		printText(env.Console, outcomes)
	}
	if err == nil && exit != engine.OK {
		err = cmdutil.Exit(int(exit), nil)
	}
	return err
}

// hostLimit keeps a host that hangs from holding up the command. An upload has the stall timeout instead.
const hostLimit = 10 * time.Minute

func status(ctx context.Context, pool *delivery.Pool, t delivery.Target) (o outcome) {
	o.err = pool.Within(ctx, t, hostLimit, func(ctx context.Context) (err error) {
		o.Status, err = pool.AgentStatus(ctx, t)
		return err
	})
	return o
}

func install(ctx context.Context, pool *delivery.Pool, t delivery.Target) outcome {
	o := status(ctx, pool, t)
	if o.err != nil || o.State == agent.StateReady || o.State == agent.StateLocal {
		return o
	}
	if o.err = pool.InstallAgent(ctx, t); o.err != nil {
		return o
	}
	o = status(ctx, pool, t)
	o.changed = true
	return o
}

func remove(ctx context.Context, pool *delivery.Pool, t delivery.Target) outcome {
	before := status(ctx, pool, t)
	if before.err != nil || len(before.Files) == 0 {
		return before
	}
	before.err = pool.Within(ctx, t, hostLimit, func(ctx context.Context) error { return pool.RemoveAgents(ctx, t) })
	if before.err != nil {
		return before
	}
	o := status(ctx, pool, t)
	if o.err != nil {
		return o
	}
	o.removed = slices.DeleteFunc(before.Files, func(f agent.File) bool { return o.Has(f.Path) })
	o.changed = len(o.removed) > 0
	if len(o.Files) > 0 {
		o.err = value.Problemf(nil, "Cannot remove %s.", report.Printable(o.Files[0].Path)).
			WithRemedy("Use --become for a file of root's, and see that its file system is writable.")
	}
	return o
}

func printText(console *report.Console, outcomes []outcome) {
	describe := func(f agent.File) string {
		return report.Printable(fmt.Sprintf("  %s (%s, %d bytes)", f.Path, f.Owner, f.Size))
	}
	var ready, changed, failed int
	for _, o := range outcomes {
		line := fmt.Sprintf("%s: %s", o.host, o.State)
		if o.changed {
			changed++
			line += " (changed)"
		}
		if o.State == agent.StateReady {
			ready++
		}
		if o.State != "" {
			console.Print(report.Plain, line)
		}
		for _, f := range o.removed {
			console.Print(report.Plain, describe(f)+": removed")
		}
		for _, f := range o.Files {
			line := describe(f)
			if f.Path == o.Path {
				line += ": current"
			}
			console.Print(report.Plain, line)
		}
		if o.err != nil {
			failed++
			console.Error(fmt.Errorf("%s: %w", o.host, o.err))
		}
	}
	console.Print(report.Plain, fmt.Sprintf("hosts=%d ready=%d changed=%d failed=%d", len(outcomes), ready, changed, failed))
}

func printJSON(env *cmdutil.Env, outcomes []outcome) error {
	type host struct {
		State   agent.State  `json:"state,omitempty"`
		Path    string       `json:"path,omitempty"`
		Changed bool         `json:"changed"`
		Files   []agent.File `json:"files"`
		Removed []agent.File `json:"removed,omitempty"`
		Error   string       `json:"error,omitempty"`
	}
	hosts := make(map[string]host, len(outcomes))
	for _, o := range outcomes {
		h := host{State: o.State, Path: o.Path, Changed: o.changed, Files: append([]agent.File{}, o.Files...), Removed: o.removed}
		if o.err != nil {
			h.Error = env.Console.Safe(o.err.Error())
		}
		hosts[o.host] = h
	}
	text, err := json.MarshalIndent(hosts, "", "    ")
	if err == nil {
		env.Console.Print(report.Plain, string(text))
	}
	return err
}
