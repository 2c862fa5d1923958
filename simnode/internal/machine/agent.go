package machine

import (
	"cmp"
	"path"

	"shevek/simnode/internal/vfs"
)

// giveAgent puts the spec's agent, if it has one, where an earlier run as the user would have.
func (m *Machine) giveAgent(root vfs.View, user string) error {
	fields := findEntry(root, "passwd", user)
	if m.spec.Agent == nil || fields == nil {
		return nil
	}
	uid, gid := number(fields[2]), number(fields[3])
	file := m.spec.Agent.Path(uid)
	return cmp.Or(root.MakeAll(path.Dir(file), 0o700), root.Chown(path.Dir(file), uid, gid),
		root.ShareFile(file, m.spec.Agent.Content, 0o700), root.Chown(file, uid, gid))
}

func (m *Machine) giveAgents() error {
	err := m.giveAgent(m.root, "root")
	for _, account := range m.spec.Accounts {
		err = cmp.Or(err, m.giveAgent(m.root, account.Name))
	}
	return err
}
