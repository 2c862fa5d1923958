package check

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/engine/connection"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Where returns the place at which a setting was given, or nil if it has its default.
func Where(origin config.Origin) *value.Pos {
	if origin.Source == config.FromEnv {
		return &value.Pos{Source: &value.Source{Name: "$" + origin.Name}}
	}
	return origin.Pos
}

func unhonoured(name string, warning *value.Problem) Finding {
	if warning == nil {
		return NativeUnless(Setting, name, nil)
	}
	return Refused(Setting, name, &value.Problem{Summary: warning.Summary, Remedy: "See whether the project can do without it, and then remove it."})
}

func (c *Checker) settings() {
	cfg := c.run.Config
	strategies := cfg.Get(config.DefaultStrategyPluginPath)
	for _, choice := range cfg.Choices() {
		if choice.Origin.Name == strategies.Origin.Name && strings.Contains(value.Text(strategies.Value), "mitogen") {
			choice.Unhonoured = nil // its strategies stand for Shevek's own
		}
		c.Add(unhonoured(choice.Origin.Name, choice.Unhonoured), Where(choice.Origin))
	}
	for kind, setting := range map[Kind]config.Key{Connection: config.DefaultTransport, Become: config.DefaultBecomeMethod, Strategy: config.DefaultStrategy} {
		given := cfg.Get(setting)
		if cfg.IsSet(setting) {
			c.chosen(kind, given.Value, Where(given.Origin))
		}
	}
	c.variables(c.run.ExtraVars)
}

// chosen judges the name of a connection, become, shell or strategy plugin.
func (c *Checker) chosen(kind Kind, v value.Value, at *value.Pos) {
	name := value.Text(v)
	if value.IsNull(v) {
		return
	} else if template.IsTemplate(name) {
		c.scan(v, template.Inline)
		c.skip(value.Problemf(at, "The name of the %s plugin is a template.", kind))
		return
	}
	var err error
	switch kind {
	case Connection:
		var path string
		if path, err = c.run.Connections().CheckKind(name); err == nil && path != "" {
			c.Add(BridgedUnless(kind, name, path, c.run.Bridge.WithoutCore("The connection '"+name+"'")), at)
			return
		}
	case Become:
		err = connection.CheckBecomeMethod(name)
	case Shell:
		err = connection.CheckShell(name)
	default:
		err = engine.CheckStrategy(name)
	}
	c.Add(NativeUnless(kind, playbook.ShortName(name), err), at)
}

func settingVariables() set[string] {
	names := set[string]{}
	for _, setting := range config.Settings() {
		for _, name := range setting.VarNames() {
			names.add(name)
		}
	}
	return names
}

// variables looks into a mapping of variables, for templates and for those that are settings.
func (c *Checker) variables(m *value.Map) {
	if m == nil || c.scanned[m] {
		return
	}
	c.scan(m, template.Inline)
	for name, v := range m.All() {
		c.noteType(name, v)
		at := cmp.Or(m.KeyPos(name), value.PosOf(v))
		switch {
		case name == "ansible_connection":
			c.chosen(Connection, v, at)
		case name == "ansible_become_method":
			c.chosen(Become, v, at)
		case name == "ansible_shell_type":
			c.chosen(Shell, v, at)
		case c.settingVariables[name]:
			alone := c.run.Config.ForHost(func(asked string) (value.Value, bool, error) { return v, asked == name, nil })
			c.Add(unhonoured(name, cmp.Or(alone.Unhonoured()...)), at)
		}
	}
}

func (c *Checker) inventory() {
	hosts := c.run.Inventory
	for _, reading := range hosts.Readings() {
		at := &value.Pos{Source: &value.Source{Name: reading.Source}}
		if reading.InPython {
			c.Add(BridgedUnless(Inventory, reading.Plugin, c.pluginFile(bridge.Inventories, reading.Plugin), nil), at)
		} else {
			c.Add(NativeUnless(Inventory, reading.Plugin, nil), at)
		}
	}
	for _, source := range hosts.Sources() {
		if info, err := os.Stat(source); err == nil && info.IsDir() {
			c.hostVariablesIn(source)
		} else if err == nil {
			c.hostVariablesIn(filepath.Dir(source))
		}
	}
	for _, layer := range hosts.SourceLayers() {
		c.variables(layer)
	}
}

func (c *Checker) pluginFile(kind bridge.Kind, name string) string {
	return c.run.Bridge.Find(kind, name, nil, bridge.NoneNative).Path
}

func (c *Checker) varsPlugins() {
	python := c.run.Bridge
	bridged := func(name, path string) Finding {
		return BridgedUnless(Vars, name, path, python.WithoutCore("The vars plugin '"+name+"'"))
	}
	own := python.OwnVarsPlugins()
	for _, path := range own {
		c.Add(bridged(strings.TrimSuffix(filepath.Base(path), ".py"), path), &value.Pos{Source: &value.Source{Name: path}})
	}
	at := Where(c.run.Config.Get(config.VariablePluginsEnabled).Origin)
	for _, name := range python.VarsEnabled {
		if playbook.ShortName(name) == inventory.FilesPlugin {
			c.Add(NativeUnless(Vars, inventory.FilesPlugin, nil), at)
		} else if path := c.pluginFile(bridge.Vars, name); path == "" {
			c.Add(Refused(Vars, name, c.Absent("vars plugin", name, "")), at)
		} else if !slices.Contains(own, path) {
			c.Add(bridged(name, path), at)
		}
	}
}
