package cmdutil

import (
	"cmp"
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/transport"
	"shevek/core/value"
)

// HostFlags returns those of RunFlags that say how hosts are reached.
func (opts *RunOptions) HostFlags() []cli.Flag {
	forTasks := []string{"check", "diff", "list-hosts", "flush-cache", "delivery", "fail-on-no-hosts", "expect-no-changes", "stream", "module-path", "record", "replay"}
	return append(slices.DeleteFunc(opts.RunFlags(), func(f cli.Flag) bool { return slices.Contains(forTasks, f.Names()[0]) }), opts.PlaybookDirFlag())
}

// HostOptions are the options of a command that visits hosts and runs no task there.
type HostOptions struct {
	RunOptions
	Pattern string
	JSON    bool
}

// ForEachHost visits each host that the pattern matches. With become set, targets are those of
// a task that has it.
func ForEachHost[T any](ctx context.Context, env *Env, opts HostOptions, become bool, visit func(context.Context, *Runner, engine.Route) T) (results []T, r *Runner, err error) {
	cfg, err := env.LoadConfig(ConfigOptions{Reveal: opts.Reveal, JSON: opts.JSON})
	if err != nil {
		return nil, nil, err
	}
	output, err := env.AdHocOutput(cfg, AdHocView{})
	if err != nil {
		return nil, nil, err
	}
	defer output.Close()
	if r, err = env.NewRunner(ctx, cfg, opts.RunOptions, output, nil); err != nil {
		return nil, nil, err
	}
	pattern := opts.Pattern
	if hosts, err := r.CheckLimit(inventory.ParsePattern(pattern)); len(hosts) == 0 {
		return nil, nil, cmp.Or(err, error(value.Problemf(nil, "No host matches '%s'.", pattern)))
	}
	m := value.NewMap(3).Set("hosts", value.Str(pattern)).Set("gather_facts", value.Bool(false))
	if become {
		m.Set("become", value.Bool(true))
	}
	play, err := r.Loader().Play(m, r.BaseDir(), playbook.Context{}, nil)
	if err != nil {
		return nil, nil, err
	}
	err = r.Connected(ctx, func(ctx context.Context) error {
		results, err = engine.ForEachHost(ctx, r.Engine, play, func(ctx context.Context, host engine.Route) T { return visit(ctx, r, host) })
		return RunError(err)
	})
	return results, r, err
}

// HostStatus returns the exit status for how a visit to one host ended. A command exits with the highest.
func HostStatus(err error) engine.Status {
	switch {
	case transport.IsUnreachable(err):
		return engine.HostsUnreachable
	case err != nil:
		return engine.HostsFailed
	}
	return engine.OK
}
