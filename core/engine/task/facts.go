package task

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// chooseGatherer returns what gather_facts runs: act, unless the setting facts_modules names other modules.
func (it *itemRun) chooseGatherer(act action.Action) (action.Action, error) {
	names, err := it.Config.ForHost(it.setting).List(config.FactsModules, nil)
	if err != nil || slices.Equal(names, []string{"smart"}) {
		return act, err
	}
	if at := slices.Index(names, "smart"); at >= 0 {
		names = slices.Concat(names[:at], names[at+1:], []string{"ansible.legacy.setup"})
	}
	return action.External(act.Name, func(ctx context.Context, c *action.Call) (action.Result, error) { return it.gatherWith(ctx, c, names) }), nil
}

// gatherWith runs some modules in turn, and merges their facts.
func (it *itemRun) gatherWith(ctx context.Context, c *action.Call, names []string) (action.Result, error) {
	if it.isEarly() {
		return action.Result{}, errEarly
	}
	var all action.Result
	var facts []*value.Map
	failed := &value.Map{}
	skipped := &value.Map{}
	for _, name := range names {
		res, err := it.runFactsModule(ctx, *c, name)
		if err != nil {
			return action.Result{}, err
		}
		all.Warnings = append(all.Warnings, res.Warnings...)
		all.Deprecations = append(all.Deprecations, res.Deprecations...)
		switch {
		case res.Failed:
			failed.Set(name, res.Fields())
		case res.Skipped:
			skipped.Set(name, res.Fields())
		default:
			facts = append(facts, res.Facts)
		}
	}
	all.Facts = inventory.Merge(facts, true)
	all.Data = value.NewMap(3).Set("ansible_facts", all.Facts)
	if skipped.Len() > 0 {
		all.Skipped = skipped.Len() == len(names)
		all.Data.Set("msg", value.Str(fmt.Sprintf("The following modules were skipped: %s.", strings.Join(skipped.Names(), ", "))))
		all.Data.Set("skipped_modules", skipped)
	}
	if failed.Len() > 0 {
		message := fmt.Sprintf("The following modules failed to execute: %s.", strings.Join(failed.Names(), ", "))
		all.Failed = true
		all.Problem = value.Problemf(nil, "Action failed: %s", message)
		all.Data.Set("msg", value.Str(message))
		all.Data.Set("failed_modules", failed)
	}
	return all, nil
}

// runFactsModule gives a module its module_defaults, and those arguments of c that suit it.
func (it *itemRun) runFactsModule(ctx context.Context, c action.Call, name string) (action.Result, error) {
	given := c.Args.Clone()
	given.Delete("parallel")
	for _, option := range []string{"gather_subset", "gather_timeout", "filter"} {
		if v, ok := given.Get(option); ok && playbook.ShortName(name) != "setup" {
			given.Delete(option)
			c.Warn(value.Problemf(nil, "Not passing %s(%s) to %s", strings.TrimPrefix(option, "gather_"), value.Text(v), name))
		}
	}
	unbound := *it.step.Task
	unbound.Args = nil
	unbound.Templated = &playbook.TemplatedAction{}
	task, err := it.Loader.Bind(it.step.Play, &unbound, name)
	if err != nil {
		return action.Result{}, fmt.Errorf("The module %s was not found in configured module paths", name)
	}
	one := *it
	one.step = it.step.withTask(task)
	one.loop = nil
	act, _ := one.action()
	c.Args, err = one.arguments(ctx, act)
	if err != nil {
		return action.Result{}, err
	}
	c.Args.Update(given)
	c.Written = name
	c.Node = &one
	return act.Run(ctx, &c)
}
