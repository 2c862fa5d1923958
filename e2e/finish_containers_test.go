//go:build containers

package e2e

import (
	"fmt"
	"testing"

	"shevek/e2e/lab"
)

// cutter is an init script that ends the connection, and then goes on printing.
const cutter = `#!/bin/sh
[ "$1" = start ] || exit 3
kill $(pidof sshd-session)
for i in 1 2 3; do sleep 0.2; echo said; echo said >&2; done
touch /tmp/finished
`

func TestCommandThatCutsItsConnectionFinishes(t *testing.T) {
	t.Parallel()
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe()})
	dir, node := workdir(t, fleet.Access, nil), openConsole(t, fleet.Nodes[0])
	node.sh("cat >/etc/init.d/cutter <<'END'\n" + cutter + "END\nchmod 755 /etc/init.d/cutter")
	const command, service = "-a '/etc/init.d/cutter start'", "-m service -a 'name=cutter state=started use=service'"
	for _, c := range [][2]string{
		{"!requiretty", command + " -e ansible_pipelining=true"},
		{"!requiretty", command + " -e ansible_ssh_use_tty=false"},
		{"!requiretty", service},
		{"requiretty", service},
	} {
		node.sh("echo 'Defaults " + c[0] + "' >/etc/sudoers.d/tty")
		for _, mode := range []string{"agent", "shell"} {
			expect(t, dir, fmt.Sprintf("ansible n1 -i nodes.ini -b --delivery %s %s", mode, c[1]), 4, "UNREACHABLE")
			if node.sh("timeout 30 sh -c 'until rm /tmp/finished; do sleep 0.05; done' 2>/dev/null && echo yes") != "yes\n" {
				t.Errorf("%s, %s: the command did not finish", mode, c)
			}
		}
	}
}
