package value

import "strings"

// PluginName takes the name of Ansible's own collection off that of a plugin.
func PluginName(written string) string {
	return strings.TrimPrefix(strings.TrimPrefix(written, "ansible.builtin."), "ansible.legacy.")
}
