package task

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"shevek/core/config"
	"shevek/core/engine/event"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// ErrQuit is the cause when the operator ends the run from the debugger.
var ErrQuit = errors.New("User interrupted execution")

// wantsDebugger reports whether a result stops in the debugger.
func (s *Step) wantsDebugger(ctx context.Context, r *Result, view vars.View) bool {
	failed := r.Result.Failed && (!r.Ignored || !s.Runner.Config.Bool(config.TaskDebuggerIgnoreErrors))
	when := ""
	if s.Task.Keywords[playbook.Debugger] != nil {
		ev := &keyword.Evaluator{Scope: s.Scope(ctx, view)}
		when = ev.Text("debugger", ev.Inherited(&s.Task.Context, playbook.Debugger), "")
	}
	switch when {
	case "always":
		return true
	case "never":
		return false
	}
	return failed && (s.Debug || when == "on_failed") || r.Result.Unreachable && (s.Debug || when == "on_unreachable") ||
		r.Result.Skipped && when == "on_skipped"
}

// debugSession is the debugger, stopped at one result.
type debugSession struct {
	step   *Step // with a task of its own, whose arguments may change
	result *Result
	view   vars.View
	args   *value.Map
}

const debuggerHelp = `p EXPRESSION               show a Jinja expression of task, task_vars, host and result
task.args[KEY] = VALUE     change an argument; del task.args[KEY] removes one
task_vars[KEY] = VALUE     change a variable
r, c, q                    run the task again, go on, or end the run`

// debug talks with the operator. If they want the task run again, it returns the task
// and the variables to do that with.
func (s *Step) debug(ctx context.Context, r *Result, view vars.View) (again *debugSession, err error) {
	task := *s.Task
	session := &debugSession{step: s.withTask(&task), result: r, view: view, args: &value.Map{}}
	var templates []value.Value
	for _, layer := range task.Args {
		if m, ok := layer.(*value.Map); ok {
			session.args.Update(m)
		} else {
			templates = append(templates, layer)
		}
	}
	task.Args = append(templates, session.args)
	s.Runner.Converse(func() { again, err = session.converse(ctx) })
	return again, err
}

func (s *debugSession) converse(ctx context.Context) (*debugSession, error) {
	for {
		line, err := s.step.Runner.Prompter.Ask(ctx, fmt.Sprintf("[%s] %s (debug)> ", s.result.Host, Label(s.step.Task)), true)
		command, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if err != nil {
			command = "quit"
		}
		switch command {
		case "q", "quit":
			s.step.Runner.Notify(event.Message{Text: ErrQuit.Error()})
			return nil, ErrQuit
		case "c", "continue":
			return nil, nil
		case "r", "redo":
			return s, nil
		case "", "u", "update_task": // templates are evaluated anew by every redo
		case "h", "help":
			s.step.Runner.Notify(event.Message{Text: debuggerHelp})
		case "p", "pprint":
			err = s.show(ctx, strings.TrimSpace(rest))
		default:
			err = s.assign(ctx, strings.TrimSpace(line))
		}
		if err != nil {
			s.step.Runner.Notify(event.Message{Text: "***" + value.AsProblem(err).Message()})
		}
	}
}

func (s *debugSession) show(ctx context.Context, expression string) error {
	text := map[string]string{"host": s.result.Host, "task": Label(s.step.Task)}[expression]
	if text == "" {
		v, err := s.evaluate(ctx, expression)
		if err != nil {
			return err
		}
		if m, ok := v.(*value.Map); ok {
			v = value.NewMap(m.Len())
			for _, e := range m.Sorted() {
				v.(*value.Map).Put(e.Key, e.Value)
			}
		}
		text = value.Repr(v)
	}
	s.step.Runner.Notify(event.Message{Text: text})
	return nil
}

func (s *debugSession) evaluate(ctx context.Context, expression string) (value.Value, error) {
	if s.result.NoLog {
		return nil, errors.New("The task has no_log.")
	}
	fields := s.result.Result.Fields()
	names := value.NewMap(4).Set("host", value.Str(s.result.Host)).Set("task_vars", value.TrustedStr("{{ vars }}")).
		Set("task", value.NewMap(3).Set("name", value.Str(s.step.OwnName)).Set("action", value.Str(s.step.Task.Written)).Set("args", s.args)).
		Set("result", fields.Clone().Set("_result", fields))
	return s.step.Scope(ctx, s.view.With(names)).Expression(value.TrustedStr(expression))
}

func (s *debugSession) assign(ctx context.Context, statement string) error {
	parts := regexp.MustCompile(`^(del +)?(task\.args|task_vars)\[['"](.+?)['"]\] *(?:= *(.+))?$`).FindStringSubmatch(statement)
	if parts == nil || (parts[1] == "") == (parts[4] == "") || parts[1] != "" && parts[2] != "task.args" {
		return errors.New("This is not a command. Type help.")
	}
	target := parts[2]
	key := parts[3]
	expression := parts[4]
	if expression == "" {
		s.args.Delete(key)
		return nil
	}
	v, err := s.evaluate(ctx, expression)
	if err == nil && target == "task.args" {
		s.args.Set(key, v)
	} else if err == nil {
		s.view = s.view.With(value.NewMap(1).Set(key, v))
	}
	return err
}
