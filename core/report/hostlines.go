package report

import (
	"strings"

	"shevek/core/engine/event"
	"shevek/core/value"
)

// HostLines is the output of run --json: one object on a line for each host, as it finishes.
type HostLines struct{ *Console }

// Show implements Format.
func (l HostLines) Show(ev event.Event) {
	finished, ok := ev.(event.TaskFinished)
	if !ok {
		return
	}
	o := &finished.Outcome
	fields := without(resultFields(o, l.Verbosity), "diff")
	if diff := l.diffOf(o, Style{}, defaultContext); diff != "" {
		fields.Set("diff", value.Str(diff))
	}
	word, _ := status(o)
	state := strings.Replace(strings.ToLower(strings.TrimSuffix(word, "!")), "success", "ok", 1)
	line := value.NewMap(3).Set("host", value.Masked(l.Secrets, value.Str(o.Host))).Set("status", value.Str(state)).
		Set("result", value.Masked(l.Secrets, rebuild(markDoubts(fields, o), redact)))
	text, err := value.JSON{ItemSep: ",", KeySep: ":", ASCII: true, Finite: true}.Format(line)
	if err != nil {
		l.Warnf("The result of %s cannot be written as JSON: %v.", o.Host, err)
		return
	}
	l.printJSON(text)
}
