// Package simrun describes an inventory's hosts for the simulator, and sends a run's tasks to them.
package simrun

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/crypto/ssh/knownhosts"

	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/inventory"
	"shevek/core/python/shlex"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/simnode"
)

// Attach sends every task of a run to the nodes. pool and ssh are the run's; ssh then reaches no
// host, but passes on notices. detach must be called once the run's connections are closed.
func (n *Nodes) Attach(run *engine.Engine, pool *delivery.Pool, ssh *transport.Client) (detach func()) {
	s := &simulation{Engine: run, Nodes: n, ssh: ssh, clients: map[string]*transport.Client{}}
	if run.FactCache != nil {
		run.FactCache.ReadOnly = true
	}
	run.Connections().Reroute = s.reroute
	pool.SSH = s
	report := n.watch(run)
	return func() {
		report()
		for _, client := range s.clients {
			client.Close()
		}
	}
}

// simulation stands between one run and its nodes.
type simulation struct {
	*engine.Engine
	*Nodes
	ssh *transport.Client

	mu      sync.Mutex
	clients map[string]*transport.Client // by node; none has the user's SSH settings or keys
}

const controllerName = "localhost"

// reroute sends a task to the node that has its host's name, whatever address or connection
// the inventory gives.
func (s *simulation) reroute(t *delivery.Target) error {
	host, err := s.nodeFor(t)
	if err != nil {
		return err
	}
	if host == s.standIn.Load() && t.Place.Dir == s.standInDir {
		t.Dir = t.Place.Dir
	}
	login := t.Place.User()
	t.Place = delivery.Place{SSH: transport.Target{
		Host: host.Name, User: cmp.Or(login, host.User(), s.LocalUser), KeyFile: s.keyFile(),
		HostKeyChecking: t.Place.SSH.HostKeyChecking, Timeout: t.Place.SSH.Timeout,
	}}
	if real := s.real[host.Name]; real != nil {
		s.prepare(t, real, login)
	}
	return nil
}

// nodeFor starts the nodes that no description has: the controller's, and those of the hosts
// that an inventory gains during the run.
func (s *simulation) nodeFor(t *delivery.Target) (*simnode.Host, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch host := s.host(t.Name); {
	case host != nil:
		return host, nil
	case t.Place.Local || inventory.IsLocalhost(t.Name):
		host = s.host(controllerName)
		if host != nil {
			return host, nil
		}
		host, err := s.server.Add(s.controller(t.Place.Dir))
		s.standInDir = t.Place.Dir
		s.standIn.Store(host)
		return host, err
	case s.opts.File == "":
		return s.server.Add(simnode.Node{Name: t.Name, AnyUser: true, Systemd: true})
	}
	return nil, value.Problemf(nil, "The fleet file %s has no host named %s, and --sim reaches no real one.", s.opts.File, t.Name).
		WithRemedy("Add the name to the hosts of an entry in that file.")
}

// controller describes this machine: its user, and the folders where that user works, empty.
func (s *simulation) controller(playbookDir string) simnode.Node {
	user := simnode.User{Name: cmp.Or(s.LocalUser, "root"), Sudo: simnode.SudoNoPassword}
	if home := s.opts.Home; path.IsAbs(home) {
		user.Home = home
	}
	node := simnode.Node{Name: controllerName, AnyUser: true, Systemd: true, Users: []simnode.User{user}, Paths: map[string]simnode.Path{}}
	for _, dir := range []string{playbookDir, s.Config.Dir()} {
		if strings.Count(dir, "/") > 1 && dir != "/var/tmp" {
			node.Paths[dir] = simnode.Path{Directory: true, Owner: user.Name}
		}
	}
	return node
}

// Connect implements delivery.Connector.
func (s *simulation) Connect(ctx context.Context, t transport.Target) (transport.Conn, error) {
	host := s.host(t.Host)
	if host == nil {
		return nil, fmt.Errorf("%s is not a simulated host, and --sim reaches no real one.", t.Host)
	}
	if conn, ok := host.ConnectDirectly(t.User); ok {
		return conn, nil
	}
	known := filepath.Join(s.dir, fmt.Sprintf("known_hosts.%x", host.HostKey.Marshal()[19:]))
	s.mu.Lock()
	client := s.clients[t.Host]
	var err error
	if client == nil {
		client = &transport.Client{Notice: s.ssh.Notice, InProcess: true, Dial: func(context.Context, string) (net.Conn, error) { return host.Dial() }}
		s.clients[t.Host] = client
		err = os.WriteFile(known, []byte(knownhosts.Line([]string{"simulated"}, host.HostKey)+"\n"), 0o600)
	}
	s.mu.Unlock()
	if err != nil {
		return nil, err
	}
	t.Args = "-o HostKeyAlias=simulated -o GlobalKnownHostsFile=/dev/null -o " + shlex.Quote(`UserKnownHostsFile="`+known+`"`)
	if strings.ContainsFunc(t.Host, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(".:_-", r)
	}) || strings.HasPrefix(t.Host, "-") {
		t.Host = "simulated" // an inventory's names need not be those of hosts
	}
	return client.Connect(ctx, t)
}

// LoginVersion implements delivery.Voucher.
func (s *simulation) LoginVersion(t transport.Target) (int64, bool) {
	if host := s.host(t.Host); host != nil {
		return host.LoginVersion()
	}
	return 0, false
}
