package report

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/engine"
	"shevek/core/value"
)

// AdHoc is the output of ansible: Ansible's "minimal" callback, or with OneLine its
// "oneline" callback.
type AdHoc struct {
	*Console
	OneLine     bool
	DiffContext int
}

// Show prints one event.
func (a *AdHoc) Show(event engine.Event) {
	switch event := event.(type) {
	case engine.TaskFinished:
		if a.OneLine {
			a.showLine(&event.Outcome)
		} else {
			a.showBlock(&event.Outcome)
		}
	case engine.ItemFinished:
		a.showDiff(&event.Outcome, a.DiffContext)
	default:
		a.common(event)
	}
}

func status(o *engine.Outcome) (string, Colour) {
	switch {
	case o.Result.Unreachable:
		return "UNREACHABLE!", BrightRed
	case o.Result.Failed:
		return "FAILED!", Red
	case o.Result.Skipped:
		return "SKIPPED", Cyan
	case o.Result.Changed:
		return "CHANGED", Yellow
	}
	return "SUCCESS", Green
}

// showsOutput is true for results that are shown as a command's output, not as JSON.
func showsOutput(o *engine.Outcome) bool {
	return slices.Contains([]string{"command", "shell", "raw"}, o.Task.Action) && !o.Result.Unreachable
}

func textOf(fields *value.Map, name, otherwise string) string {
	if v, ok := fields.Get(name); ok {
		return value.Text(v)
	}
	return otherwise
}

func (a *AdHoc) showBlock(o *engine.Outcome) {
	a.showDiff(o, a.DiffContext)
	a.showProblem(o, false)
	word, colour := status(o)
	switch fields := shownFields(o, a.Verbosity); {
	case o.Result.Skipped:
		a.Print(colour, o.Host+" | "+word)
	case showsOutput(o):
		a.Print(colour, fmt.Sprintf("%s | %s | rc=%s >>\n%s%s%s\n", o.Host, strings.TrimSuffix(word, "!"), textOf(fields, "rc", "-1"),
			textOf(fields, "stdout", ""), textOf(fields, "stderr", ""), textOf(fields, "msg", "")))
	default:
		a.Print(colour, o.Host+" | "+word+" => "+toJSON(fields, true))
	}
}

func (a *AdHoc) showLine(o *engine.Outcome) {
	word, colour := status(o)
	fields := shownFields(o, a.Verbosity)
	switch {
	case o.Result.Skipped:
		a.Print(colour, o.Host+" | "+word)
		return
	case o.Result.Unreachable:
		a.Print(colour, o.Host+" | "+word+": "+textOf(fields, "msg", ""))
		return
	case showsOutput(o):
		escape := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
		line := fmt.Sprintf("%s | %s | rc=%s | (stdout) %s", o.Host, strings.TrimSuffix(word, "!"), textOf(fields, "rc", "-1"), escape(textOf(fields, "stdout", "")))
		if stderr := textOf(fields, "stderr", ""); stderr != "" {
			line += " (stderr) " + escape(stderr)
		}
		if a.Print(colour, line); !o.Result.Failed {
			return
		}
	case o.Result.Failed:
		a.Print(colour, "An exception occurred during task execution. To see the full traceback, use -vvv. The error was: (traceback unavailable)")
	}
	format := value.JSON{SortKeys: true, SortAsText: true, Lines: true}
	if o.Result.Loud && !o.NoLog {
		format.Indent = "    "
		fields.Set("changed", value.Bool(o.Result.Changed))
	}
	text, _ := format.Format(fields) // a result holds only what JSON can
	a.Print(colour, o.Host+" | "+word+" => "+strings.ReplaceAll(text, "\n", ""))
}
