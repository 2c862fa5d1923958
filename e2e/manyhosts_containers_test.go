//go:build containers

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"shevek/e2e/lab"
)

// TestOneSSHDForManyHosts sends more logins at once than sshd takes by default.
func TestOneSSHDForManyHosts(t *testing.T) {
	t.Parallel()
	const hosts = 16
	fleet := startFleet(t, lab.NodeSpec{Name: "n1", Recipe: lab.BareNodeRecipe(),
		Server: "mkdir -p /run/sshd && exec /usr/sbin/sshd -D -e -o PerSourcePenalties=yes"})
	port := fleet.Endpoints[0].Addr.Port()
	var inventory strings.Builder
	for i := range hosts { // a setting of its own keeps each host from sharing another's connection
		fmt.Fprintf(&inventory, "shared%d ansible_host=bastion ansible_sshpass_prompt=p%[1]d\n", i)
		fmt.Fprintf(&inventory, "jumped%d ansible_host=inner ansible_sshpass_prompt=p%[1]d\n", i)
		fmt.Fprintf(&inventory, "proxied%d ansible_host=127.0.1.%d\n", i, i+1)
	}
	dir := workdir(t, fleet.Access, map[string]string{"many.ini": inventory.String(), "config": fmt.Sprintf(`
Host bastion
  HostName 127.0.0.1
  Port %d
Host inner
  HostName 127.0.0.2
  ProxyJump bastion
Host 127.0.1.*
  ProxyCommand ssh -F config -W [%%h]:%%p bastion
Host *
  User ops
  IdentityFile id_ed25519
  UserKnownHostsFile known_hosts
  HostKeyAlias [127.0.0.1]:%[1]d
`, port)})
	for _, pattern := range []string{"shared*", "jumped*", "proxied*"} {
		text := expect(t, dir, fmt.Sprintf("ansible -i many.ini '%s' -f %d -T 60 -m raw -a 'id -un' --ssh-common-args='-F config'", pattern, hosts), 0)
		if done := strings.Count(text, "| CHANGED"); done != hosts {
			t.Errorf("%d of %s answered:\n%s", done, pattern, text)
		}
	}
}
