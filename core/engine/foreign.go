package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/payload"
	"shevek/core/value"
)

// action returns what the task runs.
func (a *attempt) action() (act action.Action, known bool) {
	foreign := a.task.Foreign
	if foreign == nil {
		return action.Lookup(a.task.Action)
	}
	return action.Foreign(a.task.Action, func(ctx context.Context, c *action.Call) (action.Result, error) {
		if foreign.Unusable != nil {
			return action.Result{}, foreign.Unusable
		} else if foreign.Action != "" {
			return a.runActionPlugin(ctx, c)
		}
		res, err := a.foreignModule(ctx, module.Call{Name: c.Written, Args: c.Args, Check: c.Check, Diff: c.Diff, Verbosity: c.Verbosity}, a.task.Action, foreign.Module)
		return action.FromForeign(res), err
	}), true
}

const discoveredPython = "discovered_interpreter_python"

// foreignModule runs the module whose resolved name and file are given.
func (a *attempt) foreignModule(ctx context.Context, call module.Call, name, file string) (module.Result, error) {
	packed, err := a.Bridge.Pack(name, file)
	if err != nil {
		return module.Result{}, err
	}
	interpreter, discovered, err := a.interpreter(ctx, packed)
	if err != nil {
		return module.Result{}, err
	}
	s := a.settings()
	facility, _, err := a.setting("ansible_syslog_facility")
	packed.Prepare(&call, bridge.Settings{Interpreter: interpreter, NoLog: read(s, s.host.Bool, config.DefaultNoTargetSyslog, nil) || a.NoLog,
		Facility: facility, RemoteTmp: s.string(config.ShellRemoteTmp, nil), Config: a.Config})
	if err := cmp.Or(err, s.err); err != nil {
		return module.Result{}, err
	}
	res, err := a.Module(ctx, call)
	if err != nil {
		return res, err
	}
	if res.Traceback != "" && !a.NoLog && !payload.FromVault(call.Args) {
		a.Notify(Note{Verbosity: 3, Text: strings.TrimSpace(res.Traceback)})
	}
	if discovered != "" {
		facts := value.Field[*value.Map](res.Data, "ansible_facts").Clone()
		res.Data.Set("ansible_facts", facts.Set(discoveredPython, value.Str(discovered)))
	}
	return res, nil
}

// interpreter returns what runs a module: the program in its first line, unless a variable names
// another. discovered is the Python that the node has just been asked for, if it has.
func (a *attempt) interpreter(ctx context.Context, packed bridge.Packed) (words, discovered string, err error) {
	program, flags, _ := strings.Cut(packed.Shebang, " ")
	name := path.Base(program)
	switch {
	case packed.Style == module.StyleBinary:
		return "", "", nil
	case packed.Style == module.StylePython && (!strings.HasPrefix(name, "python") || name == "python3" && program == "/usr/bin/python3"):
		name, flags = "python", ""
	case program == "":
		return "", "", errors.New("The module is missing its interpreter line, such as #!/bin/sh.")
	}
	if name != "python" {
		named, _, err := a.setting("ansible_" + name + "_interpreter")
		if !value.IsNull(named) {
			program = value.Text(named)
		}
		return strings.TrimSpace(program + " " + flags), "", err
	}
	if program, err = a.pythonWords(); program == "" && err == nil {
		program, discovered, err = a.discoverPython(ctx)
	}
	return strings.TrimSpace(program + " " + flags), discovered, err
}

func (a *attempt) discoverPython(ctx context.Context) (python, discovered string, err error) {
	facts, _ := a.where.Lookup("ansible_facts")
	known, _ := facts.(*value.Map)
	if python = value.Field[value.String](known, discoveredPython).Text; isPlainPath(python) {
		return python, "", nil
	}
	target, err := a.stagedTarget()
	if err != nil {
		return "", "", err
	}
	if python, err = a.Delivery.DiscoverPython(ctx, target); a.Delegate != "" && a.factsOwner == nil {
		return python, "", err // it is no fact of this host
	}
	return python, python, err
}

// notePython adds the discovered interpreter to facts that have just been gathered, since roles read it.
// setup has found it as discovery would.
func (a *attempt) notePython() {
	found := value.Field[value.String](value.Field[*value.Map](a.Result.Facts, "ansible_python"), "executable")
	if found.Text == "" || a.Result.Facts.Has(discoveredPython) {
		return
	}
	if named, err := a.python(); named == "" && err == nil {
		a.Result.Facts.Set(discoveredPython, found)
	}
}

// isPlainPath is true for a path that a shell takes as one word, as it is. A node has had its say in this one.
func isPlainPath(text string) bool {
	return path.IsAbs(text) && !strings.ContainsAny(text, " \t\n;&|<>()$`\\\"'*?")
}

// ownModule returns the file of the user's module that takes the place of one that an action calls, or "".
func (a *attempt) ownModule(call module.Call) (name, file string) {
	name, isLegacy := strings.CutPrefix(call.Name, "ansible.legacy.")
	if !isLegacy || call.Upload != nil {
		return "", ""
	}
	return name, a.Bridge.Own(bridge.Modules, name)
}

