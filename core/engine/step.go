package engine

import (
	"context"
	"slices"
	"strings"

	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/playbook"
	"shevek/core/python/fnmatch"
	"shevek/core/value"
)

// approved asks, under --step, whether to run the task.
func (t *taskRun) approved(ctx context.Context) (yes bool, err error) {
	if !t.stepping {
		return true, nil
	}
	question := "Perform task: " + task.Label(t.step.Task) + " (N)o/(y)es/(c)ontinue: "
	var answer string
	t.tasks.Converse(func() { answer, err = t.Prompter.Ask(ctx, question, true) })
	if err != nil {
		return false, task.ErrQuit
	}
	t.Notify(event.Message{Text: question, Heading: true})
	answer = strings.ToLower(answer)
	t.stepping = answer != "c" && answer != "continue"
	return slices.Contains([]string{"y", "yes", "c", "continue"}, answer), nil
}

// startsAt returns the test for the task that --start-at-task names.
func startsAt(pattern string) func(*playbook.Task) bool {
	matches := func(name string) bool { return name == pattern || fnmatch.Match(pattern, name) }
	return func(loaded *playbook.Task) bool {
		return loaded.Name != nil && matches(value.Text(loaded.Name)) || matches(loaded.FullTitle())
	}
}
