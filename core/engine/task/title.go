package task

import (
	"errors"

	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Describe names the task with the variables of its first host. free is for event.TaskInfo.
func (s *Step) Describe(scope *template.Scope, free bool) {
	name := s.Task.Written
	if value.Truth(s.Task.Name) {
		shown, warning, err := scope.Preview(s.Task.Name)
		if errors.Is(err, template.ErrOmitted) {
			shown = value.Str(name)
		} else if err != nil { // a name is not worth failing for
			shown = s.Task.Name
			warning = value.AsProblem(err)
		}
		name = value.Text(shown)
		if warning != nil {
			s.Runner.warn(warning)
		}
		s.OwnName = name
		name = s.Task.WithRole(name)
	} else if role, ok := includedRole(s.Task); ok {
		name += " : " + role
	} else {
		name = s.Task.WithRole(name)
	}
	check := (&keyword.Evaluator{Scope: scope}).Flag(&s.Task.Context, playbook.CheckMode, s.Runner.Flags.Check)
	ev := &keyword.Evaluator{Scope: scope}
	noLog := ev.Flag(&s.Task.Context, playbook.NoLog, s.Runner.Config.Bool(config.DefaultNoLog)) || ev.Err != nil
	s.Info = &event.TaskInfo{Name: name, Action: s.Task.Action, Pos: s.Task.Pos, Handler: s.Task.Handler, Check: check, NoLog: noLog, Loaded: s.Task,
		Free: free, Vars: scope.Vars()}
}
