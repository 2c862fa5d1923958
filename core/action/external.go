package action

import (
	"context"
	"strings"

	"shevek/core/module"
	"shevek/core/value"
)

// External returns an action that is not Shevek's. If it takes the place of one, it takes free-form
// text as that does.
func External(name string, run func(context.Context, *Call) (Result, error)) Action {
	replaced, _ := Lookup(name)
	return Action{Name: name, FreeForm: replaced.FreeForm, TakesName: replaced.TakesName, external: true, run: run}
}

// FromExternal is FromModule for a module that is not Shevek's, which may call its host unreachable.
func FromExternal(res module.Result) Result {
	r := FromModule(res)
	if unreachable, ok := r.Data.Get("unreachable"); ok && value.Truth(unreachable) {
		r.Data.Delete("unreachable")
		r.Unreachable = true
		r.Failed = false
		r.Problem = value.Problemf(nil, "%s", strings.TrimPrefix(r.Msg(), module.AbortedPrefix))
	}
	return r
}

// FromPlugin returns the result that an action plugin has given as a mapping.
func FromPlugin(fields *value.Map) Result {
	flag := func(key string) bool { v, ok := fields.Get(key); return ok && value.Truth(v) }
	alwaysShown := flag("_ansible_verbose_always")
	secret := flag("_ansible_no_log")
	res := FromExternal(module.ResultOf(fields))
	res.AlwaysShown = alwaysShown
	res.Secret = secret
	if res.Failed {
		res.Problem = value.Problemf(nil, "Action failed: %s", res.Msg())
	}
	return res
}
