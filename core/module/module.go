// Package module holds the modules that run on a node. Each is written once,
// against system.System, and takes its argument spec from its documentation in
// the doc folder.
//
// A module reads all that it needs in one batch, decides, and only then writes,
// so a task that changes nothing costs one round trip.
package module

import (
	"context"
	"embed"
	"errors"
	"io"
	"slices"
	"sync"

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
	Foreign     *Foreign // nil for one of Shevek's modules
	// Download takes what fetch reads. It must keep a failure for its owner, because
	// the module may not hear of one.
	Download  io.Writer
	Watch     system.Watcher // if set, sees what the call's commands print
	RemoteTmp string         // the folder for files that last as long as the call; "" for the default
	ExactTmp  bool           // a script is run from RemoteTmp, even if that allows no programs
	Python    string         // the node's Python, if the user has named one, for pip
	// Log is for whoever delivers the call to write to the node's system log. It may be nil.
	Log *system.LogEntry
}

// Result is what a module reports.
type Result struct {
	Changed, Failed, Skipped bool

	Data         *value.Map // every other key, in Ansible's order; never nil
	Invocation   *value.Map // the arguments with their defaults; nil if they were refused
	Warnings     []string
	Deprecations []Deprecation
	// Cause explains a failure further than msg does. Ansible shows it in the
	// error line, and keeps it out of the result.
	Cause     string
	Traceback string // of a foreign module
}

// Module is a module that Shevek runs itself.
type Module struct {
	Name string
	run  func(*task, *value.Map) (Result, error)
	spec func() *Spec
}

//go:embed doc/*.yml
var docs embed.FS

var modules = sync.OnceValue(func() []*Module {
	apt, systemd, sysvinit := define("apt", runApt), define("systemd_service", runSystemd), define("sysvinit", runSysvinit)
	services := serviceBackends{systemd: systemd, sysvinit: sysvinit, generic: define("service-generic", runGenericService)}
	machine := machineModules()
	return append(machine,
		define("acl", runACL),
		apt,
		define("archive", runArchive),
		define(JobStatus, runJobStatus),
		define("assemble", runAssemble),
		define("blockinfile", runBlockInFile),
		define("command", runCommand),
		define("copy", runCopy),
		define("expect", runExpect),
		define("fetch", runFetch),
		define("file", runFile),
		define("find", runFind),
		define("get_url", runGetURL),
		define("git", runGit),
		define("ini_file", runIniFile),
		define("known_hosts", runKnownHosts),
		define("lineinfile", runLineInFile),
		define("package", packageBackends{apt, machine}.run),
		define("ping", runPing),
		define("replace", runReplace),
		define("script", runScript),
		define("service", services.run),
		define("setup", runSetup),
		define("shell", runShell),
		define("slurp", runSlurp),
		define("stat", runStat),
		define("subversion", runSubversion),
		define("synchronize", runSynchronize),
		define("tempfile", runTempfile),
		define("unarchive", runUnarchive),
		define("uri", runURI),
		define("wait_for", runWaitFor),
		define("systemd", runSystemd),
		systemd,
		sysvinit,
	)
})

// define makes a module whose arguments are bound to the fields of an A.
func define[A any](name string, run func(*task, A) (Result, error)) *Module {
	m := &Module{Name: name}
	m.run = func(t *task, args *value.Map) (Result, error) { return run(t, bind[A](args)) }
	m.spec = sync.OnceValue(func() *Spec {
		spec, err := ParseSpec(m.Doc())
		if err != nil {
			panic(err) // the text is embedded, and a test parses it
		}
		return spec
	})
	return m
}

// Lookup finds a module by any of its names.
func Lookup(name string) (*Module, bool) {
	short := ShortName(name)
	i := slices.IndexFunc(modules(), func(m *Module) bool { return m.Name == short })
	if i < 0 {
		return nil, false
	}
	return modules()[i], true
}

// Names returns the short names of the modules, in order.
func Names() []string {
	var names []string
	for _, m := range modules() {
		names = append(names, m.Name)
	}
	return names
}

// Doc returns the module's DOCUMENTATION YAML.
func (m *Module) Doc() string {
	text, _ := docs.ReadFile("doc/" + m.Name + ".yml")
	return string(text)
}

// Spec returns the module's parsed documentation.
func (m *Module) Spec() *Spec { return m.spec() }

// Validate is Spec.Validate.
func (m *Module) Validate(args *value.Map) (*value.Map, error) { return m.Spec().Validate(args) }

// Run runs a module on a node. A module's failure is a Failed result; the error
// is only ever system.ErrDisconnected, system.ErrFlood or the context's.
func Run(ctx context.Context, sys system.System, call Call) (Result, error) {
	t := &task{ctx: ctx, unguarded: sys, Call: call}
	defer t.clearUp()
	if call.Watch != nil {
		sys = watched{sys, call.Watch}
	}
	if call.Check {
		sys = system.CheckMode(sys)
	}
	sight := &haltIfBlind{System: sys}
	t.sys = sight
	if call.Foreign != nil {
		res, err := t.runForeign()
		if err != nil {
			res = failedResult(err)
		}
		return res, t.lost
	}
	m, ok := Lookup(call.Name)
	if !ok {
		return failedResult(failf("Shevek has no module %s", call.Name)), nil
	}
	res, err := t.runModule(m, call.Name, call.Args)
	if sight.cause != nil {
		err = sight.cause
	}
	if err != nil {
		res = failedResult(err)
	}
	if res.Data == nil {
		res.Data = &value.Map{}
	}
	if t.lost == nil {
		t.describePath(res.Data)
	}
	if t.lost != nil {
		return Result{}, t.lost
	}
	addLines(res.Data)
	res.Invocation = m.Spec().withoutSecrets(t.invocation)
	res.Warnings = t.warnings
	res.Deprecations = t.deprecations
	t.censorResult(&res)
	return res, nil
}

func (t *task) runModule(m *Module, name string, given *value.Map) (Result, error) {
	args, err := m.Spec().validate(name, given, t.warnf)
	if err != nil {
		return Result{}, err
	}
	if err := t.expandPaths(m.Spec(), args); err != nil {
		return Result{}, err
	}
	t.invocation = args
	return m.run(t, args)
}

func failedResult(err error) Result {
	if f, ok := errors.AsType[*failure](err); ok {
		return Result{Failed: true, Changed: f.changed, Data: f.data.Set("msg", value.Str(f.msg)), Cause: f.cause}
	}
	if p, ok := errors.AsType[*value.Problem](err); ok {
		return Result{Failed: true, Data: fields("msg", p.Summary), Cause: p.Remedy}
	}
	return Result{Failed: true, Data: fields("msg", err.Error())}
}

// addLines gives each output stream its list of lines.
func addLines(data *value.Map) {
	for _, stream := range []string{"stdout", "stderr"} {
		if text := get(data, stream); text != nil {
			data.Set(stream+"_lines", value.Strs(value.SplitLines(value.Text(text))))
		}
	}
}
