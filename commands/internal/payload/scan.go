package payload

import (
	"context"
	"slices"
	"time"

	"shevek/commands/internal/cmdutil"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/report"
	"shevek/core/system"
)

// ScanOptions are the flags and operands of scan.
type ScanOptions struct {
	cmdutil.HostOptions
	Delete    bool
	OlderThan time.Duration
}

func scanCommand() cmdutil.Command {
	var opts ScanOptions
	return cmdutil.Command{
		Name: "scan", Usage: "find the payloads and temporary files left on hosts, and say which hold secrets", Operands: "PATTERN",
		Examples: []string{"payload scan all -b --older-than 2h --delete"},
		Flags: append(opts.HostFlags(),
			cmdutil.SwitchFlag(&opts.Delete, "remove what is found, unless a run is using it", "delete"), cmdutil.SwitchFlag(&opts.JSON, "write JSON", "json"),
			cmdutil.DurationFlag(&opts.OlderThan, "pass over what changed within this `TIME`, such as 2h", "older-than")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0, "PATTERN"); err != nil {
				return err
			}
			opts.Pattern = operands[0]
			return Scan(ctx, env, opts)
		},
	}
}

// Scan looks for what runs have left on hosts.
func Scan(ctx context.Context, env *cmdutil.Env, opts ScanOptions) error {
	hosts, _, err := cmdutil.ForEachHost(ctx, env, opts.HostOptions, false, opts.scanHost)
	if err != nil {
		return err
	}
	status := engine.OK
	for _, s := range hosts {
		status = max(status, cmdutil.HostStatus(s.Err))
	}
	if opts.JSON {
		err = printJSON(env, report.ScanData(hosts))
	} else {
		env.Console.Scan(hosts)
	}
	if err == nil && status != engine.OK {
		err = cmdutil.Exit(int(status), nil)
	}
	return err
}

func (opts *ScanOptions) scanHost(ctx context.Context, r *cmdutil.Runner, host engine.Route) payload.HostScan {
	s := payload.HostScan{Host: host.Host.Name, Err: host.Err}
	if s.Err != nil {
		return s
	}
	s.Err = r.Pool.Within(ctx, host.Target, hostLimit, func(ctx context.Context) error {
		return r.Pool.Inspect(ctx, host.Target, func(sys system.System) error { return opts.scan(ctx, &s, sys, host.Target.Staging) })
	})
	return s
}

func (opts *ScanOptions) scan(ctx context.Context, s *payload.HostScan, sys system.System, staging *delivery.Staging) (err error) {
	bases := slices.Concat([]string{staging.RemoteTmp, "~/.ansible/tmp"}, staging.SystemTmps, module.SpareTmps())
	if opts.Delete {
		return s.Clean(ctx, sys, bases, opts.OlderThan)
	}
	s.Found, err = payload.Scan(ctx, sys, bases, opts.OlderThan)
	return err
}
