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
func (it *itemRun) throughPlugin(act action.Action) action.Action {
	if act.OnController || it.isEarly() || it.Connections.Reroute != nil || it.settings().ServedAt() != "" {
		return act
	}
	plugin := it.settings().Plugin()
	if plugin == "" {
		return act
	}
	return action.External(act.Name, func(ctx context.Context, c *action.Call) (action.Result, error) {
		if it.async.limit > 0 {
			return action.Result{}, errors.New("async is not supported over a connection plugin in Python.")
		}
		call, err := it.pluginCall(c)
		if err != nil {
			return action.Result{}, err
		}
		s := it.settings()
		ssh := s.SSH()
		call.Connection = plugin
		call.Loop = it.pluginLoop
		call.Address = ssh.Host
		call.User = ssh.User
		call.Port = ssh.Port
		call.Become = s.Become(ssh.User)
		if s.Err != nil {
			return action.Result{}, s.Err
		}
		if found := it.Bridge.Find(bridge.Actions, c.Written, it.step.Task.Collections, bridge.NoneNative); found.Path != "" {
			call.Plugin = cmp.Or(call.Plugin, found.Name)
		}
		call.Plugin = cmp.Or(call.Plugin, "ansible.legacy.normal")
		return it.runPlugin(ctx, call)
	})
}