// pluginCall returns all of the call of an action plugin but how its host is reached.
func (a *attempt) pluginCall(c *action.Call) (bridge.ActionCall, error) {
	env, err := a.Environment()
	call := bridge.ActionCall{
		Written: c.Written, Title: c.Title, Args: c.Args, Check: c.Check, Diff: c.Diff, NoLog: a.NoLog, Async: a.async.limit, Delegate: a.Delegate,
		Environment: env, Collections: a.task.Collections, RolePath: c.RolePath, Paths: c.Paths, Vars: c.Vars,
		Secret: payload.FromVault(c.Args), Register: a.task.Register, Tags: value.Texts(value.NewList(a.task.Tags...)),
	}
	if a.task.Foreign != nil {
		call.Plugin = a.task.Foreign.Action
	}
	if a.task.Role != nil {
		call.RoleName = a.task.Role.Name
	}
	return call, err
}

func (a *attempt) runActionPlugin(ctx context.Context, c *action.Call) (action.Result, error) {
	target, targetErr := a.target()
	call, err := a.pluginCall(c)
	if err = cmp.Or(targetErr, err); err != nil {
		return action.Result{}, err
	}
	call.Connection, call.Address, call.User, call.Port = "ssh", cmp.Or(target.Place.SSH.Host, target.Name), target.Place.User(), target.Place.SSH.Port
	if target.Place.Local {
		call.Connection = "local"
	}
	call.Become, call.Native, call.Host = target.Become, action.Catalog{}.Names(), pluginHost{a, c, target}
	call.Become.Password = "" // the plugin has no use for it
	return a.runPlugin(ctx, call)
}

func (a *attempt) runPlugin(ctx context.Context, call bridge.ActionCall) (action.Result, error) {
	fields, err := a.Bridge.RunAction(ctx, call)
	if err != nil {
		return action.Result{}, err
	}
	for _, key := range []string{"add_host", "add_group", "ansible_stats"} {
		if fields.Has(key) {
			return action.Result{}, fmt.Errorf("The action plugin '%s' has returned '%s', which is not supported. Use the built-in action for that.", call.Plugin, key)
		}
	}
	return action.FromPlugin(fields), nil
}

// pluginHost does what an action plugin asks.
type pluginHost struct {
	*attempt
	call   *action.Call
	target delivery.Target
}

// takesNatively reports whether Shevek's module does with these arguments what Ansible's would. Those
// that are half of an action have another way to get their files.
func takesNatively(name string, args *value.Map) bool {
	m, ok := module.Lookup(name)
	return ok && !slices.Contains([]string{"assemble", module.JobStatus, "copy", "fetch", "script", "synchronize", "unarchive", "uri"}, m.Name) &&
		!slices.ContainsFunc(args.Names(), func(key string) bool { return key[:min(1, len(key))] == "_" && m.Spec().Option(key) == nil })
}

func (h pluginHost) RunModule(ctx context.Context, asked bridge.ModuleCall) (*value.Map, error) {
	defer func(rule asyncRule) { h.async, h.pluginEnv = rule, nil }(h.async)
	if h.pluginEnv = asked.Environment; !asked.AsJob {
		h.async = asyncRule{}
	}
	name, args, lenient := asked.Name, asked.Args, asked.Lenient
	call := module.Call{Name: name, Args: args, Check: asked.Check, Diff: h.call.Diff, Verbosity: h.call.Verbosity}
	var res module.Result
	var err error
	switch found := h.Bridge.Find(bridge.Modules, name, h.task.Collections, func(full string) bool { return takesNatively(full, args) }); {
	case found.Path != "":
		if lenient {
			args.Set("_ansible_ignore_unknown_opts", value.Bool(true))
		}
		res, err = h.foreignModule(ctx, call, found.Name, found.Path)
	case takesNatively(found.Name, args):
		m, _ := module.Lookup(found.Name)
		for _, key := range args.Names() {
			if lenient && m.Spec().Option(key) == nil {
				args.Delete(key)
			}
		}
		call.Name = found.Name
		res, err = h.Module(ctx, call)
	default:
		err = fmt.Errorf("The module %s was not found in configured module paths.", name)
	}
	if err != nil {
		return nil, err
	}
	return pluginFields(action.FromModule(res)), nil
}

// pluginFields returns a result as a plugin gets it, which is before Ansible adds its defaults.
func pluginFields(res action.Result) *value.Map {
	res.Problem, res.NeverRan = nil, true
	return res.ItemFields()
}

func (h pluginHost) RunAction(ctx context.Context, name string, args *value.Map, check, diff bool) (*value.Map, error) {
	act, _ := action.Lookup(name)
	call := *h.call
	call.Written, call.Args, call.Check, call.Diff = name, args, check, diff
	res, err := act.Run(ctx, &call)
	if err != nil {
		return nil, err
	}
	return pluginFields(res), nil
}

func (h pluginHost) Execute(ctx context.Context, line string, stdin []byte, become bool) (status int, stdout, stderr string, err error) {
	target := h.target
	if !become {
		target = target.AsLogin()
	}
	out, err := h.Delivery.Raw(ctx, target, delivery.RawCommand{Line: line, Stdin: stdin, Terminal: target.Become.User != "" && len(stdin) == 0})
	return out.Status, out.Stdout, out.Stderr, err
}

func (h pluginHost) Reconnect() error { return h.Reset() }
