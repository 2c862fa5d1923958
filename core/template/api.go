// Package template evaluates Jinja as ansible-core 2.19 does.
package template

import (
	"context"
	"errors"
	"strings"

	"shevek/core/value"
)

// Vars gives raw, untemplated variables. It must be safe for concurrent use.
type Vars interface {
	Lookup(name string) (value.Value, bool)
	Names() []string
}

// Hosts gives the variables of every host.
type Hosts interface {
	Names() []string
	Vars(host string) (Vars, bool)
}

type hostVars struct{ hosts Hosts }

func (*hostVars) Type() string { return "HostVars" }

// HostVars returns the value of hostvars.
func HostVars(h Hosts) value.Value { return &hostVars{h} }

// Options are the settings of a run.
type Options struct {
	Keys                    value.Decrypter
	Environ                 []string
	AllowBrokenConditionals bool
	Managed                 string
	Warn                    func(*value.Problem)
	Setting                 func(name string) (v value.Value, origin string, ok bool)
}

// Engine compiles templates.
type Engine struct{ options Options }

// New returns the engine of one run.
func New(o Options) *Engine { return &Engine{o} }

// Paths says where files are searched for.
type Paths struct {
	Search []string
	Base   string
}

// FileOptions are the template module's settings.
type FileOptions struct {
	Dest                                                                       string
	TrimBlocks, LstripBlocks                                                   bool
	Newline                                                                    string
	BlockStart, BlockEnd, VariableStart, VariableEnd, CommentStart, CommentEnd string
}

// Scope evaluates templates for one host.
type Scope struct{}

// Sentinel causes, for errors.Is.
var (
	ErrUndefined = errors.New("undefined variable")
	ErrOmitted   = errors.New("omitted value")
)

// Scope returns an evaluator over vars.
func (e *Engine) Scope(ctx context.Context, vars Vars, paths Paths) *Scope { return &Scope{} }

// Resolve templates v.
func (s *Scope) Resolve(v value.Value) (value.Value, error) { return nil, errors.ErrUnsupported }

// Expression evaluates a bare expression.
func (s *Scope) Expression(src value.String) (value.Value, error) { return nil, errors.ErrUnsupported }

// Condition evaluates a conditional.
func (s *Scope) Condition(v value.Value) (bool, error) { return false, errors.ErrUnsupported }

// RenderFile renders a template file.
func (s *Scope) RenderFile(src *value.Source, o FileOptions) (string, error) {
	return "", errors.ErrUnsupported
}

// Loop gives the items of with_<lookup>.
func (s *Scope) Loop(lookup string, terms value.Value) ([]value.Value, error) {
	return nil, errors.ErrUnsupported
}

// Find searches for a file.
func (p Paths) Find(subdir, name string) (path string, tried []string) { return "", nil }

// IsTemplate reports whether text holds Jinja delimiters.
func IsTemplate(text string) bool { return strings.Contains(text, "{{") }
