package commands

import (
	"cmp"
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// surveyFlags are those of runFlags that say how hosts are reached.
func surveyFlags() []cli.Flag {
	forTasks := []string{"check", "diff", "list-hosts", "flush-cache", "delivery", "fail-on-no-hosts", "expect-no-changes", "stream", "module-path"}
	return append(slices.DeleteFunc(runFlags(), func(f cli.Flag) bool { return slices.Contains(forTasks, f.Names()[0]) }), playbookDirFlag())
}

// survey visits each host that the one operand matches, and runs no task there. With become
// set, targets are those of a task that has it.
func survey[T any](inv *invocation, become bool, visit func(context.Context, *runner, engine.Route) T) (results []T, r *runner, err error) {
	if err := inv.needOperands(0, "PATTERN"); err != nil {
		return nil, nil, err
	}
	inv.ownJSON = true
	cfg, err := inv.loadConfig()
	if err != nil {
		return nil, nil, err
	}
	output, err := inv.adHocOutput(cfg)
	if err != nil {
		return nil, nil, err
	}
	defer output.Close()
	if r, err = inv.newRunner(cfg, output, nil); err != nil {
		return nil, nil, err
	}
	pattern := inv.Args().First()
	if hosts, err := r.checkLimit(inventory.ParsePattern(pattern)); len(hosts) == 0 {
		return nil, nil, cmp.Or(err, error(value.Problemf(nil, "No host matches '%s'.", pattern)))
	}
	m := value.NewMap(3).Set("hosts", value.Str(pattern)).Set("gather_facts", value.Bool(false))
	if become {
		m.Set("become", value.Bool(true))
	}
	play, err := r.Loader().Play(m, cmp.Or(r.sources.playbookDir, cfg.Dir()), playbook.Context{}, nil)
	if err != nil {
		return nil, nil, err
	}
	err = r.connected(func(ctx context.Context) error {
		results, err = engine.ForEachHost(ctx, r.Engine, play, func(ctx context.Context, host engine.Route) T { return visit(ctx, r, host) })
		return runError(err)
	})
	return results, r, err
}
