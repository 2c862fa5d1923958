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
	supported := []string{"clear_facts", "clear_host_errors", "end_batch", "end_host", "end_play", "end_role", "flush_handlers", "noop",
		"refresh_inventory", "reset_connection"}
	switch action := t.MetaAction(); {
	case t.Handler && action == "flush_handlers":
		return value.Problemf(t.ActionPos, "flush_handlers cannot be used as a handler")
	case t.Handler && action == "end_role":
		return value.Problemf(t.ActionPos, "Cannot execute 'end_role' from a handler")
	case t.Role == nil && action == "end_role":
		return value.Problemf(t.ActionPos, "Cannot execute 'end_role' from outside of a role")
	case slices.Contains(supported, action):
		return nil
	default:
		return &value.Problem{Summary: "invalid meta action requested: " + action, Remedy: value.DidYouMean(action, supported), Pos: t.ActionPos, Err: ErrMeaning}
	}
}
