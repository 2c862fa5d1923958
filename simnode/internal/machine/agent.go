package machine

import (
	"cmp"
	"path"

	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

// giveAgent puts the spec's agent, if it has one, where an earlier run as the user would have.
func (m *Machine) giveAgent(root vfs.View, user string) error {
	fields := findEntry(root, "passwd", user)
	if m.Spec.Agent == nil || fields == nil {
		return nil
	}
	uid := simutil.Number(fields[2])
	gid := simutil.Number(fields[3])
	file := m.Spec.Agent.Path(uid)
	return cmp.Or(root.MakeAll(path.Dir(file), 0o700), root.Chown(path.Dir(file), uid, gid),
		root.ShareFile(file, m.Spec.Agent.Content, 0o700), root.Chown(file, uid, gid))
}

func (m *Machine) giveAgents() error {
	err := m.giveAgent(m.Root, "root")
	for _, account := range m.Spec.Accounts {
		err = cmp.Or(err, m.giveAgent(m.Root, account.Name))
	}
	return err
}
