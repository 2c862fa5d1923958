package machine

import (
	"bytes"
	"cmp"
	"debug/buildinfo"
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

// isShevek reports whether the content of a file is a build of this program.
func (m *Machine) isShevek(content []byte) bool {
	if cached := m.Spec.Agent; cached != nil && bytes.Equal(content, cached.Content) { // at once, while the file shares it
		return true
	}
	info, err := buildinfo.Read(bytes.NewReader(content))
	return err == nil && info.Main.Path == "shevek"
}
