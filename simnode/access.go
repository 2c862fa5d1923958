package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh/knownhosts"

	"shevek/core/system"
	"shevek/core/value"
)

// The files that WriteAccess writes.
const (
	InventoryFile  = "inventory.yml"
	KeyFile        = "id_ed25519"
	KnownHostsFile = "known_hosts"
	SSHConfigFile  = "ssh_config"
)

// WriteAccess stores in dir, which must exist, what clients need to reach a fleet that
// listens: an inventory for Ansible and Shevek, a configuration for ssh -F, and the key
// and known hosts that both name. Each host logs in as its first user.
func (s *Server) WriteAccess(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	key, knownFile := filepath.Join(dir, KeyFile), filepath.Join(dir, KnownHostsFile)
	quoted := func(file string) string { return `"` + strings.ReplaceAll(file, "%", "%%") + `"` }
	hosts, groups := value.NewMap(len(s.Hosts)), value.NewMap(0)
	var known, config strings.Builder
	for _, h := range s.Hosts {
		addr := h.Addr
		if addr.Addr().IsUnspecified() {
			addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), addr.Port())
		}
		fmt.Fprintln(&known, knownhosts.Line([]string{addr.String()}, h.HostKey))
		fmt.Fprintf(&config, "Host %s\n  HostName %s\n  Port %d\n", h.Name, addr.Addr(), addr.Port())
		if h.User() != "" {
			fmt.Fprintf(&config, "  User %s\n", h.User())
		}
		vars := newFields()
		for _, prefix := range []string{"ansible_", "ansible_ssh_"} { // the second beats the first in another inventory's host_vars
			vars.text(prefix+"host", addr.Addr().String()).set(prefix+"port", value.NewInt(addr.Port()))
		}
		hosts.Set(h.Name, vars.text("ansible_user", h.User()).
			text("ansible_connection", "ssh").text("ansible_ssh_private_key_file", key).
			text("ansible_ssh_common_args", "-o IdentitiesOnly=yes -o "+system.Quote("UserKnownHostsFile="+quoted(knownFile))).Map)
		for _, group := range h.node.Groups {
			members := cmp.Or(value.Field[*value.Map](value.Field[*value.Map](groups, group), "hosts"), value.NewMap(1))
			groups.Set(group, value.NewMap(1).Set("hosts", members.Set(h.Name, value.Null{})))
		}
	}
	groups.Delete("all")
	fmt.Fprintf(&config, "Host *\n  IdentityFile %s\n  IdentitiesOnly yes\n  UserKnownHostsFile %s\n", quoted(key), quoted(knownFile))
	inventory, err := value.YAML{Width: 1000}.Format(value.NewMap(1).Set("all", newFields().set("hosts", hosts).set("children", groups).Map))
	return errors.Join(err,
		os.WriteFile(key, s.ClientKey, 0o600), os.WriteFile(knownFile, []byte(known.String()), 0o644),
		os.WriteFile(filepath.Join(dir, SSHConfigFile), []byte(config.String()), 0o644), os.WriteFile(filepath.Join(dir, InventoryFile), []byte(inventory), 0o644),
	)
}
