// Package action is the controller's half of a task: it carries out debug, assert
// and set_fact, renders templates, and passes module calls to the node.
package action

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"strings"
	"sync"
	"time"

	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/argspec"
	"shevek/core/module/async"
	"shevek/core/template"
	"shevek/core/value"
)

// Node is the host that a task runs on. An error is one of delivery's.
type Node interface {
	Module(ctx context.Context, call module.Call) (module.Result, error)
	Raw(ctx context.Context, line, executable string) (delivery.RawOutput, error)
	// JobDir returns the folder of its async jobs.
	JobDir() (string, error)
	// Environment returns the task's environment keyword, as KEY=value.
	Environment() ([]string, error)
	// Reset closes the connection, so that the next call logs in afresh.
	Reset() error
	// IsLocal reports whether the host is the controller itself.
	IsLocal() (bool, error)
	// IsSimulated reports whether only OnController may change the controller.
	IsSimulated() bool
	// MayChangeController says why the task may not, if its host is one of a served fleet.
	MayChangeController() error
	// Ends returns how the task's own host is reached, and its delegate if it has one.
	Ends() (host delivery.Target, delegate *delivery.Target, err error)
	// OnController is Module for a call that runs here, as the user who runs the play.
	OnController(ctx context.Context, call module.Call) (module.Result, error)
}

// Call is one run of an action for one host.
type Call struct {
	Written     string     // the action's name as the task has it
	Args        *value.Map // evaluated, but for the action's Unevaluated options; the action may change it
	Check, Diff bool
	Verbosity   int
	BeforeTurn  bool // it is only being looked ahead to, and will be run again

	Title     string // the task's name as it is shown
	RolePath  string // "" outside a role
	MergeMaps bool   // hash_behaviour is merge

	Node Node
	Vars template.Vars // those of Scope, as they were written
	// Data returns what a YAML or JSON file holds. Hosts share it, so it may not be changed.
	Data   func(path string, at *value.Pos) (value.Value, error)
	Pause  func(context.Context, Pause) (line string, took time.Duration, err error)
	Scope  *template.Scope
	Paths  template.Paths
	Reader value.Reader
	Warn   func(*value.Problem)
}

// Action is what a task can name.
type Action struct {
	Name         string
	FreeForm     bool // it takes loose text beside its options
	TakesName    bool // it takes one loose word, the name of a file
	OnController bool // it never reaches its host
	// Unevaluated names an option that the action evaluates itself.
	Unevaluated string
	// Expression names an option that is Jinja without braces.
	Expression string

	OncePerBatch     bool // it runs on one host for the whole batch
	OneAtATime       bool // its hosts take turns, in the play's order
	RecordedWhole    bool // its calls depend on the clock or on the controller's files, so a recording has only its result
	MayNotLogIn      bool // it may stop short in check mode, or connect in a way of its own
	GathersFacts     bool // a play's environment may use them, and its result is not shown
	TakesShell       bool // its option executable defaults to ansible_shell_executable
	RunsLine         bool // it runs a command line, whose output an ad-hoc run shows as it is
	ShowsMessage     bool // of its result only the message is shown
	DefinesVariables bool // each of its arguments is one
	Streams          Stream

	// Backends are the modules that it hands its work to, whose module_defaults it takes.
	// BackendFact names the fact that chooses among several.
	Backends    []string
	BackendFact string

	external bool
	run      func(context.Context, *Call) (Result, error)
}

// Stream says which output of an action --stream shows.
type Stream int

// The sources of that output.
const (
	NoOutput Stream = iota
	ModuleOutput
	RawOutput
)

// GatherFacts is the name of the action that opens a play.
const GatherFacts = "gather_facts"

// TraitsOf returns the action with a short name, or for any other name one with no trait.
func TraitsOf(name string) Action {
	a, _ := Lookup(name)
	return a
}

