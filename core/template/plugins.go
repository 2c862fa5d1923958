package template

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/confine"
	"shevek/core/python/re"
	"shevek/core/secret"
	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/lookup"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// The methods of evaluation and lookupEnv are what filters and lookups may ask of the engine.

func (e *evaluation) Plugins() *filter.Registry { return &e.engine.plugins }

func (e *evaluation) Regexes() *re.Cache { return &e.engine.regexes }

func (e *evaluation) Searcher() *py.Searcher { return &e.searcher }

func (e *evaluation) Environ() []string { return e.engine.options.Environ }

func (e *evaluation) Secrets() *secret.Set { return e.engine.options.Secrets }

func (e *evaluation) AddSecret(v value.Value) {
	e.secret = true
	value.AddSecrets(e.Secrets(), v)
}

func (e *evaluation) Vaulted(v *value.Encrypted) value.Value {
	plain, err := v.Open()
	if err != nil {
		m := py.FailureOf(err)
		m.Source = &unit{origin: v.Pos}
		m.Envelope = v.Envelope
		return m
	}
	e.secret = true
	return plain
}

func (e *evaluation) Warn(format string, args ...any) {
	if warn := e.engine.options.Warn; warn != nil && !e.foresees() {
		warn(&value.Problem{Summary: py.Failure(format, args...).Message(e.secret), Pos: e.here()})
	}
}

func (e *evaluation) Deprecate(format string, args ...any) {
	e.deprecate(e.here(), py.Failure(format, args...).Message(e.secret))
}

type lookupEnv struct {
	*evaluation
	scope *Scope
}

func (e lookupEnv) Context() context.Context { return e.ctx }

func (e *evaluation) Guard() *confine.Guard {
	guard := e.engine.options.Guard
	if task, watched := e.ctx.Value(taskKey{}).(Task); guard == nil || guard.Why == "" || watched && task.IsReal() {
		return nil
	}
	return guard
}

func (e lookupEnv) Paths() Paths { return e.paths }

func (e lookupEnv) Shared() *lookup.Shared { return &e.engine.lookups }

func (e lookupEnv) BorrowTerminal() (stderr io.Writer, giveBack func()) {
	terminal := e.engine.options.Terminal
	if terminal == nil {
		return nil, func() {}
	}
	terminal.Suspend()
	if e.hidesOutput() {
		return nil, terminal.Resume
	}
	return relay{terminal}, terminal.Resume
}

type relay struct{ Terminal }

func (r relay) Write(p []byte) (int, error) {
	r.Relay(string(p))
	return len(p), nil
}

// hidesOutput reports whether the evaluation is for a task with no_log.
func (e *evaluation) hidesOutput() bool {
	task, watched := e.ctx.Value(taskKey{}).(Task)
	return watched && task.HidesOutput()
}

func (e lookupEnv) Variable(name string) value.Value { return e.scope.variable(name) }

func (e lookupEnv) VariableNames() []string { return e.scope.vars.Names() }

func (e *evaluation) Read(path string) *value.Source {
	src := py.Must(e.content(path))
	e.Reread(src)
	return src
}

func (e *evaluation) Reread(src *value.Source) {
	if src.Secret {
		e.secret = true
		e.vaultsRead++
	}
}

// content stops waiting for a file, such as a pipe or one on a dead mount, when the task is stopped.
func (e *evaluation) content(path string) (*value.Source, error) {
	reader := value.Reader{Keys: e.engine.options.Keys, Secrets: e.Secrets()}
	var src *value.Source
	done := make(chan error, 1)
	go func() {
		var err error
		src, err = reader.Content(path)
		done <- err
	}()
	select {
	case err := <-done:
		return src, err
	case <-e.ctx.Done():
		return nil, e.ctx.Err()
	}
}

// look runs a lookup. What it takes from a vaulted file, such as one field, is secret.
func (e *evaluation) look(plugin lookup.Plugin, call lookup.Call) []value.Value {
	if guard := e.engine.options.Guard; guard != nil && guard.RunsNothing {
		py.Fail("%s runs no lookup", guard.Why)
	}
	before := e.vaultsRead
	var found []value.Value
	if e.witness != nil && plugin.LooksOutside() {
		found = e.lookOutside(plugin, call)
	} else {
		found = plugin.Run(call)
	}
	if e.vaultsRead > before {
		e.AddSecret(value.NewList(found...))
	}
	e.vaultsRead = before
	return found
}

