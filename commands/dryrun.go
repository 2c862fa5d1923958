package commands

import (
	"slices"

	"shevek/core/config"
	"shevek/core/confine"
	"shevek/core/engine/connection"
	"shevek/core/value"
)

// newGuard returns what holds back the project's code if the command promises to change nothing.
func (inv *invocation) newGuard(cfg *config.Config) *confine.Guard {
	if inv.completing {
		return &confine.Guard{Why: "completion", RunsNothing: true}
	}
	why := inv.dryRun
	for _, flag := range []string{"list-hosts", "list-tasks", "list-tags", "syntax-check", "check"} {
		if inv.Bool(flag) {
			why = "--" + flag
		}
	}
	if inv.simulates() {
		why = "--sim"
	}
	guard := &confine.Guard{Why: why, Allowed: cfg.List(config.DryRunAllow)}
	inv.closers = append(inv.closers, guard.Close)
	return guard
}

// guardServedFleet treats a run with the inventory of sim serve as a simulated one.
func (s *sources) guardServedFleet() {
	isServed := func(vars *value.Map) bool { return vars.Has(connection.ServedVariable) }
	if lifted, given := s.extraVars.Get(connection.ServedVariable); given && !value.Truth(lifted) {
		return
	}
	if slices.ContainsFunc(s.inventory.SourceLayers(), isServed) {
		s.guard.Why = "sim serve"
		s.bridge.Simulated = true
	}
}
