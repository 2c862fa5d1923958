package task

import (
	"context"
	"time"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Prompter is the person who started the run.
type Prompter interface {
	// Present reports whether standard input is their terminal.
	Present() bool
	// Ask shows a question, and returns the next line of standard input, or io.EOF.
	Ask(ctx context.Context, question string, echo bool) (string, error)
	// Pause shows prompt if they are present, and waits for d, or for a line if d is 0.
	// They may cut it short, or end the task with an error.
	Pause(ctx context.Context, prompt string, d time.Duration, echo bool) (string, error)
}

// Converse gives the terminal to one conversation at a time.
func (r *Runner) Converse(converse func()) {
	r.prompting.Lock()
	defer r.prompting.Unlock()
	r.Notify(event.Prompting{Active: true})
	defer r.Notify(event.Prompting{})
	converse()
	r.Delivery.NoteChange() // whoever was waited for may have made one
}

func (r *Runner) pause(ctx context.Context, p action.Pause) (line string, took time.Duration, err error) {
	if p.Duration == 0 && !r.Prompter.Present() {
		r.warn(value.Problemf(nil, "Not waiting for response to prompt as stdin is not interactive"))
		return "", 0, nil
	}
	r.Converse(func() {
		if p.Notice != "" {
			r.Notify(event.Message{Text: p.Notice})
		}
		if p.Duration > 0 && r.replays() {
			took = p.Duration
			return
		}
		start := time.Now()
		line, err = r.Prompter.Pause(ctx, p.Prompt, p.Duration, p.Echo)
		took = time.Since(start)
	})
	return line, took, err
}

// Label names a task in a question.
func Label(task *playbook.Task) string {
	if task.Handler {
		return "HANDLER: " + task.FullTitle()
	}
	return "TASK: " + task.FullTitle()
}
