package engine

import (
	"fmt"

	"shevek/core/bridge"
	"shevek/core/transport"
	"shevek/core/value"
)

func refuseConnection(written string) error {
	if connectionOf(written) == "winrm" {
		return fmt.Errorf("%w: the connection is '%s'.", transport.ErrWindows, written)
	}
	return fmt.Errorf("The connection '%s' is not supported here. Use ssh, local, docker or podman, or install its plugin.", written)
}

// ConnectionPlugin returns the file of the plugin that the name of a connection means, or "" for one of
// Shevek's own. The error says why it cannot be used.
func (e *Engine) ConnectionPlugin(written string) (path string, err error) {
	switch connectionOf(written) {
	case "winrm":
	case "":
		if path = e.Bridge.Find(bridge.Connections, written, nil, bridge.NoneNative).Path; path != "" {
			return path, bridge.RefusePersistent(written, path)
		}
	default:
		return "", nil
	}
	return "", refuseConnection(written)
}

// BecomeMethodOf returns what the name of a become plugin stands for: sudo, su or doas.
func BecomeMethodOf(written string) (string, error) {
	switch name := value.PluginName(written); name {
	case "sudo", "su", "doas":
		return name, nil
	case "community.general.doas":
		return "doas", nil
	}
	return "", fmt.Errorf("The become method '%s' is not supported. Use sudo, su or doas.", written)
}

// CheckShell refuses a value of ansible_shell_type that means a Windows host.
func CheckShell(written string) error {
	if name := value.PluginName(written); name == "powershell" || name == "cmd" {
		return fmt.Errorf("%w: ansible_shell_type is '%s'.", transport.ErrWindows, written)
	}
	return nil
}

// CheckStrategy refuses the name of a strategy that Shevek does not have.
func CheckStrategy(written string) error {
	_, _, err := parseStrategy(written)
	return err
}
