package engine

import (
	"errors"

	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Title is a task's name as lists show it, with no template evaluated.
func Title(task *playbook.Task) string {
	if value.Truth(task.Name) {
		return withRole(task, value.Text(task.Name))
	}
	return task.Written
}

// fullTitle is Title with the role of a task that has no name.
func fullTitle(task *playbook.Task) string {
	if value.Truth(task.Name) {
		return Title(task)
	}
	return withRole(task, task.Written)
}

func withRole(task *playbook.Task, name string) string {
	if task.Role == nil || task.Action == playbook.IncludeRole {
		return name
	}
	return task.Role.FullName() + " : " + name
}

// describe names the task with the variables of its first host.
func (t *taskRun) describe(scope *template.Scope) {
	name := t.task.Written
	if value.Truth(t.task.Name) {
		shown, warning, err := scope.Preview(t.task.Name)
		if errors.Is(err, template.ErrOmitted) {
			shown = value.Str(name)
		} else if err != nil { // a name is not worth failing for
			shown, warning = t.task.Name, value.AsProblem(err)
		}
		if name = value.Text(shown); warning != nil {
			t.warn(warning)
		}
		t.ownName, name = name, withRole(t.task, name)
	} else if role, ok := includedRole(t.task); ok {
		name += " : " + role
	} else {
		name = withRole(t.task, name)
	}
	check := (&evaluator{scope: scope}).flag(&t.task.Context, playbook.CheckMode, t.Flags.Check)
	ev := &evaluator{scope: scope}
	noLog := ev.flag(&t.task.Context, playbook.NoLog, t.Config.Bool(config.DefaultNoLog)) || ev.err != nil
	t.info = &event.TaskInfo{Name: name, Action: t.task.Action, Pos: t.task.Pos, Handler: t.task.Handler, Check: check, NoLog: noLog, Loaded: t.task,
		Free: t.turns != nil}
}
