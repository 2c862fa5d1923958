package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/value"
)

// foreignConnection returns the connection plugin in Python that reaches the task's host, or "".
func (a *attempt) foreignConnection() string {
	kind := value.Text(a.settings().variable("ansible_connection", playbook.Connection, config.DefaultTransport))
	if connectionOf(kind) != "" || a.Bridge.Find(bridge.Connections, kind, nil, bridge.NoneNative).Path == "" {
		return ""
	}
	return kind
}

// throughPlugin returns act, or if it needs a host that only a connection plugin reaches, an action
// that hands the whole task to Ansible.
func (a *attempt) throughPlugin(act action.Action) action.Action {
	if act.OnController || a.Reroute != nil || a.servedAt() != "" {
		return act
	}
	connection := a.foreignConnection()
	if connection == "" {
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
		ssh := s.ssh()
		call.Connection, call.Address, call.User, call.Port = connection, ssh.Host, ssh.User, ssh.Port
		if call.Become = s.become(ssh.User); s.err != nil {
			return action.Result{}, s.err
		}
		if found := a.Bridge.Find(bridge.Actions, c.Written, a.task.Collections, bridge.NoneNative); found.Path != "" {
			call.Plugin = cmp.Or(call.Plugin, found.Name)
		}
		call.Plugin = cmp.Or(call.Plugin, "ansible.legacy.normal")
		return a.runPlugin(ctx, call)
	})
}

// connectionOf returns which of Shevek's connections a name means, or "".
func connectionOf(kind string) string {
	for _, names := range [][]string{
		{"local"}, {"ssh", "smart", "paramiko", "paramiko_ssh"}, {"winrm", "psrp"},
		{"docker", "community.docker.docker", "community.general.docker"}, {"podman", "containers.podman.podman"},
	} {
		if slices.Contains(names, value.PluginName(kind)) {
			return names[0]
		}
	}
	return ""
}
