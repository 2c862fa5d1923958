package simnode

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/crypto/ssh/knownhosts"

	"shevek/core/atomicfile"
	"shevek/core/python/shlex"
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
// and known hosts that both name. Each host logs in as its first user. The configuration
// leaves out a name that ssh would read as something else.
func (s *Server) WriteAccess(dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if strings.ContainsFunc(dir, func(r rune) bool { return r == '"' || r == '\\' || unicode.IsControl(r) }) {
		return fmt.Errorf("the folder %q cannot be named in an SSH configuration", dir)
	}
	key := filepath.Join(dir, KeyFile)
	knownFile := filepath.Join(dir, KnownHostsFile)
	quoted := func(file string) string { return `"` + strings.ReplaceAll(file, "%", "%%") + `"` }
	hosts := value.NewMap(len(s.Hosts))
	groups := value.NewMap(0)
	var known, config strings.Builder
	for _, h := range s.Hosts {
		addr := h.Addr
		if addr.Addr().IsUnspecified() {
			addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), addr.Port())
		}
		fmt.Fprintln(&known, knownhosts.Line([]string{addr.String()}, h.HostKey))
		if isPlainWord(h.Name) {
			fmt.Fprintf(&config, "Host %s\n  HostName %s\n  Port %d\n", h.Name, addr.Addr(), addr.Port())
			if isPlainWord(h.User()) {
				fmt.Fprintf(&config, "  User %s\n", h.User())
			}
		}
		vars := newFields().text(servedVariable, addr.String())
		for _, prefix := range []string{"ansible_", "ansible_ssh_"} { // the second beats the first in another inventory's host_vars
			vars.text(prefix+"host", addr.Addr().String()).set(prefix+"port", value.NewInt(addr.Port()))
		}
		hosts.Set(h.Name, vars.text("ansible_user", h.User()).
			text("ansible_connection", "ssh").text("ansible_ssh_private_key_file", key).
			text("ansible_ssh_common_args", "-o IdentitiesOnly=yes -o ProxyJump=none -o "+shlex.Quote("UserKnownHostsFile="+quoted(knownFile))).Map)
		for _, group := range h.node.Groups {
			members := cmp.Or(value.Field[*value.Map](value.Field[*value.Map](groups, group), "hosts"), value.NewMap(1))
			groups.Set(group, value.NewMap(1).Set("hosts", members.Set(h.Name, value.Null{})))
		}
	}
	groups.Delete("all")
	fmt.Fprintf(&config, "Host *\n  IdentityFile %s\n  IdentitiesOnly yes\n  UserKnownHostsFile %s\n", quoted(key), quoted(knownFile))
	all := newFields().set("hosts", hosts).set("children", groups).set("vars", value.NewMap(1).Set(servedVariable, value.Bool(true)))
	inventory, err := value.YAML{Width: 1000}.Format(value.NewMap(1).Set("all", all.Map))
	if err != nil {
		return err
	}
	return errors.Join(
		atomicfile.Write(key, s.ClientKey, atomicfile.Options{Deny: atomicfile.Private}),
		atomicfile.Write(knownFile, []byte(known.String()), atomicfile.Options{NewMode: 0o644}),
		atomicfile.Write(filepath.Join(dir, SSHConfigFile), []byte(config.String()), atomicfile.Options{NewMode: 0o644}),
		atomicfile.Write(filepath.Join(dir, InventoryFile), []byte(inventory), atomicfile.Options{NewMode: 0o644}),
	)
}

// servedVariable has Shevek refuse a task that other variables send to a real machine.
const servedVariable = "shevek_served"

// isPlainWord reports whether ssh_config reads a name as itself, and not as a pattern or an option.
func isPlainWord(name string) bool {
	return name != "" && name[0] != '-' && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".:_-", r)
	})
}
