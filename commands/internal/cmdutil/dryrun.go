package cmdutil

import (
	"slices"

	"shevek/core/config"
	"shevek/core/confine"
	"shevek/core/engine/connection"
	"shevek/core/value"
)

// newGuard returns what holds back the project's code if the command promises to change nothing.
func (env *Env) newGuard(cfg *config.Config, why string) *confine.Guard {
	if env.Completing {
		return &confine.Guard{Why: "completion", RunsNothing: true}
	}
	guard := &confine.Guard{Why: why, Allowed: cfg.List(config.DryRunAllow)}
	env.closers = append(env.closers, guard.Close)
	return guard
}

// guardServedFleet treats a run with the inventory of sim serve as a simulated one.
func (s *Sources) guardServedFleet() {
	isServed := func(vars *value.Map) bool { return vars.Has(connection.ServedVariable) }
	if lifted, given := s.ExtraVars.Get(connection.ServedVariable); given && !value.Truth(lifted) {
		return
	}
	if slices.ContainsFunc(s.Inventory.SourceLayers(), isServed) {
		s.guard.Why = "sim serve"
		s.Bridge.Simulated = true
	}
}
