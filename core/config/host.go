package config

import (
	"strings"

	"shevek/core/value"
)

// Vars returns a host's variable, with its templates evaluated, and whether it is defined.
type Vars func(name string) (value.Value, bool, error)

// Host resolves settings for one host. In each method, given is the value of the
// matching play keyword or flag, or nil. A variable beats it, and it beats the
// environment, the file and the default.
type Host struct {
	config *Config
	vars   Vars
}

// ForHost returns the settings as seen through a host's variables. It costs nothing.
func (c *Config) ForHost(vars Vars) Host { return Host{c, vars} }

// Get returns a setting's value with its origin.
func (h Host) Get(k Key, given value.Value) (Resolved, error) {
	return h.of(table().byID[k.id()], given)
}

func (h Host) of(s *Setting, given value.Value) (Resolved, error) {
	for rest := s.vars; rest != ""; { // from the last, which wins
		at := strings.LastIndexByte(rest, ' ')
		name := rest[at+1:]
		rest = rest[:max(at, 0)]
		v, defined, err := h.vars(name)
		if err != nil {
			return Resolved{}, err
		}
		if defined && !value.IsNull(v) {
			return h.config.convert(s, Resolved{v, Origin{FromVariable, name, value.PosOf(v)}})
		}
	}
	if !value.IsNull(given) {
		return h.config.convert(s, Resolved{given, Origin{Source: FromKeyword, Pos: value.PosOf(given)}})
	}
	return h.config.Of(s), nil
}

// Bool is Config.Bool for the host.
func (h Host) Bool(k Bool, given value.Value) (bool, error) {
	r, err := h.Get(k, given)
	return value.Truth(r.Value), err
}

// Int is Config.Int for the host.
func (h Host) Int(k Int, given value.Value) (int, error) {
	r, err := h.Get(k, given)
	return r.int(), err
}

// String is Config.String for the host.
func (h Host) String(k String, given value.Value) (string, error) {
	r, err := h.Get(k, given)
	return r.string(), err
}

// List is Config.List for the host.
func (h Host) List(k List, given value.Value) ([]string, error) {
	r, err := h.Get(k, given)
	return r.list(), err
}
