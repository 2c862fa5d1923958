package config

import (
	"slices"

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
		if r.Origin.Source == FromDefault || obeyed[r.Origin.Name] {
			continue
		}
		if usual, _ := c.convert(s, c.defaultOf(s)); value.Text(usual.Value) == value.Text(r.Value) {
			continue
		}
		obeyed[r.Origin.Name] = true // one warning is enough
		warnings = append(warnings, value.Problemf(r.Origin.Pos, "Shevek does not honour the setting %s, set by %s.", s.Name, r.Origin.describe()))
	}
	return warnings
}
