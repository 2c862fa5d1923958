// Package module is what a module's author may use: the Call, the Context through which a
// module reaches its node, and the Result. The modules are in the packages below it, by
// family, and package all lists them.
//
// A module reads all that it needs in one batch, decides, and only then writes,
// so a task that changes nothing costs one round trip.
package module

import (
	"context"
	"io"
	"sync"

	"shevek/core/module/argspec"
	"shevek/core/system"
	"shevek/core/value"
)

// Call is one run of a module.
type Call struct {
	Name        string     // as the task wrote it
	Args        *value.Map // templated, plain values; free-form text is _raw_params
	Check, Diff bool
	Verbosity   int
	Upload      *Upload
	External    *External // nil for one of Shevek's modules
	// Download takes what fetch reads. It must keep a failure for its owner, because
	// the module may not hear of one.
	Download  io.Writer
	Watch     system.Watcher // if set, sees what the call's commands print
	RemoteTmp string         // the folder for files that last as long as the call; "" for the default
	ExactTmp  bool           // a script is run from RemoteTmp, even if that allows no programs
	Python    string         // the node's Python, if the user has named one, for pip
	OpenFiles int            // the limit for the programs that it starts; 0 leaves that alone
	// DirUnreadable is set by whoever delivers the call, if its user cannot read the folder that it starts in.
	DirUnreadable bool
	// Log is for whoever delivers the call to write to the node's system log. It may be nil.
	Log *system.LogEntry
	// Observe asks whoever delivers the call for Result.Observed.
	Observe Observation
}

// Observation says how much is kept of what a call asks of its node.
type Observation uint8

// The choices.
const (
	ObserveNothing Observation = iota
	ObservePublic              // a file that not everybody may read is kept as a sum
	ObserveAll
)

// Run runs a module on a node. A module's failure is a Failed result; the error
// is only ever system.ErrDisconnected, system.ErrFlood or the context's.
func (modules *Table) Run(ctx context.Context, sys system.System, call Call) (Result, error) {
	t := NewContext(ctx, modules, sys, call)
	defer t.cleanUp()
	if call.Watch != nil {
		sys = watched{sys, call.Watch}
	}
	if call.Check {
		sys = system.CheckMode(sys)
	}
	sight := &haltIfBlind{System: sys}
	t.Sys = sight
	if call.External != nil {
		res, err := t.runExternal()
		if err != nil {
			res = FailedResult(err)
		}
		return res, t.Fatal
	}
	m, ok := modules.Lookup(call.Name)
	if !ok {
		return FailedResult(Failf("Shevek has no module %s", call.Name)), nil
	}
	res, err := t.RunModule(m.Definition, call.Name, call.Args)
	if sight.cause != nil {
		err = sight.cause
	}
	if err != nil {
		res = FailedResult(err)
	}
	if res.Data == nil {
		res.Data = &value.Map{}
	}
	if t.Fatal == nil {
		t.DescribePath(res.Data)
	}
	if t.Fatal != nil {
		return Result{}, t.Fatal
	}
	AddLines(res.Data)
	res.Invocation = m.Spec().WithoutSecrets(t.Invocation)
	res.Warnings = t.Warnings
	res.Deprecations = t.Deprecations
	t.censorResult(&res)
	return res, nil
}

// RunModule validates arguments and runs a module with them, within this call. name is
// what a refusal calls it.
func (t *Context) RunModule(m Definition, name string, given *value.Map) (Result, error) {
	args, err := m.Spec().ValidateAs(name, given, t.Warnf)
	if err != nil {
		return Result{}, err
	}
	if err := t.ExpandPaths(m.Spec(), args); err != nil {
		return Result{}, err
	}
	t.Invocation = args
	return m.run(t, args)
}

// Definition is a module's code and its documentation.
type Definition struct {
	doc  string
	spec func() *argspec.Spec
	run  func(*Context, *value.Map) (Result, error)
}

// Define makes a module from its DOCUMENTATION YAML and a function, whose arguments are
// bound to the fields of an A.
func Define[A any](doc string, run func(*Context, A) (Result, error)) Definition {
	return Definition{
		doc: doc,
		run: func(t *Context, args *value.Map) (Result, error) { return run(t, argspec.Bind[A](args)) },
		spec: sync.OnceValue(func() *argspec.Spec {
			spec, err := argspec.Parse(doc)
			if err != nil {
				panic(err) // the text is embedded, and a test parses it
			}
			return spec
		}),
	}
}

// Doc returns the module's DOCUMENTATION YAML.
func (d Definition) Doc() string { return d.doc }

// Spec returns the module's parsed documentation.
func (d Definition) Spec() *argspec.Spec { return d.spec() }

// Validate is Spec.Validate.
func (d Definition) Validate(args *value.Map) (*value.Map, error) { return d.Spec().Validate(args) }
