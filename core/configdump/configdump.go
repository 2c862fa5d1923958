// Package configdump writes settings out as ansible-config does: described, with their values, or as a new file.
package configdump

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/secret"
	"shevek/core/value"
)

// Options say which settings are wanted, and in what form.
type Options struct {
	Type        string                // base, all or one of PluginTypes
	Plugins     []string              // of that type; none for all
	Format      string                // each method names those that it has
	OnlyChanged bool                  // Dump leaves out the settings that have their default
	Disabled    bool                  // Init makes each setting a comment
	InPython    []config.PluginOption // are chosen too
}

// Selection is the chosen settings of one configuration.
type Selection struct {
	Options
	Config   *config.Config
	Secrets  *secret.Set // masked in values; nil reveals them
	settings []*config.Setting
}

// PluginTypes are those that --type takes, in the order of the output. Ours comes last.
func PluginTypes() []string {
	return strings.Fields("become cache callback cliconf connection httpapi inventory lookup netconf shell vars shevek")
}

func (sel *Selection) hasBase() bool { return sel.Type == "base" || sel.Type == "all" }

// Select picks the settings that the options name, and warns of a plugin that has none.
func Select(cfg *config.Config, o Options, secrets *secret.Set, warnf func(string, ...any)) *Selection {
	sel := &Selection{Options: o, Config: cfg, Secrets: secrets}
	var plugins []string
	for _, name := range o.Plugins {
		plugins = append(plugins, strings.TrimPrefix(name, "ansible.builtin."))
	}
	for _, s := range config.Settings() {
		if sel.Type == "all" || sel.Type == cmp.Or(s.PluginType, "base") && (sel.hasBase() || plugins == nil || slices.Contains(plugins, s.Plugin)) {
			sel.settings = append(sel.settings, s)
		}
	}
	for _, option := range o.InPython {
		sel.settings = append(sel.settings, option.Setting)
	}
	for _, name := range plugins {
		if !slices.ContainsFunc(sel.settings, func(s *config.Setting) bool { return s.Plugin == name }) {
			warnf("Shevek has no settings for a %s plugin '%s'.", sel.Type, name)
		}
	}
	return sel
}

func (sel *Selection) encode(v value.Value) (string, error) {
	if sel.Format == "json" {
		return value.JSON{Indent: "    ", SortKeys: true, ASCII: true}.Format(v)
	}
	return value.YAML{SortKeys: true, ASCII: true}.Format(v)
}

// Validate returns an error for each key (format ini) or environment variable (env) that is not a setting.
func (sel *Selection) Validate() error {
	var known []string
	for _, s := range slices.Concat(config.Settings(), sel.settings) {
		if s.Plugin == "" || s.Plugin == "shevek" || slices.Contains(sel.settings, s) {
			known = slices.Concat(known, s.IniKeys(), s.EnvNames())
		}
	}
	for _, s := range sel.Config.GalaxyServers() {
		known = slices.Concat(known, s.Setting.IniKeys(), s.Setting.EnvNames())
	}
	var faults []error
	for _, e := range sel.Config.IniEntries() {
		if name := e.Section + "." + e.Key; sel.Format == "ini" && !slices.Contains(known, name) {
			faults = append(faults, value.Problemf(e.Pos, "'%s' in [%s] is not a setting of --type %s.", e.Key, e.Section, sel.Type).WithRemedy(value.DidYouMean(name, known)))
		}
	}
	for _, pair := range sel.Config.Environ() {
		name, _, _ := strings.Cut(pair, "=")
		ours := strings.HasPrefix(name, "ANSIBLE_") || strings.HasPrefix(name, "SHEVEK_")
		if sel.Format == "env" && ours && name != "ANSIBLE_CONFIG" && !slices.Contains(known, name) {
			faults = append(faults, value.Problemf(nil, "The environment variable %s is not a setting of --type %s.", name, sel.Type).WithRemedy(value.DidYouMean(name, known)))
		}
	}
	return errors.Join(faults...)
}
