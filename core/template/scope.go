package template

import (
	"context"
	"strings"

	"shevek/core/secret"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// maxDepth bounds the nesting of variables, macros, includes and recursive loops.
const maxDepth = 250

// Scope evaluates templates over one set of variables.
type Scope struct {
	run       *evaluation
	vars      Vars
	otherHost bool // it was reached through hostvars
	// scalars holds the results of variables' templates for the length of one call,
	// or long chains of variables would be evaluated over and over.
	scalars map[string]value.Value
}

// Vars returns the scope's variables.
func (s *Scope) Vars() Vars { return s.vars }

// evaluation is the state of one call of a Scope, which the scopes of other hosts
// and of template files share.
type evaluation struct {
	engine  *Engine
	ctx     context.Context
	paths   Paths
	witness Witness // nil unless the run is recorded or replayed
	vars    Vars    // of the template that is running

	unit       *unit // with offset, the place that a failure is blamed on
	offset     int
	indexer    py.Indexer
	searcher   py.Searcher
	appender   py.Appender
	depth      int
	steps      int
	preview    *preview // nil unless failures are shown in place
	volatile   int      // counts the calls whose result may differ next time
	private    bool     // a running template may change containers, so none is shared
	secret     bool     // text from a vault was read
	vaultsRead int      // how many vaulted files were, outside lookups
}

// enter starts a public call. The result of recover must be passed to leave.
func (s *Scope) enter() {
	*s.run = evaluation{engine: s.run.engine, ctx: s.run.ctx, paths: s.run.paths, witness: s.run.witness}
	clear(s.scalars)
}

func (s *Scope) leave(recovered any, err *error) {
	if m := py.Recovered(recovered); m != nil {
		*err = s.problem(m)
	}
}

// Resolve evaluates every trusted template in v, to any depth, opens vault values
// and drops omitted items. The result has only the types of package value, and
// shares with v what needed no change. An omitted v gives ErrOmitted.
func (s *Scope) Resolve(v value.Value) (result value.Value, err error) {
	switch v := v.(type) {
	case nil, value.Null, value.Bool, value.Int, value.Float:
		return v, nil
	}
	if text, ok := v.(value.String); ok && !needsTemplating(text) {
		return v, nil
	}
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	result, _ = s.resolve(v)
	if result == nil {
		return nil, omitted(value.PosOf(v))
	}
	return result, nil
}

// Conditions is Resolve for a template that may give a list of conditions. Those of a variable's list
// are left as they were written, for Condition.
func (s *Scope) Conditions(text value.String) (result value.Value, err error) {
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	evaluated := s.evaluate(text)
	if list, ok := evaluated.(*lazyList); ok && list.scope == s {
		return list.raw, nil
	}
	return py.Or(s.finish(evaluated, text.Pos), py.None()), nil
}

func needsTemplating(s value.String) bool { return s.Is(value.Trusted) && IsTemplate(s.Text) }

// resolve returns nil for an omitted value.
func (s *Scope) resolve(v value.Value) (result value.Value, changed bool) {
	switch raw := v.(type) {
	case value.String:
		if !needsTemplating(raw) {
			return v, false
		}
	case *value.List, *value.Map:
		return py.Rewrite(v, s.resolve)
	case *value.Encrypted, *hostVars:
	default:
		return v, false
	}
	// A secret in one item does not make the next secret, unless a kept result may carry it.
	s.run.secret = s.run.secret && len(s.scalars) > 0
	if text, ok := v.(value.String); ok {
		return s.finish(s.render(s.inline(text, inlineText), &render{stored: true}), text.Pos), true
	}
	return s.finish(s.evaluate(v), value.PosOf(v)), true
}

// finish turns the result of a template written at pos into plain data, or nil if it is omitted.
func (s *Scope) finish(v value.Value, pos *value.Pos) value.Value {
	s.run.unit = nil
	s.run.offset = 0
	if pos != nil {
		s.run.unit = &unit{origin: pos}
	}
	v, _ = (&finalizer{storing: true, run: s.run}).value(v, 0)
	if text, ok := v.(value.String); ok && text.Pos == nil && pos != nil {
		text.Pos = pos
		return text
	}
	return v
}

// Expression evaluates an expression that has no delimiters around it.
func (s *Scope) Expression(src value.String) (result value.Value, err error) {
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	result = s.finish(s.expression(src, false), src.Pos)
	if result == nil {
		return nil, omitted(src.Pos)
	}
	return result, nil
}

func (s *Scope) expression(src value.String, conditional bool) value.Value {
	u := s.inline(src, expressionText)
	if !src.Is(value.Trusted) {
		m := py.Failure("Encountered untrusted template or expression.")
		m.Remedy = "Only text from playbooks, roles, inventory and the command line is evaluated."
		m.Source = &unit{origin: src.Pos}
		return m
	}
	return s.render(u, &render{conditional: conditional})
}

// Condition evaluates one item of when, changed_when, failed_when, until or that.
func (s *Scope) Condition(v value.Value) (holds bool, err error) {
	if b, ok := v.(value.Bool); ok {
		return bool(b), nil
	}
	s.enter()
	defer func() {
		if m := py.Recovered(recover()); m != nil {
			p := s.problem(m)
			if m.Undefined {
				p.Summary = "Error while evaluating conditional: " + p.Summary
			}
			err = p
		}
	}()
	pos := value.PosOf(v)
	if text, ok := v.(value.String); ok {
		text.Text = py.Strip(text.Text)
		v = text
	}
	if value.IsNull(v) || py.IsString(v) && !py.Truth(v) {
		return true, s.broken(pos, "Empty conditional expressions are not allowed.",
			"Empty conditional expression was evaluated as True.")
	}
	if _, isVaulted := v.(*value.Encrypted); !isVaulted && !py.IsString(v) {
		const message = "Conditional expressions must be strings."
		return value.Truth(v), s.broken(pos, message, message)
	}
	result := s.finish(s.conditional(v), nil)
	if result == nil {
		return false, omitted(pos)
	}
	if b, ok := result.(value.Bool); ok {
		return bool(b), nil
	}
	holds = value.Truth(result)
	at := value.PosOf(result).String()
	if at == "" {
		at = pos.String()
	}
	message := "Conditional result (" + value.Text(value.Bool(holds)) + ") was derived from value of type '" +
		result.Type() + "' at '" + at + "'. Conditionals must have a boolean result."
	return holds, s.broken(pos, message, message)
}

func (s *Scope) conditional(v value.Value) value.Value {
	text, ok := v.(value.String)
	if !ok {
		return v
	}
	if !allTemplate(text.Text) || !text.Is(value.Trusted) {
		return s.expression(text, true)
	}
	result := py.Trip(s.evaluate(text))
	if indirect, ok := result.(value.String); ok {
		if indirect.Pos == nil {
			indirect.Pos = text.Pos
		}
		return s.expression(indirect, false)
	}
	s.run.deprecate(text.Pos, "Conditionals should not be surrounded by templating delimiters such as {{ }} or {% %}.")
	return result
}

func allTemplate(text string) bool {
	starts := strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "{%") || strings.HasPrefix(text, "{#")
	ends := strings.HasSuffix(text, "}}") || strings.HasSuffix(text, "%}") || strings.HasSuffix(text, "#}")
	return starts && ends || strings.HasPrefix(text, "#jinja2:")
}

