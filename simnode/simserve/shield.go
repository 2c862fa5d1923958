package simserve

import (
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
	"shevek/simnode"
)

// CheckShielded refuses to serve a host whose host_vars, beside the inventory or in dir, would
// send a client to a real machine. They beat the inventory that is written for the fleet.
func CheckShielded(fleet simnode.Fleet, hosts *inventory.Inventory, dir string) error {
	view := inventory.View{Inventory: hosts, PlaybookDir: dir}
	for _, node := range fleet.Nodes {
		host := hosts.Host(node.Name)
		if host == nil {
			continue
		}
		for _, name := range []string{"ansible_connection", "ansible_ssh_host", "ansible_ssh_port", "ansible_ssh_common_args"} {
			definitions, err := view.Explain(host, name)
			if err != nil {
				return err
			}
			if len(definitions) == 0 {
				continue
			}
			winner := definitions[len(definitions)-1]
			if strings.Contains(winner.Pos.String(), "/host_vars/") && leadsElsewhere(name, value.Text(winner.Value)) {
				return value.Problemf(winner.Pos, "%s cannot be served: its host_vars set %s, which would send its tasks to a real machine.", node.Name, name).
					WithRemedy("Move that variable into the inventory, or run the playbook with --sim.")
			}
		}
	}
	return nil
}

func leadsElsewhere(variable, text string) bool {
	switch variable {
	case "ansible_connection":
		return text != "ssh" && text != "ansible.builtin.ssh"
	case "ansible_ssh_common_args":
		text = strings.ToLower(text)
		return strings.Contains(text, "proxy") || strings.Contains(text, "-j") || strings.Contains(text, "{{")
	}
	return true
}
