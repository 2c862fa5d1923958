package template

import (
	"fmt"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// preview gathers the failures that are shown in place of their values.
type preview struct {
	scope         *Scope
	onlyUndefined bool
	problems      []*value.Problem
}

// Preview is Resolve for a task's name: a value that fails is shown as
// "<< error 1 - cause >>". warning lists those failures, or is nil.
func (s *Scope) Preview(v value.Value) (result value.Value, warning *value.Problem, err error) {
	return s.previewed(&preview{scope: s}, value.PosOf(v), func() value.Value { return s.evaluate(v) })
}

// PreviewExpression is Expression for the debug module: an undefined value is
// shown as in Preview, and any other failure is an error.
func (s *Scope) PreviewExpression(src value.String) (result value.Value, warning *value.Problem, err error) {
	return s.previewed(&preview{scope: s, onlyUndefined: true}, src.Pos, func() value.Value { return s.expression(src, false) })
}

func (s *Scope) previewed(p *preview, pos *value.Pos, evaluate func() value.Value) (result value.Value, warning *value.Problem, err error) {
	s.enter()
	defer func() { s.leave(recover(), &err) }()
	s.run.preview = p
	result = s.finish(evaluate(), pos)
	if result == nil {
		return nil, nil, omitted(pos)
	}
	return result, p.warning(), nil
}

// replace returns the text that stands for m, or trips it. p may be nil.
func (p *preview) replace(m *py.Marker) value.Value {
	if p == nil || p.onlyUndefined && !m.Undefined {
		py.Trip(m)
	}
	p.problems = append(p.problems, p.scope.problem(m))
	return py.Str("<< " + p.line(len(p.problems)-1) + " >>")
}

func (p *preview) line(i int) string { return fmt.Sprintf("error %d - %s", i+1, p.problems[i].Summary) }

func (p *preview) warning() *value.Problem {
	if p.problems == nil {
		return nil
	}
	lines := []string{fmt.Sprintf("Encountered %d template errors.", len(p.problems))}
	if len(p.problems) == 1 {
		lines[0] = "Encountered 1 template error."
	}
	for i := range p.problems {
		lines = append(lines, p.line(i))
	}
	return &value.Problem{Summary: strings.Join(lines, "\n"), Pos: p.problems[0].Pos, Remedy: p.problems[0].Remedy}
}
