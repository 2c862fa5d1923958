package playbook

import (
	"slices"

	"shevek/core/value"
)

// MetaAction returns what a meta task does.
func (t *Task) MetaAction() string {
	if len(t.Args) == 0 {
		return ""
	}
	m, _ := t.Args[len(t.Args)-1].(*value.Map)
	action, _ := m.Get(value.RawParams)
	return value.Text(action)
}

func checkMeta(t *Task) error {
	supported := []string{"clear_facts", "end_batch", "end_host", "end_play", "flush_handlers", "noop", "reset_connection"}
	switch action := t.MetaAction(); {
	case t.Handler && action == "flush_handlers":
		return value.Problemf(t.ActionPos, "flush_handlers cannot be used as a handler")
	case slices.Contains(supported, action):
		return nil
	case action == "clear_host_errors" || action == "end_role" || action == "refresh_inventory":
		return value.Problemf(t.ActionPos, "The meta action '%s' is not supported.", action).WithRemedy(seeLimits)
	default:
		return value.Problemf(t.ActionPos, "invalid meta action requested: %s", action).WithRemedy(value.DidYouMean(action, supported))
	}
}
