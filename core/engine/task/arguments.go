package task

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// arguments evaluates the task's arguments over its module_defaults.
func (it *itemRun) arguments(ctx context.Context, act action.Action) (*value.Map, error) {
	layers, err := it.backendDefaults(ctx, act)
	if err != nil {
		return nil, err
	}
	layers = append(layers, it.step.Task.DefaultsFor(act.Name)...)
	args, err := it.impliedArguments(act)
	if err != nil {
		return nil, err
	}
	// From the top down, because a value that a later layer replaces is never evaluated.
	layers = append(layers, it.step.Task.Args...)
	resolved := make([]*value.Map, len(layers))
	taken := &value.Map{}
	for i, layer := range slices.Backward(layers) {
		resolved[i], err = it.resolveLayer(layer, taken, act.Unevaluated)
		if err != nil {
			return nil, err
		}
		written, _ := layer.(*value.Map)
		if i > 0 {
			taken.Update(written).Update(resolved[i]) // omit replaces it too
		}
	}
	for _, layer := range resolved {
		args.Update(layer)
	}
	return args, nil
}

// backendDefaults returns the module_defaults of the module that act hands its work to.
// Which that is may have to be asked of the node.
func (it *itemRun) backendDefaults(ctx context.Context, act action.Action) ([]value.Value, error) {
	fact := act.BackendFact
	if len(act.Backends) == 1 {
		return it.step.Task.DefaultsFor(act.Backends[0]), nil
	}
	if !slices.ContainsFunc(act.Backends, func(name string) bool { return it.step.Task.DefaultsFor(name) != nil }) {
		return nil, nil
	}
	ev := it.evaluator()
	for _, layer := range slices.Backward(it.step.Task.Args) {
		written, _ := layer.(*value.Map)
		if use, _ := written.Get("use"); ev.Text("use", use, "auto") != "auto" {
			return it.step.Task.DefaultsFor(playbook.ShortName(ev.Text("use", use, ""))), nil
		}
	}
	res, err := it.Module(ctx, module.Call{Name: "setup", Args: value.NewMap(1).Set("gather_subset", value.Strs([]string{"!all", "!min", fact}))})
	if err != nil {
		return nil, err
	}
	facts, _ := res.Data.Get("ansible_facts")
	found, _ := facts.(*value.Map)
	backend, _ := found.Get("ansible_" + fact)
	return it.step.Task.DefaultsFor(value.Text(backend)), nil
}

// impliedArguments are those that an action takes from outside the task.
func (it *itemRun) impliedArguments(act action.Action) (*value.Map, error) {
	args := &value.Map{}
	if !act.TakesShell {
		return args, nil
	}
	shell, ok, err := it.setting("ansible_shell_executable")
	if !ok {
		shell = it.Config.Get(config.DefaultExecutable).Value
	}
	if value.Truth(shell) && value.Text(shell) != "/bin/sh" {
		args.Set("executable", shell)
	}
	return args, err
}

// resolveLayer evaluates a mapping of arguments but for those that are taken, or a
// template that gives one.
func (it *itemRun) resolveLayer(layer value.Value, taken *value.Map, unevaluated string) (*value.Map, error) {
	written, isMap := layer.(*value.Map)
	if !isMap {
		resolved, err := it.scope.Resolve(layer)
		written, isMap = resolved.(*value.Map)
		if err == nil && !isMap {
			err = value.Problemf(value.PosOf(layer), "Task args must resolve to a 'dict' not '%s'.", resolved.Type())
		}
		written = written.Clone()
		for name := range taken.All() {
			written.Delete(name)
		}
		return written, err
	}
	args := value.NewMap(written.Len())
	for _, e := range written.Entries() {
		key, err := it.scope.Resolve(e.Key)
		if err != nil {
			return nil, err
		} else if taken.Has(value.Text(key)) {
			continue
		}
		v := e.Value
		if value.Text(key) != unevaluated {
			v, err = it.scope.Resolve(v)
		}
		if errors.Is(err, template.ErrOmitted) {
			continue
		} else if err != nil {
			cause := *value.AsProblem(err)
			cause.Summary = fmt.Sprintf("Error while resolving value for '%s': %s", value.Text(key), cause.Summary)
			return nil, &cause
		}
		args.Put(key, v)
	}
	return args, nil
}
