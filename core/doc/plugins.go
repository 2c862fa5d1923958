package doc

import (
	"cmp"
	"strings"

	"shevek/core/config"
	"shevek/core/template"
	"shevek/core/value"
)

// ownPlugins returns the full names of what Shevek has of a type other than module: every
// filter, test and lookup, and of the other types those that have settings.
func ownPlugins(kind string) []string {
	names := template.PluginNames(kind)
	for _, s := range config.Settings() {
		if s.PluginType == kind {
			names = append(names, fullName(s.Plugin))
		}
	}
	return names
}

func fullName(plugin string) string {
	if strings.Contains(plugin, ".") {
		return plugin
	}
	return "ansible.builtin." + plugin
}

func shortName(full string) string { return full[strings.LastIndexByte(full, '.')+1:] }

// ownPlugin makes the page of one of ownPlugins, with its settings as options.
func ownPlugin(kind, full string) *value.Map {
	options := &value.Map{}
	for _, s := range config.Settings() {
		if s.PluginType == kind && fullName(s.Plugin) == full {
			options.Set(s.Name, describeSetting(s))
		}
	}
	return value.NewMap(4).Set("name", value.Str(shortName(full))).Set("options", options).
		Set("short_description", value.Str("A "+kind+" plugin that is built into Shevek"))
}

func describeSetting(s *config.Setting) *value.Map {
	option := value.NewMap(6).Set("description", value.Str(s.Doc)).Set("type", value.Str(string(cmp.Or(s.Kind, config.Raw))))
	if s.Default != nil {
		option.Set("default", s.Default)
	}
	add := func(source string, entry *value.Map) {
		option.Set(source, value.NewList(append(value.Items(at(option, source)), entry)...))
	}
	for _, name := range s.EnvNames() {
		add("env", value.NewMap(1).Set("name", value.Str(name)))
	}
	for _, name := range s.IniKeys() {
		section, key, _ := strings.Cut(name, ".")
		add("ini", value.NewMap(2).Set("key", value.Str(key)).Set("section", value.Str(section)))
	}
	for _, name := range s.VarNames() {
		add("vars", value.NewMap(1).Set("name", value.Str(name)))
	}
	return option
}
