package bridge

import (
	"context"
	"errors"
	"fmt"

	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
)

// Host is what an action plugin may have done on its host. Results are as register stores them.
type Host interface {
	RunModule(ctx context.Context, call ModuleCall) (*value.Map, error)
	// RunAction runs one of Shevek's own actions.
	RunAction(ctx context.Context, name string, args *value.Map, check, diff bool) (*value.Map, error)
	// Execute runs a command line, as the become user if become is set and the task has one.
	Execute(ctx context.Context, line string, stdin []byte, become bool) (status int, stdout, stderr string, err error)
	// Reconnect closes the connection, so that the next call logs in afresh.
	Reconnect() error
}

// ModuleCall is a module that an action plugin wants run.
type ModuleCall struct {
	Name              string
	Args, Environment *value.Map
	Check             bool
	Lenient           bool // an argument that it does not know is no error
	AsJob             bool // it is the call that the task's async is for
}

// ActionCall is one run of an action plugin for one host.
type ActionCall struct {
	Plugin, Written, Title string
	Args                   *value.Map
	Check, Diff, NoLog     bool
	Secret                 bool // Args hold text from a vault
	Register               string
	Tags                   []string
	Async                  int
	Delegate               string
	Environment            []string
	Collections            []string
	RoleName, RolePath     string
	Paths                  template.Paths
	Vars                   template.Vars

	Connection, Address, User string
	Become                    transport.Become
	Port                      int
	// Native names the actions that a plugin may hand its work to, through Host.RunAction.
	Native []string
	// Host is nil if Connection is a plugin in Python, and Ansible is to do all the work.
	Host Host
	// Loop, if set, keeps that connection open for the next item.
	Loop *Loop
}

// Loop is the worker that serves the items of one loop on one host. Its zero value is ready for use.
type Loop struct{ worker *worker }

// EndLoop closes the connection that the loop's items have shared, if there is one.
func (b *Bridge) EndLoop(ctx context.Context, loop *Loop) {
	if loop.worker == nil {
		return
	}
	closing := request{op: "connections.close_kept", what: "A connection plugin", args: &value.Map{}, forTask: true, quiet: true, kept: &loop.worker, last: true}
	_, _ = b.call(ctx, closing) // the items have their results
}

// ActionResult is what an action plugin has returned, and the variables that it has defined for its host.
type ActionResult struct {
	Fields *value.Map
	// Each of these may be nil. Loaded rank as those of include_vars do, and Variables as those of set_fact.
	Facts, Loaded, Variables *value.Map
}

// RunAction returns the plugin's result. If the plugin does not survive a failure of its Host, such as
// a lost connection, the error is that failure.
func (b *Bridge) RunAction(ctx context.Context, c ActionCall) (ActionResult, error) {
	args := value.NewMap(20).Set("args", c.Args).Set("check", value.Bool(c.Check)).Set("diff", value.Bool(c.Diff)).Set("no_log", value.Bool(c.NoLog)).
		Set("limit", value.NewInt(c.Async)).Set("port", value.NewInt(c.Port)).Set("search", value.Strs(c.Paths.Search)).
		Set("environment", value.Strs(c.Environment)).Set("collections", value.Strs(c.Collections)).
		Set("tags", value.Strs(c.Tags)).Set("native", value.Strs(c.Native))
	for key, word := range map[string]string{
		"plugin": c.Plugin, "written": c.Written, "title": c.Title, "register": c.Register, "delegate": c.Delegate, "role_name": c.RoleName, "role_path": c.RolePath,
		"basedir": c.Paths.Base, "connection": c.Connection, "address": c.Address, "user": c.User,
		"become_user": c.Become.User, "become_method": c.Become.Method.String(), "become_password": c.Become.Password, "become_exe": c.Become.Exe, "become_flags": c.Become.Flags,
	} {
		args.Set(key, value.Str(word))
	}
	var kept **worker
	if c.Loop != nil {
		kept = &c.Loop.worker
	}
	args.Set("alone", value.Bool(c.Host == nil)).Set("keep", value.Bool(kept != nil))
	var lost error
	result, err := b.call(ctx, request{
		op: "actions.run", what: "The action plugin '" + c.Plugin + "'", args: value.NewMap(1).Set("call", args),
		held: b.ifSimulated(c.Plugin), quiet: c.NoLog || c.Secret, patient: c.Host == nil, kept: kept, forTask: kept != nil,
		answer: func(ctx context.Context, ask string, args *value.Map) (answer value.Value, err error) {
			if answer, err = c.answer(ctx, ask, args); err != nil {
				lost = err
			}
			return answer, err
		},
	})
	if failure, ok := errors.AsType[*Failure](err); ok && lost != nil && failure.Message == value.AsProblem(lost).Message() {
		return ActionResult{}, lost
	} else if err != nil {
		return ActionResult{}, explained(err)
	}
	pair := value.Items(result)
	fields, isMap := pair[0].(*value.Map)
	if !isMap {
		return ActionResult{}, fmt.Errorf("The action plugin '%s' returned a %s, and not a dict.", c.Plugin, pair[0].Type())
	}
	if failed, _ := fields.Get("failed"); failed != nil && value.Truth(failed) && lost == nil && b.Simulated && b.Guard.Holds(c.Plugin) {
		b.Say(Message{Level: Warning, Text: b.Guard.Remedy(c.Plugin)})
	}
	layers, _ := pair[1].(*value.Map)
	layer := func(name string) *value.Map { return value.Field[*value.Map](layers, name) }
	res := ActionResult{Fields: fields, Facts: layer("CACHEABLE_FACT"), Loaded: layer("INCLUDE_VARS"), Variables: layer("EPHEMERAL_FACT")}
	if registered := layer("REGISTER_VARS"); registered != nil {
		res.Variables = res.Variables.Clone().Update(registered)
	}
	return res, nil
}

func (c ActionCall) answer(ctx context.Context, ask string, args *value.Map) (value.Value, error) {
	flag := func(name string) bool { return bool(value.Field[value.Bool](args, name)) }
	given := value.Field[*value.Map](args, "args").Clone()
	switch ask {
	case "module":
		return c.Host.RunModule(ctx, ModuleCall{
			Name: text(args, "name"), Args: given, Environment: value.Field[*value.Map](args, "environment").Clone(),
			Check: flag("check"), Lenient: flag("lenient"), AsJob: flag("job"),
		})
	case "action":
		return c.Host.RunAction(ctx, text(args, "name"), given, flag("check"), flag("diff"))
	case "reset":
		return nil, c.Host.Reconnect()
	case "execute":
		status, stdout, stderr, err := c.Host.Execute(ctx, text(args, "line"), []byte(value.Field[value.Bytes](args, "stdin")), flag("become"))
		return value.NewList(value.NewInt(status), value.Bytes(stdout), value.Bytes(stderr)), err
	}
	return Variables(c.Vars)(ctx, ask, args)
}
