// Package template evaluates Jinja as ansible-core 2.19 does.
//
// Text is read by internal/syntax. Its expressions are compiled to closures, and
// its statements are lowered to a pongo2 document, which nests and walks them.
// internal/py holds Python's behaviour, internal/filter the filters and tests, and
// internal/lookup the lookups.
//
// Only strings marked value.Trusted are ever evaluated. Every error is a
// *value.Problem.
package template

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"shevek/core/confine"
	"shevek/core/python/re"
	"shevek/core/secret"
	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/lookup"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// Causes of errors, for errors.Is.
var (
	ErrUndefined = errors.New("undefined variable")
	ErrOmitted   = errors.New("omitted value")
)

// Vars gives raw, untemplated variables. It must be safe for concurrent use. Its
// values are never changed.
type Vars interface {
	Lookup(name string) (value.Value, bool)
	Names() []string
}

// Passwords are those that the password lookup has made and not yet written.
type Passwords = lookup.Passwords

// MapVars is a mapping as Vars. The zero value has no variables.
type MapVars struct{ *value.Map }

// Lookup implements Vars.
func (v MapVars) Lookup(name string) (value.Value, bool) { return v.Get(name) }

// Options are the settings of a run. Any of them may be left out.
type Options struct {
	Keys                    value.Decrypter // opens vaulted files that lookups read
	Secrets                 *secret.Set     // is given those that templates meet
	Environ                 []string        // for the env lookup, expandvars and commands
	AllowBrokenConditionals bool
	Extensions              Extensions
	Managed                 string // the ansible_managed setting
	Warn                    func(*value.Problem)
	Deprecated              func(*value.Problem)
	Terminal                Terminal // lent to the commands of lookups, which may ask questions

	// Guard is set if nothing may be changed. It holds back the commands of lookups, and
	// the password lookup writes no file until KeepPasswords.
	Guard *confine.Guard
	// Passwords holds those meanwhile. Runs that share it get the same ones.
	Passwords *Passwords

	PythonPlugins PythonPlugins

	// Setting answers the config lookup. For a plugin's option, name is TYPE/PLUGIN/OPTION.
	Setting func(name string) (v value.Value, origin string, ok bool)
	// MatchHosts answers the inventory_hostnames lookup.
	MatchHosts func(pattern string) []string
}

// Terminal is left alone by its owner from Suspend until Resume.
type Terminal interface {
	Suspend()
	Resume()
	// Relay shows what a command has printed to standard error.
	Relay(text string)
}

// Paths says where a task's files are searched for.
type Paths = lookup.Paths

// Engine compiles templates, each once. It is safe for concurrent use.
type Engine struct {
	options Options
	plugins filter.Registry
	natives filter.Registry // without those in Python, for Mentions
	regexes re.Cache
	lookups lookup.Shared
	members memberships

	mu       sync.RWMutex
	programs map[programKey]*program
}

// programKey is all that compilation depends on.
type programKey struct {
	text string
	kind textKind
	file syntax.Config // of a file only
}

type textKind uint8

const (
	inlineText textKind = iota // a template written in a variable or task
	expressionText
	fileText
	includedText // a file whose header is not read
)

// New returns the engine of one run.
func New(o Options) *Engine {
	if o.Secrets == nil {
		o.Secrets = &secret.Set{}
	}
	e := &Engine{options: o, programs: map[programKey]*program{}}
	e.lookups.Passwords = cmp.Or(o.Passwords, &Passwords{})
	if o.PythonPlugins != nil {
		e.plugins.HasPython = o.PythonPlugins.Has
	}
	return e
}

// KeepPasswords writes the files that Guard has kept the password lookup from writing.
// It is for when a task has changed a host after all, perhaps with one of them.
func (e *Engine) KeepPasswords() error { return e.lookups.Passwords.Keep() }

// Scope returns an evaluator over vars, for one goroutine. It is cheap to make.
func (e *Engine) Scope(ctx context.Context, vars Vars, paths Paths) *Scope {
	s := &struct {
		Scope
		evaluation
	}{evaluation: evaluation{engine: e, ctx: ctx, paths: paths}}
	s.witness, _ = ctx.Value(witnessKey{}).(Witness)
	s.Scope = Scope{run: &s.evaluation, vars: vars}
	return &s.Scope
}

// Until returns an evaluator like s that also stops when ctx ends, as it must sooner or later.
func (s *Scope) Until(ctx context.Context) *Scope {
	both, stop := context.WithCancel(s.run.ctx)
	context.AfterFunc(ctx, stop)
	return s.run.engine.Scope(both, s.vars, s.run.paths)
}

func (e *Engine) program(key programKey) *program {
	e.mu.RLock()
	p := e.programs[key]
	e.mu.RUnlock()
	if p == nil {
		p = compile(key, &e.plugins, e.options.Extensions)
		e.mu.Lock()
		e.programs[key] = p
		e.mu.Unlock()
	}
	return p
}

// IsTemplate reports whether text, if it were trusted, would be evaluated.
func IsTemplate(text string) bool {
	for rest := text; ; {
		i := strings.IndexByte(rest, '{')
		if i < 0 || i+1 == len(rest) {
			return strings.HasPrefix(text, "#jinja2:")
		}
		rest = rest[i+1:]
		if rest[0] == '{' || rest[0] == '%' || rest[0] == '#' {
			return true
		}
	}
}

// Form is the way that a text is read.
type Form uint8

// The forms of text.
const (
	Inline     = Form(inlineText)     // a template written in a variable or task
	Expression = Form(expressionText) // a conditional
	File       = Form(fileText)       // a template file, with the default delimiters
)

// Check compiles text without evaluating it, and returns what stops it from running.
func (e *Engine) Check(text string, form Form) error {
	p := e.program(programKey{text: text, kind: textKind(form)})
	if p.fault == nil {
		return nil
	}
	return e.Scope(context.Background(), nil, Paths{}).problem(p.fault)
}

// CommandsRun counts the commands that lookups have run so far.
func (e *Engine) CommandsRun() int64 { return e.lookups.Commands.Load() }
