package machine

import (
	"cmp"
	"path"

	"shevek/core/delivery/agent"
)

// giveAgent puts the spec's agent, if it has one, where an earlier run as root would have.
func (m *Machine) giveAgent() error {
	cached := m.Spec.Agent
	if cached == nil {
		return nil
	}
	return cmp.Or(m.Root.MakeAll(path.Dir(cached.Path), agent.SharedMode), m.Root.ShareFile(cached.Path, cached.Content, agent.SharedMode))
}
