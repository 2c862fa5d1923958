package engine

import (
	"net"
	"strconv"

	"shevek/core/delivery"
	"shevek/core/value"
)

// servedVariable is set by the inventory that sim serve writes: to its address for each
// simulated host, and to true for every other.
const servedVariable = "shevek_served"

// servedAt returns the value of servedVariable, or "" unless the run is against a served fleet.
func (a *attempt) servedAt() string {
	served, _ := a.where.Lookup(servedVariable)
	if served == nil || a.Reroute != nil || !value.Truth(served) {
		return ""
	}
	return value.Text(served)
}

// checkServed refuses a task that would leave a served fleet for a real machine.
func (a *attempt) checkServed(t delivery.Target) error {
	served := a.servedAt()
	if served == "" || served == net.JoinHostPort(t.Place.SSH.Host, strconv.Itoa(t.Place.SSH.Port)) {
		return nil
	}
	return value.Problemf(nil, "The inventory is that of 'sim serve', but this task would reach the real %s.", t.Name).
		WithRemedy("Run with --sim, which simulates every host. To let such tasks run for real, add -e '{" + servedVariable + ": false}'.")
}