// Run carries out the action. An error fails the task as a Result can, but comes
// from what surrounds the action: a template, or the connection.
func (a Action) Run(ctx context.Context, c *Call) (Result, error) {
	if c.Args.Has(value.RawParams) && !a.FreeForm && !a.TakesName {
		return Result{}, value.Problemf(nil, "Action '%s' does not support raw params.", a.FullName())
	}
	if !a.external && all.Modules().ShortName(c.Written) != a.Name { // a collection has redirected it
		c.Written = a.FullName()
	}
	return a.run(ctx, c)
}

// Preceded returns the action with something before it, which may give the result in its place.
func (a Action) Preceded(first func(*Call) (_ Result, answered bool)) Action {
	then := a.run
	a.run = func(ctx context.Context, c *Call) (Result, error) {
		if res, answered := first(c); answered {
			return res, nil
		}
		return then(ctx, c)
	}
	return a
}

// FullName is the action's name as messages give it.
func (a Action) FullName() string {
	if a.external {
		return a.Name
	}
	return all.Modules().Collection(a.Name) + "." + a.Name
}

// ownActions has a row for each action with no module, and for the controller half of each module
// whose entry says HasAction.
func ownActions() []Action {
	return []Action{
		{Name: "add_host", OnController: true, run: runAddHost, OncePerBatch: true, DefinesVariables: true},
		{Name: "assemble", run: runAssemble},
		{Name: "assert", OnController: true, run: validated("assert", runAssert), Unevaluated: "that", Expression: "that"},
		{Name: async.StatusModule, run: runJobStatus},
		{Name: "copy", run: runCopy},
		{Name: "debug", OnController: true, run: validated("debug", runDebug), ShowsMessage: true, Expression: "var"},
		{Name: "fail", OnController: true, run: validated("fail", runFail)},
		{Name: "gather_facts", run: runGatherFacts, GathersFacts: true, Backends: []string{"setup"}},
		{Name: "group_by", OnController: true, run: runGroupBy, OneAtATime: true},
		{Name: "include_vars", OnController: true, run: runIncludeVars, TakesName: true},
		{Name: "pause", OnController: true, run: validatedWithContext("pause", runPause), OncePerBatch: true},
		{Name: "fetch", run: runFetch, RecordedWhole: true, MayNotLogIn: true},
		{Name: "raw", run: runRaw, FreeForm: true, Streams: RawOutput, MayNotLogIn: true, RunsLine: true},
		{Name: "reboot", run: validatedWithContext("reboot", runReboot), RecordedWhole: true, MayNotLogIn: true},
		{Name: "script", run: runScript, FreeForm: true, Streams: RawOutput, MayNotLogIn: true},
		{Name: "set_fact", OnController: true, run: runSetFact, DefinesVariables: true},
		{Name: "set_stats", OnController: true, run: validated("set_stats", runSetStats)},
		{Name: "synchronize", run: runSynchronize, MayNotLogIn: true},
		{Name: "template", run: runTemplate},
		{Name: "unarchive", run: runUnarchive, MayNotLogIn: true},
		{Name: "uri", run: runURI, MayNotLogIn: true},
		{Name: "validate_argument_spec", OnController: true, run: runValidateArguments},
		{Name: "wait_for_connection", run: validatedWithContext("wait_for_connection", runWaitForConnection), RecordedWhole: true, MayNotLogIn: true},
	}
}

var table = sync.OnceValue(func() []Action {
	actions := ownActions()
	for _, name := range all.Modules().Names() {
		if m, _ := all.Modules().Lookup(name); !m.HasAction {
			actions = append(actions, forModule(m))
		}
	}
	return actions
})

// forModule returns the action of a module that has no controller half.
func forModule(m *module.Module) Action {
	a := Action{
		Name: m.Name, run: asModule(""), GathersFacts: m.GathersFacts, TakesShell: m.UsesShell,
		Backends: all.Modules().Backends(m.Name), BackendFact: m.BackendFact,
	}
	if m.IsCommand {
		a.run = asModule("ansible.legacy." + m.Name)
		a.FreeForm = true
		a.RunsLine = true
		a.Streams = ModuleOutput
	}
	return a
}

// Lookup finds an action by its short name.
func Lookup(name string) (Action, bool) {
	actions := table()
	for i := range actions {
		if actions[i].Name == name {
			return actions[i], true
		}
	}
	return Action{}, false
}

