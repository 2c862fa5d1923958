package simnode

import (
	"io"
	"slices"
	"sync"
	"sync/atomic"

	gossh "golang.org/x/crypto/ssh"

	"shevek/core/value"
	"shevek/simnode/internal/machine"
)

// gate is what a node's SSH server asks before it lets anyone in.
type gate interface {
	// Admit reports whether a user takes the fleet's key. It may make their account.
	Admit(user string) bool
	// Account returns the account that was described with this name.
	Account(user string) (machine.Account, bool)
	AuthorizedKeys(user string) []byte
	MaxSessions() int
	// Subsystem returns the command line of an SSH subsystem, if the node has it.
	Subsystem(name string) (string, bool)
}

// Backend is a real host that stands behind a node's SSH server. Package container has the only kind.
type Backend interface {
	gate
	// User returns who logs in if nobody is named.
	User() string
	// Open starts a session of a user who has logged in.
	Open(user string) (gossh.Channel, <-chan *gossh.Request, error)
}

// Described is a node that has a Container, with the faults that the fleet's rules give it.
type Described struct {
	Node
	Spec machine.Spec // what the node and its faults come to
}

// BootWith is Boot for a fleet that may have containers. If it has, start is called once, and gives a
// Backend for each. Their hosts are among Hosts, and can only be logged in to; Server.Host does not find them.
func BootWith(fleet Fleet, start func([]Described) ([]Backend, error)) (*Server, error) {
	return boot(fleet, machine.DefaultLimits(), start)
}

func refuseContainers(nodes []Described) ([]Backend, error) {
	return nil, value.Problemf(nil, "The host %s has an image, and package simnode runs no real process.", nodes[0].Name).
		WithRemedy("Run the fleet with --sim, 'shevek sim serve' or 'shevek test'.")
}

// describeContainers returns the nodes that have one. A node with faults and no users takes any user.
func describeContainers(nodes []Node) (described []Described, err error) {
	for _, node := range slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return n.Container == nil }) {
		if err := node.check(); err != nil {
			return nil, value.Because(err, nil, "Cannot start the container of "+node.Name)
		}
		node.AnyUser = node.AnyUser || len(node.Users) == 0 && len(node.Faults) > 0
		described = append(described, Described{node, node.spec()})
	}
	return described, nil
}

// relay passes a session to the host's Backend, and returns when either end has closed it.
func (s *session) relay(requests <-chan *gossh.Request) {
	defer s.channel.Close()
	far, farRequests, err := s.host.backend.Open(s.conn.User())
	if err != nil {
		_ = s.conn.Close()
		go gossh.DiscardRequests(requests)
		return
	}
	defer far.Close()
	var answering sync.Mutex // held until a request has its reply, which the channel must outlast
	exchange := &exchange{Channel: s.channel, survives: s.survivesCommand}
	go func() {
		exchange.carry(far, farRequests, s.release)
		answering.Lock()
		defer answering.Unlock()
		_ = s.channel.Close()
	}()
	for request := range requests {
		answering.Lock()
		ok := s.forward(far, request, exchange)
		_ = request.Reply(ok, nil)
		answering.Unlock()
		if !ok && !request.WantReply && request.Type == "subsystem" {
			go gossh.DiscardRequests(requests)
			return
		}
	}
}

// forward reports whether the Backend has taken a request.
func (s *session) forward(far gossh.Channel, request *gossh.Request, exchange *exchange) bool {
	kind := request.Type
	payload := request.Payload
	starts := kind == "exec" || kind == "shell" || kind == "subsystem"
	if kind == "subsystem" {
		var text struct{ Text string }
		var known bool
		_ = gossh.Unmarshal(payload, &text) // a damaged one names none
		if text.Text, known = s.host.gate.Subsystem(text.Text); !known {
			return false
		}
		kind = "exec"
		payload = gossh.Marshal(text)
	} else if starts {
		exchange.counts.Store(true)
	}
	if starts && !s.survivesCommand() {
		return false
	}
	ok, err := far.SendRequest(kind, request.WantReply, payload)
	return ok && err == nil
}

// exchange is the client's end of a relayed session. Input that follows output counts as a command,
// as a request to Shevek's agent or shell does on a simulated node.
type exchange struct {
	gossh.Channel
	survives         func() bool
	counts, answered atomic.Bool
}

func (e *exchange) Read(p []byte) (int, error) {
	n, err := e.Channel.Read(p)
	if n > 0 && e.counts.Load() && e.answered.Swap(false) && !e.survives() {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func (e *exchange) Write(p []byte) (int, error) {
	e.answered.Store(true)
	return e.Channel.Write(p)
}

// carry returns once far is closed and all that it sent has been passed on. ended is called before the exit status is.
func (e *exchange) carry(far gossh.Channel, farRequests <-chan *gossh.Request, ended func()) {
	go func() {
		_, _ = io.Copy(far, e) // whichever end has gone, the other is told
		_ = far.CloseWrite()
	}()
	var output sync.WaitGroup
	output.Go(func() { _, _ = io.Copy(e, far) })
	output.Go(func() { _, _ = io.Copy(e.Stderr(), far.Stderr()) })
	for request := range farRequests {
		ended()
		_, _ = e.SendRequest(request.Type, false, request.Payload)
	}
	output.Wait()
	_ = e.CloseWrite()
}
