package config

import (
	"slices"
	"sync"

	"shevek/core/value"
)

// Honoured reports whether Shevek obeys the setting.
func (s *Setting) Honoured() bool {
	id := s.ID()
	return slices.ContainsFunc(honoured(), func(k Key) bool { return k.id() == id })
}

// Unhonoured returns a warning for each key or environment variable that moves a
// setting from its default when Shevek obeys no setting that reads it.
func (c *Config) Unhonoured() []*value.Problem {
	obeyed := map[string]bool{}
	for _, k := range honoured() {
		s := table().byID[k.id()]
		for _, name := range slices.Concat(s.IniKeys(), s.EnvNames()) {
			obeyed[name] = true
		}
	}
	var warnings []*value.Problem
	for _, s := range Settings() {
		r := c.Of(s)
		if r.Origin.Source != FromDefault && !obeyed[r.Origin.Name] && !c.isUsual(s, r) {
			obeyed[r.Origin.Name] = true // one warning is enough
			warnings = append(warnings, notHonoured(s, r.Origin))
		}
	}
	return warnings
}

// Unhonoured is Config.Unhonoured for the host's variables.
func (h Host) Unhonoured() []*value.Problem {
	var warnings []*value.Problem
	for _, s := range unhonouredByVariable() {
		// A variable that cannot be evaluated gives no value to go without.
		if r, err := h.of(s, nil); err == nil && r.Origin.Source == FromVariable && !h.config.isUsual(s, r) {
			r.Origin.Pos = nil // so that it is said once, not for each host
			warnings = append(warnings, notHonoured(s, r.Origin))
		}
	}
	return warnings
}

var unhonouredByVariable = sync.OnceValue(func() []*Setting {
	executable := *table().byID["DEFAULT_EXECUTABLE"]
	executable.vars = "ansible_shell_executable" // Ansible obeys this variable, though its table does not list it
	return slices.DeleteFunc(append(slices.Clone(Settings()), &executable), func(s *Setting) bool { return s.vars == "" || s.Honoured() })
})

func (c *Config) isUsual(s *Setting, r Resolved) bool {
	usual, _ := c.convert(s, c.defaultOf(s))
	return value.Text(usual.Value) == value.Text(r.Value)
}

func notHonoured(s *Setting, origin Origin) *value.Problem {
	return value.Problemf(origin.Pos, "Shevek does not honour the setting %s, set by %s.", s.Name, origin.describe())
}
