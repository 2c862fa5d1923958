package report

import (
	"strings"

	"shevek/core/engine/event"
)

// doubtText says why a simulated result is inconclusive, or is "".
func doubtText(o *event.Outcome) string {
	if len(o.Doubts) == 0 {
		return ""
	}
	return "inconclusive: " + strings.Join(o.Doubts, "; ")
}

// doubtMark is doubtText to follow the status in a result's line.
func doubtMark(o *event.Outcome) string {
	if len(o.Doubts) == 0 {
		return ""
	}
	return " (" + doubtText(o) + ")"
}
