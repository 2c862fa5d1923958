// Package python holds what the packages below it share. Each of those gives the behaviour
// of one of Python's libraries, on plain Go types, for templates, modules, settings and
// inventories alike.
package python

import (
	"slices"
	"strings"
)

// LookupEnv returns the last value of key in a list of KEY=value.
func LookupEnv(env []string, key string) (string, bool) {
	for _, pair := range slices.Backward(env) {
		if name, text, _ := strings.Cut(pair, "="); name == key {
			return text, true
		}
	}
	return "", false
}

// Environ is a list of KEY=value.
type Environ []string

// Lookup is LookupEnv.
func (e Environ) Lookup(key string) (string, bool) { return LookupEnv(e, key) }
