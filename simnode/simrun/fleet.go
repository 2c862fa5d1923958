package simrun

import (
	"os"
	"path"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
	"shevek/simnode"
)

// Describe returns the fleet, or for one with no nodes a fleet like the inventory. Its nodes are in
// the groups of both. Beside a fleet, hosts may be nil.
func Describe(fleet simnode.Fleet, hosts *inventory.Inventory) simnode.Fleet {
	fleet.Nodes = slices.Clone(fleet.Nodes)
	if len(fleet.Nodes) == 0 {
		fleet.Nodes = nodesLike(hosts)
	}
	fleet.Agent, _ = os.Executable() // without it, nodes start with none
	for i := 0; hosts != nil && i < len(fleet.Nodes); i++ {
		node := &fleet.Nodes[i]
		h := hosts.Host(fleet.Nodes[i].Name)
		if h != nil {
			node.Groups = slices.Concat(node.Groups, slices.DeleteFunc(hosts.GroupNames(h), func(name string) bool { return name == inventory.Ungrouped }))
		}
	}
	return fleet
}

// nodesLike returns a node for each host but the controller. It takes any user, and has the
// Python that the host's variables name.
func nodesLike(hosts *inventory.Inventory) (nodes []simnode.Node) {
	for _, h := range hosts.Hosts() {
		if inventory.IsLocalhost(h.Name) {
			continue
		}
		node := simnode.Node{Name: h.Name, AnyUser: true, Systemd: true}
		python := plainVariable(hosts, h, "ansible_python_interpreter")
		if version, ok := strings.CutPrefix(python, "/usr/bin/python3."); ok && strings.Trim(version, "0123456789") == "" {
			node.Python = "3." + version
		} else if path.IsAbs(python) && strings.TrimPrefix(python, "/usr") != "/bin/python3" {
			node.Paths = map[string]simnode.Path{python: {Link: "/usr/bin/python3"}}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

// plainVariable returns an inventory variable that is one word and no template, or "".
func plainVariable(hosts *inventory.Inventory, h *inventory.Host, name string) string {
	layers, _ := hosts.Layers(h) // a task reports a file that cannot be read
	for _, layer := range slices.Backward(layers) {
		if text := value.Field[value.String](layer, name).Text; strings.ContainsAny(text, "{ ") {
			break
		} else if layer.Has(name) {
			return text
		}
	}
	return ""
}
