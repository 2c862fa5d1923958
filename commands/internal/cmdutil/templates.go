package cmdutil

import (
	"strings"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/template"
	"shevek/core/value"
)

// newTemplates returns the template engine for the settings and vault keys of a command.
func (env *Env) newTemplates(cfg *config.Config, s *Sources) *template.Engine {
	o := template.Options{
		Keys: s.Reader.Keys, Secrets: env.Secrets, Environ: env.Environ, Warn: env.Console.Warn,
		AllowBrokenConditionals: cfg.Bool(config.AllowBrokenConditionals),
		Deprecated:              env.Console.Deprecated,
		Terminal:                env.Console,
		Guard:                   s.guard,
		Passwords:               env.Passwords,
		PythonPlugins:           s.Bridge,
		Setting:                 func(name string) (value.Value, string, bool) { return env.lookupSetting(cfg, s.Bridge, name) },
		MatchHosts: func(pattern string) []string {
			if s.Inventory == nil { // it is still being read
				return nil
			}
			var noLimit inventory.Pattern
			hosts, err := s.Inventory.Select(inventory.ParsePattern(pattern), noLimit)
			if err != nil { // to Ansible's lookup that is no hosts, whatever host_pattern_mismatch says
				env.Console.Warn(value.AsProblem(err))
			}
			names := make([]string, len(hosts))
			for i, h := range hosts {
				names[i] = h.Name
			}
			return names
		},
	}
	if cfg.IsSet(config.DefaultManagedStr) {
		o.Managed = cfg.String(config.DefaultManagedStr)
	}
	for _, name := range cfg.List(config.DefaultJinja2Extensions) {
		switch name {
		case "jinja2.ext.do", "jinja2.ext.ExprStmtExtension":
			o.Extensions.Do = true
		case "jinja2.ext.loopcontrols", "jinja2.ext.LoopControlExtension":
			o.Extensions.LoopControls = true
		default:
			env.Console.Warn(value.Problemf(cfg.Get(config.DefaultJinja2Extensions).Origin.Pos, "The Jinja extension '%s' is not loaded.", name).
				WithRemedy("Shevek has jinja2.ext.do and jinja2.ext.loopcontrols."))
		}
	}
	return template.New(o)
}

// lookupSetting finds NAME, or TYPE/PLUGIN/OPTION, in the settings table, or else among the options of a plugin in Python.
func (env *Env) lookupSetting(cfg *config.Config, b *bridge.Bridge, name string) (v value.Value, origin string, ok bool) {
	parts := strings.SplitN(name, "/", 3)
	if len(parts) == 3 {
		name = parts[1] + "." + parts[2]
	}
	for _, setting := range config.Settings() {
		if setting.ID() == name {
			resolved := cfg.Of(setting)
			return resolved.Value, resolved.Origin.String(), true
		}
	}
	if len(parts) == 3 {
		for _, option := range env.PluginOptions(b, parts[0], parts[1]) {
			if option.Setting.Name == parts[2] {
				return option.Value, option.Origin, true
			}
		}
	}
	return nil, "", false
}
