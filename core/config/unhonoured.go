package config

import (
	"slices"
	"sync"

	"shevek/core/value"
)

// Choice is a key of the file, or an environment variable, that gives a setting a value.
type Choice struct {
	Origin Origin
	// Unhonoured is a warning if it moves the setting from its default, and Shevek obeys no setting that reads it.
	Unhonoured *value.Problem
}

// Choices returns each key and environment variable that is in effect, once.
func (c *Config) Choices() []Choice {
	obeyed := map[string]bool{}
	for _, s := range Settings() {
		if !s.Honoured {
			continue
		}
		for _, name := range slices.Concat(s.IniKeys(), s.EnvNames()) {
			obeyed[name] = true
		}
	}
	var choices []Choice
	for _, s := range Settings() {
		r := c.Of(s)
		if r.Origin.Source == FromDefault {
			continue
		}
		at := slices.IndexFunc(choices, func(known Choice) bool { return known.Origin.Name == r.Origin.Name })
		if at < 0 {
			at = len(choices)
			choices = append(choices, Choice{Origin: r.Origin})
		}
		if choices[at].Unhonoured == nil && !obeyed[r.Origin.Name] && !c.isUsual(s, r) {
			choices[at].Unhonoured = notHonoured(s, r.Origin)
		}
	}
	return choices
}

// Unhonoured returns the warnings of Choices.
func (c *Config) Unhonoured() (warnings []*value.Problem) {
	for _, choice := range c.Choices() {
		if choice.Unhonoured != nil {
			warnings = append(warnings, choice.Unhonoured)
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
	return slices.DeleteFunc(slices.Clone(Settings()), func(s *Setting) bool { return s.vars == "" || s.Honoured })
})

func (c *Config) isUsual(s *Setting, r Resolved) bool {
	usual, _ := c.convert(s, c.defaultOf(s))
	return value.Text(usual.Value) == value.Text(r.Value)
}

func notHonoured(s *Setting, origin Origin) *value.Problem {
	return value.Problemf(origin.Pos, "Shevek does not honour the setting %s, set by %s.", s.Name, origin.describe())
}
