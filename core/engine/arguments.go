package engine

import (
	"errors"
	"fmt"
	"slices"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/template"
	"shevek/core/value"
)

// arguments evaluates the task's arguments over its module_defaults.
func (a *attempt) arguments(act action.Action) (*value.Map, error) {
	var layers []value.Value
	for _, name := range []string{act.Module, act.Name} {
		for _, defaults := range slices.Backward(a.task.ModuleDefaults) {
			if given, ok := defaults.Get(name); ok {
				layers = append(layers, given)
				break
			}
		}
	}
	args, err := a.impliedArguments(act)
	if err != nil {
		return nil, err
	}
	for _, layer := range append(layers, a.task.Args...) {
		written, isMap := layer.(*value.Map)
		if !isMap {
			resolved, err := a.scope.Resolve(layer)
			if err != nil {
				return nil, err
			}
			if written, isMap = resolved.(*value.Map); !isMap {
				return nil, value.Problemf(value.PosOf(layer), "Task args must resolve to a 'dict' not '%s'.", resolved.Type())
			}
			args.Update(written)
		} else if err := a.resolveInto(args, written, act.Unevaluated); err != nil {
			return nil, err
		}
	}
	return args, nil
}

// impliedArguments are those that an action takes from outside the task.
func (a *attempt) impliedArguments(act action.Action) (*value.Map, error) {
	args := &value.Map{}
	switch act.Name {
	case "shell":
		shell, ok, err := a.setting("ansible_shell_executable")
		if !ok {
			shell = a.Config.Get(config.DefaultExecutable).Value
		}
		if value.Truth(shell) && value.Text(shell) != "/bin/sh" {
			args.Set("executable", shell)
		}
		return args, err
	case "service": // which of these would apply is known only on the node
		for _, defaults := range a.task.ModuleDefaults {
			if at := slices.IndexFunc(defaults.Names(), isServiceManager); at >= 0 {
				return nil, value.Problemf(nil, "The module_defaults of '%s' cannot be applied to 'service'.", defaults.Names()[at]).
					WithRemedy("Call that module by name, or give the defaults to 'service'.")
			}
		}
	}
	return args, nil
}

func isServiceManager(module string) bool {
	return module == "systemd" || module == "systemd_service" || module == "sysvinit"
}

func (a *attempt) resolveInto(args, written *value.Map, unevaluated string) error {
	for _, e := range written.Entries() {
		key, err := a.scope.Resolve(e.Key)
		if err != nil {
			return err
		}
		v := e.Value
		if value.Text(key) != unevaluated {
			v, err = a.scope.Resolve(v)
		}
		if errors.Is(err, template.ErrOmitted) {
			continue
		} else if err != nil {
			cause := *value.AsProblem(err)
			cause.Summary = fmt.Sprintf("Error while resolving value for '%s': %s", value.Text(key), cause.Summary)
			return &cause
		}
		args.Put(key, v)
	}
	return nil
}
