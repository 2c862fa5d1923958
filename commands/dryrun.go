package commands

import (
	"shevek/core/config"
	"shevek/core/confine"
)

// newGuard returns what holds back the project's code if the command promises to change nothing, or nil.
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
	if why == "" {
		return nil
	}
	guard := &confine.Guard{Why: why, Allowed: cfg.List(config.DryRunAllow)}
	inv.closers = append(inv.closers, guard.Close)
	return guard
}
