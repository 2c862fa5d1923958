package engine

import (
	"cmp"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// connectionFallback defines the connection variables that a task can always read.
// Those whose keyword is a template wait for revealConnection.
func (e *Engine) connectionFallback(c *playbook.Context) *value.Map {
	m := value.NewMap(8).Set("ansible_host", value.TrustedStr("{{ inventory_hostname }}"))
	define := func(name string, setting config.Key, given ...value.Value) {
		if v := cmp.Or(cmp.Or(given...), e.Config.Get(setting).Value); !value.IsNull(v) && !template.IsTemplate(value.Text(v)) {
			m.Set(name, v)
		}
	}
	define("ansible_connection", config.DefaultTransport, c.Keywords[playbook.Connection], e.Flags.Keywords[playbook.Connection])
	define("ansible_user", config.DefaultRemoteUser, c.Keywords[playbook.RemoteUser], e.Flags.Keywords[playbook.RemoteUser])
	define("ansible_port", config.DefaultRemotePort)
	define("ansible_timeout", config.DefaultTimeout, e.Flags.Timeout)
	define("ansible_private_key_file", config.DefaultPrivateKeyFile, e.Flags.PrivateKey)
	define("ansible_pipelining", config.AnsiblePipelining)
	define("ansible_module_compression", config.DefaultModuleCompression)
	define("ansible_shell_executable", config.DefaultExecutable)
	if e.Flags.Password != nil {
		m.Set("ansible_password", e.Flags.Password)
	}
	return m
}