// Catalog tells the playbook loader which actions exist.
type Catalog struct{}

// Known reports whether an action exists, and whether it takes free-form text.
func (Catalog) Known(name string) (known, freeForm bool) {
	a, ok := Lookup(name)
	return ok, a.FreeForm
}

// Resolve is module.Table.Resolve. Known says whether the action exists.
func (Catalog) Resolve(written string, collections []string) (name string, ok bool) {
	return all.Modules().Resolve(written, collections)
}

// Collection returns the collection that an action belongs to.
func (Catalog) Collection(name string) string { return all.Modules().Collection(name) }

// Names returns the name of every action.
func (Catalog) Names() []string {
	var names []string
	for _, a := range table() {
		names = append(names, a.Name)
	}
	return names
}

// asModule is the action that only calls a module: the named one, or else the one
// that the task names.
func asModule(name string) func(context.Context, *Call) (Result, error) {
	return func(ctx context.Context, c *Call) (Result, error) { return c.module(ctx, cmp.Or(name, c.Written), nil) }
}

// runGatherFacts has one module to run, so whether several would run in parallel is moot.
func runGatherFacts(ctx context.Context, c *Call) (Result, error) {
	c.Args.Delete("parallel")
	return c.module(ctx, "ansible.legacy.setup", nil)
}

// moduleCall returns the call of a module with the action's arguments.
func (c *Call) moduleCall(name string, upload *module.Upload) module.Call {
	return module.Call{Name: name, Args: c.Args, Check: c.Check, Diff: c.Diff, Verbosity: c.Verbosity, Upload: upload}
}

func (c *Call) module(ctx context.Context, name string, upload *module.Upload) (Result, error) {
	res, err := c.Node.Module(ctx, c.moduleCall(name, upload))
	if err != nil {
		return Result{}, err
	}
	return FromModule(res), nil
}

//go:embed doc/*.yml
var docs embed.FS

// specOf returns the argument spec of an action that has no module, parsed once.
func specOf(name string) func() (*argspec.Spec, error) {
	return sync.OnceValues(func() (*argspec.Spec, error) {
		doc, err := docs.ReadFile("doc/" + name + ".yml")
		if err != nil {
			return nil, fmt.Errorf("no argument spec for %s: %w", name, err)
		}
		return argspec.Parse(string(doc))
	})
}

// validated checks the arguments against the action's spec before it runs.
func validated(name string, run func(*Call, options) (Result, error)) func(context.Context, *Call) (Result, error) {
	return validatedWithContext(name, func(_ context.Context, c *Call, o options) (Result, error) { return run(c, o) })
}

func validatedWithContext(name string, run func(context.Context, *Call, options) (Result, error)) func(context.Context, *Call) (Result, error) {
	spec := specOf(name)
	return func(ctx context.Context, c *Call) (Result, error) {
		s, err := spec()
		if err != nil {
			return Result{}, err
		}
		args, err := s.Validate(c.Args)
		if err != nil {
			return Refusal(value.AsProblem(err)), nil
		}
		return run(ctx, c, options{args})
	}
}

// options reads validated arguments.
type options struct{ *value.Map }

// given returns an option's value, or nil.
func (o options) given(name string) value.Value {
	if v, _ := o.Get(name); !value.IsNull(v) {
		return v
	}
	return nil
}

func (o options) text(name string) string {
	if v := o.given(name); v != nil {
		return value.Text(v)
	}
	return ""
}

func (o options) flag(name string) bool {
	set, _ := value.ParseBool(o.given(name))
	return set
}

// words returns an option that is a list, or words in a string.
func (o options) words(name string) []string {
	if list, ok := o.given(name).(*value.List); ok {
		return value.Texts(list)
	}
	return strings.Fields(o.text(name))
}

// seconds returns an option that is a whole number of them. One below 0 counts as 0.
func (o options) seconds(name string) time.Duration {
	n, _ := o.given(name).(value.Int)
	return max(time.Duration(n.Float())*time.Second, 0)
}
