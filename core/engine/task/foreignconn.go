package task

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/action"
	"shevek/core/bridge"
)

// throughPlugin returns act, or if it needs a host that only a connection plugin reaches, an action
// that hands the whole task to Ansible.
func (a *itemRun) throughPlugin(act action.Action) action.Action {
	if act.OnController || a.Connections.Reroute != nil || a.settings().ServedAt() != "" {
		return act
	}
	plugin := a.settings().Plugin()
	if plugin == "" {
		return act
	}
	return action.Foreign(act.Name, func(ctx context.Context, c *action.Call) (action.Result, error) {
		if a.async.limit > 0 {
			return action.Result{}, errors.New("async is not supported over a connection plugin in Python.")
		}
		call, err := a.pluginCall(c)
		if err != nil {
			return action.Result{}, err
		}
		s := a.settings()
		ssh := s.SSH()
		call.Connection, call.Address, call.User, call.Port = plugin, ssh.Host, ssh.User, ssh.Port
		if call.Become = s.Become(ssh.User); s.Err != nil {
			return action.Result{}, s.Err
		}
		if found := a.Bridge.Find(bridge.Actions, c.Written, a.step.Task.Collections, bridge.NoneNative); found.Path != "" {
			call.Plugin = cmp.Or(call.Plugin, found.Name)
		}
		call.Plugin = cmp.Or(call.Plugin, "ansible.legacy.normal")
		return a.runPlugin(ctx, call)
	})
}
