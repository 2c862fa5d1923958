package container

import (
	"context"
	"maps"
	"path"
	"slices"

	"shevek/simnode/container/inside"
	"shevek/simnode/internal/vfs"
)

// setUp makes the container what the node describes.
func (n *Node) setUp(ctx context.Context, image image) error {
	spec := n.described.Spec
	users := append([]string{image.Config.User}, valuesOf(n.described.Container.Args, "--user", "-u")...)
	plan := inside.Plan{
		User: users[len(users)-1], Plain: n.IsPlain(), Boots: n.boots(), Agent: n.startsWithAgent(),
		Packages: spec.Packages, Accounts: spec.Accounts, Guest: spec.Guest, UnixGroups: spec.UnixGroups, Sudoers: spec.Sudoers,
		Without: spec.Without, Failing: spec.Failing, Mounts: n.mounts(), Services: spec.Services, DpkgLock: spec.DpkgLock,
	}
	if spec.Distribution.Python == "" {
		plan.Without = append(slices.Clip(plan.Without), "python", "python[0-9]*", "platform-python*")
	}
	for _, f := range spec.Files {
		content := []byte(f.Content)
		f.Content = ""
		plan.Files = append(plan.Files, inside.File{File: f, Content: content})
	}
	reply, err := n.ask(ctx, inside.Request{SetUp: &plan})
	n.user = reply.User
	return err
}

// IsPlain reports whether the node has neither users nor faults, so that its tasks run as under the engine's exec.
func (n *Node) IsPlain() bool { return len(n.described.Users) == 0 && !n.described.AnyUser }

// startsWithAgent is false where, as on a simulated node, the agent's upload is part of what is being tried.
func (n *Node) startsWithAgent() bool { return len(n.described.Faults)+len(n.described.Mounts) == 0 }

// mounts returns one for each folder, with all the limits that the node and its faults give it.
func (n *Node) mounts() (mounts []vfs.Mount) {
	byPath := map[string]*vfs.Mount{}
	for _, m := range n.described.Spec.Mounts {
		dir := path.Clean(m.Path)
		if byPath[dir] == nil {
			byPath[dir] = &vfs.Mount{Path: dir, FreeBlocks: inside.Unlimited, FreeInodes: inside.Unlimited}
		}
		m.Change(byPath[dir])
	}
	for _, dir := range slices.Sorted(maps.Keys(byPath)) {
		mounts = append(mounts, *byPath[dir])
	}
	return mounts
}
