package commands

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh/knownhosts"

	"shevek/core/delivery"
	"shevek/core/system"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/simnode"
)

// simulate starts the fleet in file, and sends every task to the node that has its
// host's name, whatever address or connection the inventory gives. A task for any
// other host fails, so that none reaches a real machine.
func (r *runner) simulate(file string) (stop func(), err error) {
	fleet, err := simnode.LoadFleet(file)
	if err != nil {
		return nil, err
	}
	server, err := simnode.Start(fleet)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "shevek-sim")
	stop = func() {
		server.Close()
		_ = os.RemoveAll(dir)
	}
	keyFile, hostsFile := filepath.Join(dir, "id_ed25519"), filepath.Join(dir, "known_hosts")
	byName := map[string]int{}
	var known strings.Builder
	for i, host := range server.Hosts {
		byName[host.Name] = i
		fmt.Fprintln(&known, knownhosts.Line([]string{host.Addr.String()}, host.HostKey))
	}
	if err == nil {
		err = errors.Join(os.WriteFile(keyFile, server.ClientKey, 0o600), os.WriteFile(hostsFile, []byte(known.String()), 0o600))
	}
	if err != nil {
		stop()
		return nil, err
	}
	r.ssh.Home, r.ssh.AgentSocket = "", "" // the user's SSH settings and keys are for real hosts
	r.Reroute = func(t *delivery.Target) error {
		i, ok := byName[t.Name]
		if !ok {
			return value.Problemf(nil, "The fleet file %s has no host named %s, and --sim reaches no real one.", file, t.Name).
				WithRemedy("Add the name to the hosts of an entry in that file.")
		}
		addr, user := server.Hosts[i].Addr, t.Place.SSH.User
		if users := fleet.Nodes[i].Users; user == "" && len(users) > 0 {
			user = users[0].Name
		}
		t.Place = delivery.Place{SSH: transport.Target{
			Host: addr.Addr().String(), Port: int(addr.Port()), User: user, KeyFile: keyFile, HostKeyChecking: true, Timeout: t.Place.SSH.Timeout,
			Args: "-o GlobalKnownHostsFile=/dev/null -o " + system.Quote("UserKnownHostsFile="+hostsFile),
		}}
		return nil
	}
	return stop, nil
}
