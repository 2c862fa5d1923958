package simnode

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/netip"
	"reflect"
	"slices"
	"sync"

	gossh "golang.org/x/crypto/ssh"

	"shevek/core/delivery/agent"
	"shevek/core/value"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs"
)

// Server is a running fleet.
type Server struct {
	// Hosts are the nodes, in the order of the fleet. Those from Add are not among them.
	Hosts []*Host
	// ClientKey is the private key that every user takes, in OpenSSH's format.
	ClientKey []byte

	client  gossh.Signer
	world   *machine.World
	agent   *agent.CachedAgent // or nil
	alive   context.Context
	stop    context.CancelFunc
	serving sync.WaitGroup

	mu     sync.Mutex
	byName map[string]*Host
	images []image
}

// image is what the nodes that fit a description are booted from.
type image struct {
	node Node
	*machine.Image
}

// NewServer starts the nodes, each on a loopback port of its own, for a test. A node that
// lists no users takes any, with sudo. Like httptest.NewServer it panics if it cannot
// start, and the caller must Close the server.
func NewServer(nodes ...Node) *Server {
	nodes = slices.Clone(nodes)
	for i := range nodes {
		nodes[i].AnyUser = nodes[i].AnyUser || len(nodes[i].Users) == 0
	}
	s, err := Start(Fleet{Nodes: nodes})
	if err != nil {
		panic("simnode: " + err.Error())
	}
	return s
}

// Start boots the fleet, and has each node listen on a loopback port of its own. The
// caller must Close the server.
func Start(fleet Fleet) (*Server, error) {
	s, err := Boot(fleet)
	if err != nil {
		return nil, err
	}
	if err := s.Listen(ListenOptions{}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Boot is Start with no socket: the nodes are reached through Host.Dial, until Listen.
func Boot(fleet Fleet) (*Server, error) { return BootWith(fleet, refuseContainers) }

func boot(fleet Fleet, limits machine.Limits, start func([]Described) ([]Backend, error)) (*Server, error) {
	if err := fleet.refuseMocks(); err != nil {
		return nil, err
	}
	nodes, err := fleet.withFaults()
	if err != nil {
		return nil, err
	}
	described, err := describeContainers(nodes)
	var backends []Backend
	if len(described) > 0 {
		backends, err = start(described)
	}
	if err != nil {
		return nil, err
	}
	client, private, err := newKey()
	if err != nil {
		return nil, err
	}
	block, err := gossh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	s := &Server{ClientKey: pem.EncodeToMemory(block), client: client, world: machine.NewWorld(limits, programs.All()), byName: map[string]*Host{}}
	if len(described) < len(nodes) {
		s.agent, _ = agent.ReadAgent(fleet.Agent) // without it, nodes start as a first run finds them
	}
	s.alive, s.stop = context.WithCancel(context.Background())
	for _, node := range nodes {
		var host *Host
		if node.Container == nil {
			host, err = s.Add(node)
		} else {
			host = &Host{Name: node.Name, server: s, node: node, link: faultsOfLink(node.Faults), gate: backends[0], backend: backends[0]}
			backends = backends[1:]
			err = host.makeKeys()
		}
		if err != nil {
			s.Close()
			return nil, err
		}
		s.Hosts = append(s.Hosts, host)
	}
	return s, nil
}

// Add boots one more node, which only Host.Dial reaches.
func (s *Server) Add(node Node) (*Host, error) {
	if node.Container != nil {
		_, err := refuseContainers([]Described{{Node: node}})
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	h := &Host{Name: node.Name, server: s, node: node, link: faultsOfLink(node.Faults)}
	from, err := s.imageOf(node)
	if err == nil {
		h.machine, err = from.Boot(node.Name)
	}
	if err == nil {
		err = h.makeKeys()
	}
	if err != nil {
		return nil, value.Because(err, nil, fmt.Sprintf("Cannot start the simulated host %s", node.Name))
	}
	h.gate = h.machine
	s.byName[node.Name] = h
	return h, nil
}

func (h *Host) makeKeys() (err error) {
	if h.key, _, err = newKey(); err != nil {
		return err
	}
	h.HostKey = h.key.PublicKey()
	if h.link.changedKey {
		h.key, _, err = newKey()
	}
	return err
}

// imageOf looks among the latest images, since like nodes mostly come together.
func (s *Server) imageOf(node Node) (*machine.Image, error) {
	const remembered = 256
	node.Name = ""
	node.Groups = nil
	for _, known := range slices.Backward(s.images) {
		if slices.Equal(known.node.Faults, node.Faults) && reflect.DeepEqual(known.node, node) {
			return known.Image, nil
		}
	}
	if err := node.check(); err != nil {
		return nil, err
	}
	spec := node.spec()
	if len(node.Faults)+len(node.Mounts) == 0 {
		spec.Agent = s.agent
	}
	made, err := s.world.NewImage(spec)
	if err == nil {
		s.images = append(s.images[max(0, len(s.images)-remembered):], image{node, made})
	}
	return made, err
}

// Host returns the node with this name, or nil.
func (s *Server) Host(name string) *Host {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byName[name]
}

// Unmodelled returns how often each program, on all nodes together, was asked for something
// that the simulator does not model.
func (s *Server) Unmodelled() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]int{}
	for host := range maps.Values(s.byName) {
		for name, count := range host.machine.Unmodelled() {
			all[name] += count
		}
	}
	return all
}

// Assumed returns, in order, what nodes that take any user have taken for granted, such
// as "package vim".
func (s *Server) Assumed() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]bool{}
	for host := range maps.Values(s.byName) {
		for _, note := range host.machine.Assumed() {
			all[note] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// Close stops listening, drops every connection and kills every command.
func (s *Server) Close() {
	s.mu.Lock()
	s.stop() // under the lock, so that spawn starts nothing from here on
	s.mu.Unlock()
	s.world.Close()
	s.serving.Wait()
}

var errClosed = errors.New("the simulator has stopped")

// spawn runs work that Close waits for.
func (s *Server) spawn(work func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.alive.Err() != nil {
		return errClosed
	}
	s.serving.Go(work)
	return nil
}

func newKey() (gossh.Signer, ed25519.PrivateKey, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	signer, err := gossh.NewSignerFromKey(private)
	return signer, private, err
}

// ListenOptions say where a fleet listens. The zero value is free ports on loopback.
type ListenOptions struct {
	Addr      netip.Addr
	FirstPort uint16 // of the first node; the others follow it
	// NoAuth lets in anyone who names a user, with neither key nor password.
	NoAuth bool
}
