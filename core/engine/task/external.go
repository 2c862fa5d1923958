package task

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/value"
)

// action returns what the task runs.
func (it *itemRun) action() (act action.Action, known bool) {
	external := it.step.Task.External
	if external == nil {
		return action.Lookup(it.step.Task.Action)
	}
	act = action.External(it.step.Task.Action, func(ctx context.Context, c *action.Call) (action.Result, error) {
		if external.Unusable != nil {
			return action.Result{}, external.Unusable
		} else if external.Action != "" {
			return it.runActionPlugin(ctx, c)
		}
		res, err := it.externalModule(ctx, module.Call{Name: c.Written, Args: c.Args, Check: c.Check, Diff: c.Diff, Verbosity: c.Verbosity}, it.step.Task.Action, external.Module)
		return action.FromExternal(res), err
	})
	act.FreeForm = act.FreeForm || external.TakesRaw
	return act, true
}

const discoveredPython = "discovered_interpreter_python"

// externalModule runs the module whose resolved name and file are given.
func (it *itemRun) externalModule(ctx context.Context, call module.Call, name, file string) (module.Result, error) {
	packed, err := it.Bridge.Pack(name, file)
	if err != nil {
		return module.Result{}, err
	}
	interpreter, discovered, err := it.interpreter(ctx, packed)
	if err != nil {
		return module.Result{}, err
	}
	host := it.Config.ForHost(it.setting)
	facility, _, facilityErr := it.setting("ansible_syslog_facility")
	noSyslog, syslogErr := host.Bool(config.DefaultNoTargetSyslog, nil)
	remoteTmp, tmpErr := host.String(config.ShellRemoteTmp, nil)
	if err := cmp.Or(facilityErr, syslogErr, tmpErr); err != nil {
		return module.Result{}, err
	}
	packed.Prepare(&call, bridge.Settings{Interpreter: interpreter, NoLog: noSyslog || it.NoLog, Facility: facility, RemoteTmp: remoteTmp, Config: it.Config})
	res, err := it.Module(ctx, call)
	if err != nil {
		return res, err
	}
	if res.Traceback != "" && !it.NoLog && !payload.FromVault(call.Args) {
		it.Notify(event.Note{Verbosity: 3, Text: strings.TrimSpace(res.Traceback)})
	}
	if discovered != "" {
		facts := value.Field[*value.Map](res.Data, "ansible_facts").Clone()
		res.Data.Set("ansible_facts", facts.Set(discoveredPython, value.Str(discovered)))
	}
	return res, nil
}

// interpreter returns what runs a module: the program in its first line, unless a variable names
// another. discovered is the Python that the node has just been asked for, if it has.
func (it *itemRun) interpreter(ctx context.Context, packed bridge.Packed) (words, discovered string, err error) {
	program, flags, _ := strings.Cut(packed.Shebang, " ")
	name := path.Base(program)
	switch {
	case packed.Style == module.StyleBinary:
		return "", "", nil
	case packed.Style == module.StylePython && (!strings.HasPrefix(name, "python") || name == "python3" && program == "/usr/bin/python3"):
		name = "python"
		flags = ""
	case program == "":
		return "", "", errors.New("The module is missing its interpreter line, such as #!/bin/sh.")
	}
	if name != "python" {
		named, _, err := it.setting("ansible_" + name + "_interpreter")
		if !value.IsNull(named) {
			program = value.Text(named)
		}
		return strings.TrimSpace(program + " " + flags), "", err
	}
	program, err = it.settings().PythonWords()
	if program == "" && err == nil {
		program, discovered, err = it.discoverPython(ctx)
	}
	return strings.TrimSpace(program + " " + flags), discovered, err
}

func (it *itemRun) discoverPython(ctx context.Context) (python, discovered string, err error) {
	facts, _ := it.where.Lookup("ansible_facts")
	known, _ := facts.(*value.Map)
	python = value.Field[value.String](known, discoveredPython).Text
	if isPlainPath(python) {
		return python, "", nil
	}
	target, err := it.settings().StagedTarget()
	if err != nil {
		return "", "", err
	}
	python, err = it.Delivery.DiscoverPython(ctx, target)
	if it.Delegate != "" && it.FactsOwner == nil {
		return python, "", err // it is no fact of this host
	}
	return python, python, err
}

// notePython adds the discovered interpreter to facts that have just been gathered, since roles read it.
// setup has found it as discovery would.
func (it *itemRun) notePython() {
	found := value.Field[value.String](value.Field[*value.Map](it.Result.Facts, "ansible_python"), "executable")
	if found.Text == "" || it.Result.Facts.Has(discoveredPython) {
		return
	}
	if named, err := it.settings().Python(); named == "" && err == nil {
		it.Result.Facts.Set(discoveredPython, found)
	}
}

// isPlainPath is true for a path that a shell takes as one word, as it is. A node has had its say in this one.
func isPlainPath(text string) bool {
	return path.IsAbs(text) && !strings.ContainsAny(text, " \t\n;&|<>()$`\\\"'*?")
}

// ownModule returns the file of the user's module that takes the place of one that an action calls, or "".
func (it *itemRun) ownModule(call module.Call) (name, file string) {
	name, isLegacy := strings.CutPrefix(call.Name, "ansible.legacy.")
	if !isLegacy || call.Upload != nil {
		return "", ""
	}
	return name, it.Bridge.Own(bridge.Modules, name)
}