func (e lookupEnv) Render(name string, src *value.Source, config syntax.Config, extra *value.Map) value.Value {
	vars := &fileVars{Vars: e.scope.vars, extra: extra, engine: e.engine, now: e.now, path: name, fullPath: src.Name}
	search := append(templateDirs(e.paths.Search), filepath.Dir(src.Name))
	return e.scope.renderFile(src, vars, search, config)
}

func (e lookupEnv) Setting(name string) (v value.Value, origin string, ok bool) {
	if e.engine.options.Setting == nil {
		py.Fail("settings are not available here")
	}
	return e.engine.options.Setting(name)
}

func (e lookupEnv) MatchHosts(pattern string) []string {
	if e.engine.options.MatchHosts == nil {
		py.Fail("the inventory is not available here")
	}
	return e.engine.options.MatchHosts(pattern)
}

// lookupFunction is lookup, or with wantList query.
type lookupFunction struct {
	scope    *Scope
	wantList bool
}

func (*lookupFunction) Type() string { return "function" }

func (l *lookupFunction) Call(a py.Args) (result value.Value) {
	defer py.Capture(&result)
	if len(a.Positional) == 0 {
		py.Fail("lookup() needs the name of a lookup plugin")
	}
	plugin := l.scope.findLookup(py.AsString(a.Positional[0]))
	wantList := py.Flag(a.Take("wantlist"), false) || l.wantList
	onError := py.StringOr(a.Take("errors"), "strict")
	a.Take("allow_unsafe") // it has had no effect since 2.19
	a.Positional = py.Map(a.Positional[1:], func(term value.Value) value.Value {
		term, _ = l.scope.embeddedTerms(term)
		return term
	})
	if m := a.Marker(); m != nil && !plugin.InPython && !strings.HasSuffix(plugin.Name, "env") { // env takes an undefined default
		return m
	}
	var found []value.Value
	run := l.scope.run
	run.Volatile()
	if m := py.Try(func() { found = run.look(plugin, lookup.Call{Args: a, Env: lookupEnv{run, l.scope}}) }); m != nil {
		if onError == "warn" {
			run.Warn("An error occurred while running the lookup plugin '%s': %s", plugin.Name, m.Message(run.secret))
		} else if onError != "ignore" {
			panic(m)
		}
		if !wantList {
			return py.None()
		}
	}
	switch {
	case wantList || len(found) == 0:
	case len(found) == 1:
		return found[0]
	case !slices.ContainsFunc(found, func(v value.Value) bool { return !py.IsString(v) }):
		return py.Str(strings.Join(py.Map(found, py.Text), ","))
	}
	return py.List(found)
}

// embeddedTerms evaluates the templates in the string literals of a lookup's term.
func (s *Scope) embeddedTerms(term value.Value) (value.Value, bool) {
	switch v := term.(type) {
	case value.String:
		if v.Is(py.Embedded) {
			return s.embedded(v), true
		}
	case *lazyList:
		if v.scope == nil {
			return s.embeddedItems(v.Open()), true
		}
	case *lazyMap:
		if v.scope == nil {
			return s.embeddedItems(v.Open()), true
		}
	case *value.List, *value.Map:
		return s.embeddedItems(v), true
	}
	return term, false
}

func (s *Scope) embeddedItems(container value.Value) value.Value {
	s.run.descend()
	container, _ = py.Rewrite(container, s.embeddedTerms)
	s.run.depth--
	return container
}

// Loop returns the items of with_NAME, given its terms as they were written.
func (s *Scope) Loop(name string, terms value.Value) (items []value.Value, err error) {
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	pos := value.PosOf(terms)
	s.run.unit = &unit{origin: pos}
	plugin := s.findLookup(name)
	if !onlyRearranges(name) {
		s.run.Volatile()
	}
	call := lookup.Call{Env: lookupEnv{s.run, s}, Loop: true}
	if evaluated := s.evaluate(terms); py.IsList(evaluated) {
		call.Positional = py.Elements(evaluated)
	} else {
		call.Positional = []value.Value{evaluated}
	}
	found, _ := s.resolve(s.finish(py.List(s.run.look(plugin, call)), pos)) // a key with a template in it may have become an item
	return found.(*value.List).Items, nil
}

// PluginNames returns the full names of the plugins of a type: filter, test or lookup.
func PluginNames(kind string) []string {
	if kind != "lookup" {
		return new(filter.Registry).Names(filter.Kind(kind))
	}
	names := lookup.Names()
	for i, name := range names {
		names[i] = lookup.FullName(name)
	}
	return names
}
