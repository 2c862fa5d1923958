package config

import (
	"strings"
	"sync"

	"shevek/core/value"
)

// Kind is the type of a setting, under the name that Ansible gives it.
type Kind string

// The kinds of setting.
const (
	Boolean  Kind = "boolean"
	Integer  Kind = "integer"
	Number   Kind = "float"
	Text     Kind = "string"
	Words    Kind = "list"     // separated by commas
	Path     Kind = "path"     // relative to the file that sets it
	PathSpec Kind = "pathspec" // paths separated by colons
	PathList Kind = "pathlist" // paths separated by commas
	Untyped  Kind = ""         // kept as given, less the quotes of an ini value
	Raw      Kind = "raw"      // kept as given
)

// Setting is one row of the table.
type Setting struct {
	PluginType string // such as "connection"; empty for a base setting
	Plugin     string // such as "ssh"
	Name       string
	Kind       Kind
	Default    value.Value // nil for none
	Doc        string
	Secret     bool // its value is never shown
	// Honoured says that Shevek obeys it, or has no use for what it tunes, such as cows. A user
	// who sets any other is warned.
	Honoured bool

	// Each is a list separated by spaces. Of several sources the last that is set wins.
	ini, env, vars, choices string
}

// ID is the text of the setting's handle: NAME, or plugin.name.
func (s *Setting) ID() string {
	if s.Plugin == "" {
		return s.Name
	}
	return s.Plugin + "." + s.Name
}

// IniKeys returns the setting's keys in ansible.cfg, each as section.key.
func (s *Setting) IniKeys() []string { return strings.Fields(s.ini) }

// EnvNames returns the setting's environment variables.
func (s *Setting) EnvNames() []string { return strings.Fields(s.env) }

// VarNames returns the variables that set it for one host.
func (s *Setting) VarNames() []string { return strings.Fields(s.vars) }

// Choices returns the values that it may have, or nothing if it may have any.
func (s *Setting) Choices() []string { return strings.Fields(s.choices) }

// Settings returns the whole table, which the caller must not change: the base
// settings, then those of each plugin.
func Settings() []*Setting { return table().rows }

type settingTable struct {
	rows []*Setting
	byID map[string]*Setting
}

var table = sync.OnceValue(func() settingTable {
	t := settingTable{byID: make(map[string]*Setting, 300)}
	add := func(pluginType, plugin string, rows []Setting) {
		for i := range rows {
			s := &rows[i]
			s.PluginType = pluginType
			s.Plugin = plugin
			t.rows = append(t.rows, s)
			t.byID[s.ID()] = s
		}
	}
	add("", "", baseSettings())
	add("become", "community.general.doas", doasSettings())
	add("become", "su", suSettings())
	add("become", "sudo", sudoSettings())
	add("callback", "ansible.posix.json", jsonSettings(4))
	add("callback", "ansible.posix.jsonl", jsonSettings(0))
	add("callback", "ansible.posix.profile_roles", profileRolesSettings())
	add("callback", "ansible.posix.profile_tasks", profileTasksSettings())
	add("callback", "default", callbackSettings())
	add("callback", "junit", junitSettings())
	add("callback", "tree", treeSettings())
	add("connection", "community.docker.docker", dockerSettings())
	add("connection", "containers.podman.podman", podmanSettings())
	add("connection", "ssh", sshSettings())
	add("inventory", "constructed", constructedSettings())
	add("inventory", "generator", generatorSettings())
	add("inventory", "script", scriptSettings())
	add("shell", "sh", shSettings())
	add("shevek", "shevek", shevekSettings())
	return t
})

const (
	yes = value.Bool(true)
	no  = value.Bool(false)

	// home starts a default that lies under the ANSIBLE_HOME setting.
	home = "{{ ANSIBLE_HOME }}"
)

func words(text string) value.Value { return value.Strs(strings.Fields(text)) }

func pluginPath(kind string) value.Value {
	return value.Str(home + "/plugins/" + kind + ":/usr/share/ansible/plugins/" + kind)
}

func networkFactsModules() value.Value {
	const platforms = "cisco.asa.asa arista.eos.eos frr.frr.frr cisco.ios.ios cisco.iosxr.iosxr junipernetworks.junos.junos " +
		"cisco.nxos.nxos vyos.vyos.vyos extreme.exos.exos extreme.slxos.slxos extreme.voss.voss community.network.ironware"
	m := &value.Map{}
	for full := range strings.FieldsSeq(platforms) {
		short := full[strings.LastIndexByte(full, '.')+1:]
		m.Set(short, value.Str("ansible.legacy."+short+"_facts")).Set(full, value.Str(full+"_facts"))
	}
	return m
}
