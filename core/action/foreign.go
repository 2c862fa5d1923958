package action

import (
	"context"

	"shevek/core/module"
	"shevek/core/value"
)

// Foreign returns an action that is not Shevek's. If it takes the place of one, it takes free-form
// text as that does.
func Foreign(name string, run func(context.Context, *Call) (Result, error)) Action {
	replaced, _ := Lookup(name)
	return Action{Name: name, FreeForm: replaced.FreeForm, TakesName: replaced.TakesName, foreign: true, run: run}
}

// FromPlugin returns the result that an action plugin has given as a mapping.
func FromPlugin(fields *value.Map) Result {
	loud := value.Truth(value.Field[value.Bool](fields, "_ansible_verbose_always"))
	secret := value.Truth(value.Field[value.Bool](fields, "_ansible_no_log"))
	unreachable := value.Truth(value.Field[value.Bool](fields, "unreachable"))
	fields.Delete("unreachable")
	res := FromModule(module.ResultOf(fields))
	if res.Loud, res.Secret = loud, secret; res.Failed {
		res.Problem = value.Problemf(nil, "Action failed: %s", res.Msg())
	}
	res.Unreachable, res.Failed = unreachable, res.Failed && !unreachable
	return res
}
