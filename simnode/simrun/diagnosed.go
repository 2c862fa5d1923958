package simrun

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/diagnose"
	"shevek/core/diagnose/finding"
	"shevek/simnode"
)

// FleetFileMark starts what FleetFile returns.
const FleetFileMark = "# Hosts as shevek diagnose found them."

const fleetFileHead = FleetFileMark + ` It holds no password or key.
# To see on them what Ansible would do: shevek playbook … --sim THIS_FILE --delivery ansible
`

// FleetFile describes the hosts for the simulator, and warns of what that cannot reproduce. With an
// image, those that could be reached are containers.
func FleetFile(hosts []*diagnose.Host, image string, warnf func(string, ...any)) ([]byte, error) {
	head := fleetFileHead
	if image != "" {
		head = imageFileHead
		warnOfImage(hosts, image, warnf)
	}
	var fleet simnode.Fleet
	var losses []string
	lacking := map[string][]string{} // the hosts of each loss
	for _, h := range hosts {
		node, lost := simulated(h)
		if image != "" && h.Down == "" {
			node, lost = containerLike(h, image)
		}
		fleet.Nodes = append(fleet.Nodes, node)
		if what := strings.Join(lost, "; "); what != "" {
			if lacking[what] == nil {
				losses = append(losses, what)
			}
			lacking[what] = append(lacking[what], h.Name)
		}
	}
	for _, what := range losses {
		const few = 5
		names := lacking[what]
		if len(names) > few {
			names = append(names[:few], fmt.Sprintf("and %d more", len(names)-few))
		}
		warnf("The fleet file does not reproduce this of %s: %s", strings.Join(names, ", "), what)
	}
	text, err := fleet.Marshal()
	return append([]byte(head), text...), err
}

// simulated returns the node that is like a host, and what it lacks.
func simulated(h *diagnose.Host) (node simnode.Node, lost []string) {
	node = simnode.Node{Name: h.Name, Groups: h.Groups}
	if h.Down != "" {
		fault := map[diagnose.Cause]simnode.Fault{
			diagnose.Refused: simnode.Refused, diagnose.TimedOut: simnode.Hang,
			diagnose.HostKey: simnode.ChangedHostKey, diagnose.LoginFailed: simnode.FailedLogin,
		}[h.Down]
		if fault == "" {
			lost = []string{string(h.Down) + ", for which it has a connection that drops"}
		}
		node.AnyUser = true
		node.Faults = []simnode.Fault{cmp.Or(fault, simnode.DropAfter.With("0"))}
		return node, lost
	}
	node, lostOfLogin := loginLike(h)
	major, _, _ := strings.Cut(h.Distribution, ".")
	if i := slices.IndexFunc([]string{h.Distribution, major}, simnode.KnownDistribution); i >= 0 {
		node.Distribution = []string{h.Distribution, major}[i]
	} else {
		lost = append(lost, "the distribution "+cmp.Or(h.Distribution, "that it has"))
	}
	node.Python = finding.MinorVersion(h.Python)
	if h.Python == diagnose.UnknownPython {
		node.Python = ""
	} else if h.Python != "" && !strings.HasPrefix(h.Python, "3.") {
		node.Python = "3.6"
		lost = append(lost, "Python "+h.Python+", for which it has 3.6, also too old")
	}
	lostOfContents := addContents(&node, h)
	return node, slices.Concat(lost, lostOfLogin, lostOfContents)
}

// loginLike returns a node that has a host's login, its faults and its mounts, and what it lacks of those.
func loginLike(h *diagnose.Host) (node simnode.Node, lost []string) {
	node = simnode.Node{Name: h.Name, Groups: h.Groups}
	node.Users = []simnode.User{{Name: h.Login.Name, Home: h.Login.Home, Sudo: simnode.SudoNoPassword}}
	b := h.Become
	if b.Rules != nil {
		node.Users[0].Sudo = simnode.SudoNever
	}
	if h.Login.Name == "" {
		node.Users = nil
		node.AnyUser = true
	}
	if b.User != "" && b.User != "root" && b.User != h.Login.Name && b.WithTTY != diagnose.BecomeFailed {
		node.Users = append(node.Users, simnode.User{Name: b.User})
	}
	if b.WithTTY == diagnose.BecomeFailed || b.Method != "" && b.Method != "sudo" {
		lost = append(lost, "how "+b.Method+" behaves")
	}
	for _, has := range []struct {
		found bool
		fault simnode.Fault
	}{
		{b.Plain == diagnose.RequireTTY, simnode.RequireTTY},
		{b.WithTTY == diagnose.WrongPassword, simnode.SudoPassword.With("not-the-one-given")},
		{b.WithTTY != diagnose.WrongPassword && b.NeedsPassword, simnode.SudoPassword},
		{b.WithTTY == diagnose.NotInSudoers, simnode.NotInSudoers},
		{b.LacksSetfacl, simnode.NoSetfacl}, {h.HomeMissing, simnode.NoHome}, {h.Python == "", simnode.NoPython},
		{h.Noisy, simnode.NoisyLogin}, {h.SFTP == diagnose.No && !h.Noisy, simnode.NoSFTP},
	} {
		if has.found {
			node.Faults = append(node.Faults, has.fault)
		}
	}
	for _, f := range h.Folders {
		addFolder(&node, h, f)
	}
	lost = append(lost, addObstacles(&node, h)...)
	return node, lost
}

// addFolder gives a temporary folder that is at fault a mount of its own, or another owner.
func addFolder(node *simnode.Node, h *diagnose.Host, f diagnose.Folder) {
	mount := simnode.Mount{Path: f.Path, NoExec: f.NoExec, ReadOnly: f.ReadOnly}
	if home := h.Login.Home; strings.HasPrefix(f.Path, home+"/") && len(f.Mount) <= len(home) {
		mount.Path = home
	}
	if f.Full() {
		mount.Free = new(int64(0)) // what is left would hold Shevek's payloads, which are smaller
	}
	if f.NoInodes() {
		mount.FreeInodes = new(int64(0))
	}
	known := slices.ContainsFunc(node.Mounts, func(m simnode.Mount) bool { return m.Path == mount.Path })
	if mount != (simnode.Mount{Path: mount.Path}) && !known {
		node.Mounts = append(node.Mounts, mount)
	}
	if !f.Writable && !f.ReadOnly && (!h.HomeMissing || !strings.HasPrefix(h.Login.Home, f.Path)) {
		if node.Paths == nil {
			node.Paths = map[string]simnode.Path{}
		}
		node.Paths[f.Path] = simnode.Path{Directory: true}
	}
}
