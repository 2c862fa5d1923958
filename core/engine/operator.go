package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/python/fnmatch"
	"shevek/core/value"
)

// Operator is the person who started the run.
type Operator interface {
	// Present reports whether standard input is their terminal.
	Present() bool
	// Ask shows a question, and returns the next line of standard input, or io.EOF.
	Ask(ctx context.Context, question string, echo bool) (string, error)
	// Pause shows prompt if they are present, and waits for d, or for a line if d is 0.
	// They may cut it short, or end the task with an error.
	Pause(ctx context.Context, prompt string, d time.Duration, echo bool) (string, error)
}

// attend gives the terminal to one conversation at a time.
func (e *Engine) attend(converse func()) {
	e.attending.Lock()
	defer e.attending.Unlock()
	e.Notify(event.Prompting{Active: true})
	defer e.Notify(event.Prompting{})
	converse()
	e.Delivery.NoteChange() // whoever was waited for may have made one
}

func (e *Engine) pause(ctx context.Context, p action.Pause) (line string, err error) {
	if p.Duration == 0 && !e.Operator.Present() {
		e.warn(value.Problemf(nil, "Not waiting for response to prompt as stdin is not interactive"))
		return "", nil
	}
	e.attend(func() {
		if p.Notice != "" {
			e.Notify(event.Message{Text: p.Notice})
		}
		line, err = e.Operator.Pause(ctx, p.Prompt, p.Duration, p.Echo)
	})
	return line, err
}

// approved asks, under --step, whether to run the task.
func (t *taskRun) approved(ctx context.Context) (yes bool, err error) {
	if !t.stepping {
		return true, nil
	}
	question := "Perform task: " + label(t.task) + " (N)o/(y)es/(c)ontinue: "
	var answer string
	t.attend(func() { answer, err = t.Operator.Ask(ctx, question, true) })
	if err != nil {
		return false, ErrQuit
	}
	t.Notify(event.Message{Text: question, Heading: true})
	answer = strings.ToLower(answer)
	t.stepping = answer != "c" && answer != "continue"
	return slices.Contains([]string{"y", "yes", "c", "continue"}, answer), nil
}

// label names a task in a question.
func label(task *playbook.Task) string {
	if task.Handler {
		return "HANDLER: " + fullTitle(task)
	}
	return "TASK: " + fullTitle(task)
}

// startsAt returns the test for the task that --start-at-task names.
func startsAt(pattern string) func(*playbook.Task) bool {
	matches := func(name string) bool { return name == pattern || fnmatch.Match(pattern, name) }
	return func(task *playbook.Task) bool {
		return task.Name != nil && matches(value.Text(task.Name)) || matches(fullTitle(task))
	}
}

// hasTask reports whether the play, without what it may include, has such a task.
func (p *Plan) hasTask(wanted func(*playbook.Task) bool) (found bool) {
	playbook.Walk(slices.Concat(p.Sections[:]...), playbook.WithAlways, func(task *playbook.Task) { found = found || wanted(task) })
	return found
}
