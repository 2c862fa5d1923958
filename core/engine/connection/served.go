package connection

import (
	"net"
	"strconv"

	"shevek/core/delivery"
	"shevek/core/value"
)

// ServedVariable is set by the inventory that sim serve writes: to its address for each
// simulated host, and to true for every other.
const ServedVariable = "shevek_served"

// ServedAt returns the value of ServedVariable, or "" unless the run is against a served fleet.
func (s *Settings) ServedAt() string {
	if s.run.Reroute != nil {
		return ""
	}
	served, _ := s.host.Written.Lookup(ServedVariable)
	if served == nil || !value.Truth(served) {
		return ""
	}
	return value.Text(served)
}

// checkServed refuses a task that would leave a served fleet for a real machine.
func (s *Settings) checkServed(t delivery.Target) error {
	served := s.ServedAt()
	if served == "" || served == net.JoinHostPort(t.Place.SSH.Host, strconv.Itoa(t.Place.SSH.Port)) {
		return nil
	}
	return value.Problemf(nil, "The inventory is that of 'sim serve', but this task would reach the real %s.", t.Name).
		WithRemedy("Run with --sim, which simulates every host. To let such tasks run for real, add -e '{" + ServedVariable + ": false}'.")
}

// MayChangeController says why a task may not change the controller, if its host is one of a served fleet.
func (s *Settings) MayChangeController() error {
	return s.checkServed(delivery.Target{Name: "controller"})
}
