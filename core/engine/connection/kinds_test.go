package connection

import (
	"slices"
	"testing"

	"shevek/core/config"
)

// A type without such rows would be missing from doc and config, and its address would be neither
// a delegate's own nor safe from a node's facts.
func TestKindsAgreeWithTheSettings(t *testing.T) {
	addressed := map[string]bool{}
	for _, s := range config.Settings() {
		if s.PluginType != "connection" {
			continue
		}
		if kindOf(s.Plugin).locate == nil {
			t.Errorf("%s is a setting of no type of connection", s.ID())
		}
		if slices.Contains(s.VarNames(), "inventory_hostname") {
			addressed[s.Plugin] = true
		}
	}
	for _, k := range kinds() {
		if k.locate == nil || k.names[0] == "local" {
			continue
		}
		if !slices.ContainsFunc(k.names, func(name string) bool { return addressed[name] }) {
			t.Errorf("%s needs a connection plugin in config's table, with an address whose variables start with inventory_hostname", k.names[0])
		}
	}
}
