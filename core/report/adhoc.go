package report

import (
	"fmt"
	"strings"

	"shevek/core/action"
	"shevek/core/engine/event"
)

// Minimal is the output of ansible: Ansible's "minimal" callback.
type Minimal struct {
	*Console
	Style       Style
	DiffContext int
}

// Show implements Format.
func (m *Minimal) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.TaskFinished:
		m.showResult(&ev.Outcome)
	case event.ItemFinished:
		m.showDiff(&ev.Outcome, m.Style, m.DiffContext)
	case event.CommandOutput:
		m.Print(Plain, streamed(&ev))
	}
}

func (m *Minimal) showResult(o *event.Outcome) {
	m.showDiff(o, m.Style, m.DiffContext)
	m.showProblem(o, m.Out)
	word, colour := status(o)
	switch fields := shownFields(o, m.Verbosity); {
	case o.Result.Skipped:
		m.Print(colour, o.Host+" | "+word+doubtMark(o))
	case showsOutput(o):
		m.Print(colour, fmt.Sprintf("%s | %s | rc=%s >>\n%s%s%s\n", o.Host, strings.TrimSuffix(word, "!")+doubtMark(o), textOf(fields, "rc", "-1"),
			m.Secrets.Mask(textOf(fields, "stdout", "")), m.Secrets.Mask(textOf(fields, "stderr", "")), textOf(fields, "msg", "")))
	default:
		m.Print(colour, o.Host+" | "+word+doubtMark(o)+" => "+m.formatResult(m.Style, fields, indented))
	}
}

// OneLine is Ansible's "oneline" callback.
type OneLine struct{ *Console }

// Show implements Format.
func (l OneLine) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.TaskFinished:
		l.showResult(&ev.Outcome)
	case event.CommandOutput:
		l.Print(Plain, streamed(&ev))
	}
}

func (l OneLine) showResult(o *event.Outcome) {
	word, colour := status(o)
	fields := resultFields(o, l.Verbosity)
	switch {
	case o.Result.Skipped:
		l.Print(colour, o.Host+" | "+word+doubtMark(o))
		return
	case o.Result.Unreachable:
		l.Print(colour, o.Host+" | "+word+doubtMark(o)+": "+textOf(fields, "msg", ""))
		return
	case showsOutput(o):
		escape := func(text string) string {
			return strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(l.Secrets.Mask(text))
		}
		line := fmt.Sprintf("%s | %s | rc=%s | (stdout) %s", o.Host, strings.TrimSuffix(word, "!")+doubtMark(o), textOf(fields, "rc", "-1"), escape(textOf(fields, "stdout", "")))
		if stderr := textOf(fields, "stderr", ""); stderr != "" {
			line += " (stderr) " + escape(stderr)
		}
		l.Print(colour, line)
		if !o.Result.Failed {
			return
		}
	case o.Result.Failed && o.Result.Problem != nil:
		l.Print(colour, "An exception occurred during task execution. To see the full traceback, use -vvv. The error was: (traceback unavailable)")
	}
	text := l.formatResult(Style{}, fields, unindented.expanded(isAlwaysShown(o), l.Verbosity))
	l.Print(colour, o.Host+" | "+word+doubtMark(o)+" => "+strings.ReplaceAll(text, "\n", ""))
}

func status(o *event.Outcome) (string, Colour) {
	switch {
	case o.Result.Unreachable:
		return "UNREACHABLE!", Unreachable
	case o.Result.Failed:
		return "FAILED!", Failed
	case o.Result.Skipped:
		return "SKIPPED", Skipped
	case o.Result.Changed:
		return "CHANGED", Changed
	}
	return "SUCCESS", OK
}

// showsOutput is true for results that are shown as a command's output, not as data.
func showsOutput(o *event.Outcome) bool {
	return action.TraitsOf(o.Task.Action).RunsLine && !o.Result.Unreachable && o.Result.Job == nil
}
