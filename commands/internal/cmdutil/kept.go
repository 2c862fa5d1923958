package cmdutil

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/delivery"
	"shevek/core/engine/event"
	"shevek/core/value"
)

// warnOfKept ends a run that has left payloads on its hosts with a list of them.
func (r *Runner) warnOfKept() {
	kept := r.Pool.Kept()
	if len(kept) == 0 {
		return
	}
	slices.SortStableFunc(kept, func(a, b delivery.Kept) int { return strings.Compare(a.Host, b.Host) })
	var list strings.Builder
	for _, k := range kept {
		var held []string
		if k.Vaulted {
			held = append(held, "vault values")
		}
		if k.NoLog {
			held = append(held, "no_log values")
		} else if len(k.Secrets) > 0 {
			held = append(held, "secrets in "+strings.Join(k.Secrets, ", "))
		}
		if len(held) == 0 {
			held = []string{"no known secret"}
		}
		fmt.Fprintf(&list, "\n  %s:%s (holds %s)", k.Host, k.Path, strings.Join(held, "; "))
	}
	r.Notify(event.Warning{Problem: value.Problemf(nil, "keep_remote_files has left these payloads, with their arguments in clear:%s", &list).
		WithRemedy("To remove them, run: shevek payload scan PATTERN --delete")})
}