// broken refuses a conditional that versions before 2.19 took, or warns of it.
func (s *Scope) broken(pos *value.Pos, refusal, warning string) error {
	if s.run.engine.options.AllowBrokenConditionals {
		s.run.deprecate(pos, warning)
		return nil
	}
	return &value.Problem{Summary: refusal, Pos: pos,
		Remedy: "Broken conditionals can be temporarily allowed with the `ALLOW_BROKEN_CONDITIONALS` configuration option."}
}

// variable returns a variable's value, or nil if there is none.
func (s *Scope) variable(name string) value.Value {
	v := s.variableValue(name)
	if secret.IsPasswordVariable(name) {
		value.AddSecrets(s.run.Secrets(), v)
	}
	return v
}

func (s *Scope) variableValue(name string) value.Value {
	if v, ok := s.scalars[name]; ok {
		return v
	}
	raw, ok := s.vars.Lookup(name)
	if s.run.witness != nil && !s.otherHost {
		s.run.witness.Read(name, raw)
	}
	if !ok {
		return nil
	}
	if text, isString := raw.(value.String); !isString || !needsTemplating(text) {
		return s.evaluate(raw)
	}
	volatile := s.run.volatile
	v := s.named(name, raw)
	switch v.(type) {
	case value.String, value.Bool, value.Int, value.Float, value.Null:
		if s.run.volatile == volatile && !s.otherHost {
			if s.scalars == nil {
				s.scalars = map[string]value.Value{}
			}
			s.scalars[name] = v
		}
	}
	return v
}

// named evaluates the template of a variable, and adds its name to any failure.
func (s *Scope) named(name string, raw value.Value) value.Value {
	defer func() {
		if m := py.Recovered(recover()); m != nil { // only a fatal one gets here
			panic(via(m, name))
		}
	}()
	v := s.evaluate(raw)
	if m, ok := v.(*py.Marker); ok {
		return via(m, name)
	}
	return v
}

func via(m *py.Marker, name string) *py.Marker {
	extended := *m
	extended.Via = append(m.Via[:len(m.Via):len(m.Via)], name)
	return &extended
}

// evaluate turns raw data into the value that a template sees: a template is run,
// and a container becomes lazy. A failure gives a marker.
func (s *Scope) evaluate(raw value.Value) value.Value {
	switch v := raw.(type) {
	case value.String:
		s.run.secret = s.run.secret || v.Is(value.Secret)
		if needsTemplating(v) {
			return s.run.own(s.render(s.inline(v, inlineText), &render{}))
		}
	case *value.List:
		return &lazyList{lazy: lazy{s, s.run.private}, raw: v}
	case *value.Map:
		return &lazyMap{lazy: lazy{s, s.run.private}, raw: v}
	case *value.Encrypted:
		return s.run.Vaulted(v)
	case *hostVars:
		return &allHosts{v, s.run}
	case *lazyList, *lazyMap: // from template_vars
		return s.run.own(v)
	case nil:
		return value.Null{}
	}
	return raw
}

func (s *Scope) inline(text value.String, kind textKind) *unit {
	s.run.secret = s.run.secret || text.Is(value.Secret)
	return &unit{program: s.run.engine.program(programKey{text: text.Text, kind: kind}), origin: text.Pos}
}

func (e *evaluation) descend() {
	e.depth++
	if e.depth > maxDepth {
		py.Exceeded("Recursive loop detected in template: variables, macros or includes are nested more than %d deep", maxDepth)
	}
	e.step()
}

// step counts a unit of work, and now and then sees whether the run was stopped.
func (e *evaluation) step() {
	e.steps++
	if e.steps%1024 != 0 {
		return
	}
	if err := e.ctx.Err(); err != nil {
		m := py.Failure("the template was interrupted")
		m.Fatal = true
		m.Cause = err
		panic(m)
	}
	if e.steps > maxSteps {
		py.Exceeded("a template ran more than %d loop rounds and calls, which is the limit", maxSteps)
	}
}

// maxSteps stops nested loops and branching recursion that would run for hours.
const maxSteps = 100_000_000
