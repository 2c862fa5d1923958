package task

import (
	"cmp"
	"context"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/value"
)

// mockHost names the host whose mocks the task gets.
func (it *itemRun) mockHost() string { return cmp.Or(it.Delegate, it.Host) }

// throughMocks returns act, or if a mock names its module, an action that asks the mocks first.
func (it *itemRun) throughMocks(act action.Action) action.Action {
	if it.Mocks == nil {
		return act
	}
	names := []string{it.step.Task.Written, act.FullName()}
	return act.Preceded(func(c *action.Call) (action.Result, bool) {
		res, mocked := it.Mocks.Module(it.mockHost(), names, c.Args, c.Check)
		if !mocked {
			return action.Result{}, false
		}
		it.async = asyncRule{} // the result is there at once
		return action.FromExternal(res), true
	})
}

// mockFacts puts the mocked facts in the result of setup.
func (it *itemRun) mockFacts(call module.Call, res module.Result) {
	gathered := value.Field[*value.Map](res.Data, "ansible_facts")
	if it.Mocks == nil || gathered == nil || !all.Modules().Of(call).GathersFacts {
		return
	}
	filter, _ := call.Args.Get("filter")
	res.Data.Set("ansible_facts", it.Mocks.Facts(it.mockHost(), gathered, value.Truth(filter)))
}

// mockURLs has a module that names a mocked URL run in this process, where the mocks are.
func (it *itemRun) mockURLs(ctx context.Context, call module.Call, target *delivery.Target) context.Context {
	if call.External != nil || !it.Mocks.NamesURL(it.mockHost(), call.Args) {
		return ctx
	}
	target.Mode = delivery.Shell
	return it.Mocks.WithURLs(ctx, it.mockHost())
}
