package connection

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/transport"
	"shevek/core/value"
)

// kind is a type of connection. The zero value stands for a name that is not in the table.
// Its settings are a "connection" plugin in package config, under one of its names. Their rows
// decide which variables give its address, and which a node's facts may not set.
type kind struct {
	names   []string
	locate  func(*Settings, *delivery.Target) // sets the place; nil if it cannot be used
	windows bool
}

func kinds() []kind {
	return []kind{
		{names: []string{"ssh", "smart", "paramiko", "paramiko_ssh"}, locate: locateSSH},
		{names: []string{"local"}, locate: locateLocal},
		{names: []string{"docker", "community.docker.docker", "community.general.docker"}, locate: locateDocker},
		{names: []string{"podman", "containers.podman.podman"}, locate: locatePodman},
		{names: []string{"winrm", "psrp"}, windows: true},
	}
}

func kindOf(written string) kind {
	name := value.PluginName(written)
	for _, k := range kinds() {
		if slices.Contains(k.names, name) {
			return k
		}
	}
	return kind{}
}

func (k kind) refusal(written string) error {
	if k.windows {
		return fmt.Errorf("%w: the connection is '%s'.", transport.ErrWindows, written)
	}
	return fmt.Errorf("The connection '%s' is not supported here. Use %s, or install its plugin.", written, alternatives(KindNames()))
}

// KindNames returns the usual name of each type of connection that Shevek makes itself.
func KindNames() []string {
	var names []string
	for _, k := range kinds() {
		if k.locate != nil {
			names = append(names, k.names[0])
		}
	}
	return names
}

// alternatives words two or more names as "a, b or c".
func alternatives(names []string) string {
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func locateLocal(s *Settings, t *delivery.Target) {
	t.Place = delivery.Place{Local: true, Dir: s.host.PlayDir}
}

func (s *Settings) kindName() string {
	return value.Text(s.variable("ansible_connection", playbook.Connection, config.DefaultTransport))
}

// Plugin returns the name of the connection plugin in Python that reaches the host, or "".
func (s *Settings) Plugin() string {
	written := s.kindName()
	if s.run.pluginFile(written) == "" {
		return ""
	}
	return written
}

func (r *Resolver) pluginFile(written string) string {
	if kindOf(written).names != nil {
		return ""
	}
	return r.Bridge.Find(bridge.Connections, written, nil, bridge.NoneNative).Path
}

// CheckKind returns the file of the plugin that the name of a connection means, or "" for one of
// Shevek's own. The error says why it cannot be used.
func (r *Resolver) CheckKind(written string) (path string, err error) {
	k := kindOf(written)
	if k.locate != nil {
		return "", nil
	}
	path = r.pluginFile(written)
	if path == "" {
		return "", k.refusal(written)
	}
	return path, bridge.RefusePersistent(written, path)
}

// CheckShell refuses a value of ansible_shell_type that means a Windows host.
func CheckShell(written string) error {
	if name := value.PluginName(written); name == "powershell" || name == "cmd" {
		return fmt.Errorf("%w: ansible_shell_type is '%s'.", transport.ErrWindows, written)
	}
	return nil
}

func (s *Settings) checkShell(place delivery.Place) error {
	if place.Local {
		return nil
	}
	shell, defined, _ := s.host.Variable("ansible_shell_type")
	if !defined {
		return nil
	}
	return CheckShell(value.Text(shell))
}
