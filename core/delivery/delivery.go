// Package delivery gets one module call to one node: to the agent there, or by
// running the module here against the node's shell. Either is one long session, unless
// the mode is one that follows Ansible's steps for each call.
package delivery

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/system"
	"shevek/core/transport"
	"shevek/core/value"
)

// Mode is a way to deliver calls.
type Mode string

// The modes. docs/connections.md describes them.
const (
	Auto  Mode = "auto"
	Agent Mode = "agent"
	Shell Mode = "shell"

	Files     Mode = "files"
	Pipelined Mode = "pipelined"
	Ansible   Mode = "ansible"
)

// ModeNames returns what ParseMode takes.
func ModeNames() []string {
	return []string{string(Auto), string(Agent), string(Shell), string(Files), string(Pipelined), string(Ansible)}
}

// ParseMode reads the name of a mode.
func ParseMode(name string) (Mode, error) {
	if slices.Contains(ModeNames(), name) {
		return Mode(name), nil
	}
	return "", fmt.Errorf("'%s' is not a delivery mode. Use auto, agent, shell, files, pipelined or ansible.", name)
}

// Target says where a call runs, and as whom.
type Target struct {
	Name          string // the inventory's name for the host, for notices
	Place         Place
	Meant         *Place // where the inventory would have sent it, if it has been rerouted
	Become        transport.Become
	BecomeTimeout time.Duration
	Mode          Mode
	Dir           string   // where calls start, if not where the place's do
	Staging       *Staging // for a Mode that is Staged
	// Finish lets a call's commands go on if the session is lost, as they do where Ansible has no terminal.
	Finish bool
	// Task is the same for the calls that one task makes to many hosts in no order, or is "".
	Task string

	asked       time.Time // when the call began to wait for a session
	runsCommand bool      // of the user's own, which may take any time
	early       bool      // the call is made before its turn
	head        *headStart
}

// AsLogin returns t for the user who logs in.
func (t Target) AsLogin() Target {
	t.Become = transport.Become{}
	return t
}

// Place is a machine and a login. Calls to equal places share a connection.
type Place struct {
	Local     bool
	Dir       string // where local calls run
	SSH       transport.Target
	Container transport.Container
}

// User is the login name, if the inventory gives one.
func (p Place) User() string { return cmp.Or(p.SSH.User, p.Container.User) }

// HasTerminal reports whether a command there can be given a terminal.
func (p Place) HasTerminal() bool { return !p.Local && p.Container.Program == "" }

// IsSSH reports whether the place is reached over SSH.
func (p Place) IsSSH() bool { return p.SSH != transport.Target{} }

// ErrTimedOut is the cause when a replay gives a call that the task's timeout ended.
var ErrTimedOut = errors.New("the task's time was up")

// Connector opens SSH connections.
type Connector interface {
	Connect(ctx context.Context, t transport.Target) (transport.Conn, error)
}

// disconnector is a Connector whose connections may stay open when they are closed.
type disconnector interface {
	Disconnect(ctx context.Context, t transport.Target)
}

// Options are the settings of a Pool.
type Options struct {
	SSH Connector
	// Program is the path of our own executable, which is also the agent.
	Program string
	// Forks is how many tasks may run at once. Each needs a few open files of its own.
	Forks int
	// EarlyWhenNear has calls made before their turn on hosts at any distance.
	EarlyWhenNear bool
	// Upload lets Auto put the agent on a node that lacks it.
	Upload bool
	// StallTimeout is how long a login, an upload or the agent may do nothing; 0 is no limit.
	StallTimeout time.Duration
	// Notice is told what delivery did, and at which number of -v flags that is
	// worth saying. It must be safe for concurrent use.
	Notice func(host string, verbosity int, text string)
	// Warn is told what the user must hear at any verbosity. It too must be safe for concurrent use.
	Warn func(text string)
}

// Unannounced is the Name of a Target about which no notice is given.
const Unannounced = "\x00"

// The verbosity of notices.
const (
	noticeWorkaround = 1
	noticeTrace      = 3
)

// maxUploads bounds the agent uploads in progress across the fleet.
const maxUploads = 4

// Pool holds the connections of one run. It is safe for concurrent use.
type Pool struct {
	Options
	agents         func() agent.Builds
	local          *system.OS
	uploads        chan struct{}
	kept           keptList
	files          openFiles
	pendingScripts pendingScripts
	external       agent.ExternalHost // for local calls
	swept          atomic.Bool        // as a session's, for local calls

	changes   changes
	occupants occupants
	jobs      runningJobs // of all nodes
	served    sync.Map    // by the name of a host: its reach

	background context.Context // of uploads; ends with the pool
	stop       context.CancelFunc

	mu      sync.Mutex
	nodes   map[Place]*node
	retired []*node
}

// NewPool returns a pool with no connection open.
func NewPool(o Options) *Pool {
	p := &Pool{Options: o, local: system.NewOS(), uploads: make(chan struct{}, maxUploads), nodes: map[Place]*node{}}
	p.occupants.on = map[machine]map[*occupant]bool{}
	p.files.free = filesForConnections(o.Forks)
	p.agents = sync.OnceValue(func() agent.Builds { return agent.FindBuilds(o.Program) })
	p.background, p.stop = context.WithCancel(context.Background())
	p.Notice = func(host string, verbosity int, text string) {
		if o.Notice != nil && host != Unannounced {
			o.Notice(host, verbosity, text)
		}
	}
	if p.Warn == nil {
		p.Warn = func(string) {}
	}
	return p
}

func (p *Pool) node(place Place) *node {
	p.mu.Lock()
	defer p.mu.Unlock()
	n := p.nodes[place]
	if n == nil {
		n = newNode(p, place)
		p.nodes[place] = n
	}
	return n
}

// Call runs a module with env added to its environment. A module that fails gives
// a Result. An error means that the call could not be made, or that its end is not
// known; it is never made twice.
func (p *Pool) Call(ctx context.Context, t Target, call module.Call, env []string) (module.Result, error) {
	return p.send(ctx, t, agent.Request{Call: call, Env: env})
}

func (p *Pool) send(ctx context.Context, t Target, req agent.Request) (module.Result, error) {
	args, err := agent.AsSent(req.Call.Args)
	if err != nil {
		return module.Result{}, err
	}
	n := p.node(t.Place)
	req.Dir = t.Dir
	req.Finish = t.Finish
	t.runsCommand = all.Modules().Of(req.Call).IsCommand
	if t.Mode.Staged() && req.Call.External != nil && req.Job != nil {
		t.Mode = Auto // only the agent makes a job of such a module
	}
	if t.Mode.Staged() {
		return n.sendStaged(ctx, t, req, args)
	}
	req.Call.Args = args
	if t.Place.Local && t.Become.User == "" && t.Mode != Shell {
		req.Dir = t.Place.Dir
		req.Call.DirUnreadable = errors.Is(unix.Access(cmp.Or(req.Dir, "."), unix.R_OK), unix.EACCES)
		if req.Job != nil {
			req.Job.Launcher = agent.Bootstrap{Program: p.Program}.JobLauncher()
		}
		p.external.Adopt(&req, p.local)
		req.SweepOnce(&p.swept)
		n.clearWayFor(t, &req, nil)
		reply, err := agent.Answer(ctx, p.local, req)
		n.noteOutcome(t, req, reply, err)
		return reply.Result, err
	}
	n.readDuringCheck(ctx, t, req)
	if result, answered := n.takeEarly(ctx, t, &req); answered {
		return result, nil
	}
	t.head = n.newHeadStart(ctx, t, req)
	s, err := n.acquireFor(ctx, t, req)
	batch := n.gather(ctx, t, s, req) // before a head start may clear the way
	head := t.head.decide(s)
	if refused, ok := answeredRefusal(t, err); ok {
		return refusalResult(refused, err), nil
	}
	if err != nil {
		return module.Result{}, unreachable(err)
	}
	if err := n.launchJobsFrom(s, t, req); err != nil {
		n.release(s, nil)
		return module.Result{}, err
	}
	p.Notice(t.Name, noticeTrace, fmt.Sprintf("CALL %s (%s)", req.Call.Name, s.describe()))
	n.clearWayFor(t, &req, s)
	req.Terminal = n.terminalRule(t, req)
	req.SweepOnce(&s.swept)
	n.expectCheck(t, s)
	if batch != nil {
		return batch.run(ctx, req)
	}
	var reply agent.Reply
	if head != nil {
		reply, err = head.wait()
	} else {
		reply, err = s.call(ctx, req)
	}
	p.noteServed(t, n, s)
	p.pendingScripts.note(s, reply.Result)
	refused := s.refusedStream.Swap(false)
	n.noteOutcome(t, req, reply, err)
	n.release(s, err)
	// A module asks for its stream before it changes anything, so it can start again.
	if refused && err == nil && reply.Result.Failed && t.Mode == Auto && !req.NeedsStreams {
		p.Notice(t.Name, noticeWorkaround, "this task needs more than a shell can give here, so it waits for the agent")
		req.NeedsStreams = true
		req.Call.Log = nil // it has been written
		return p.send(ctx, t, req)
	}
	return reply.Result, unreachable(err)
}

// refusalResult has the keys that Ansible gives when become starts no module, and why as its message.
func refusalResult(refused *transport.RefusedError, why error) module.Result {
	res := module.NoResult(outputOf(refused).output(), "", "")
	res.Data.Set("msg", value.Str(why.Error()))
	res.Cause = ""
	return res
}

// unreachable gives a lost connection the type of one that was never made.
func unreachable(err error) error {
	if errors.Is(err, system.ErrDisconnected) || errors.Is(err, transport.ErrLost) {
		return &transport.UnreachableError{Reason: "The connection was lost, and the task may have run in part or in full."}
	}
	return err
}

// Reset closes the connection to a place, so that the next call logs in afresh. One that
// other hosts' tasks are using is left to them, and closed with the pool.
func (p *Pool) Reset(place Place) {
	if keeper, keeps := p.SSH.(disconnector); keeps && place.IsSSH() {
		keeper.Disconnect(p.background, place.SSH)
	}
	n := p.node(place)
	if n.closeIfIdle() {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.nodes[place] == n {
		delete(p.nodes, place)
		p.retired = append(p.retired, n)
	}
}

// Close ends every connection, and gives up the uploads that have not finished. It first lets the
// shells finish clearing up after their last calls.
func (p *Pool) Close() {
	p.stop()
	p.external.Close()
	p.local.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	nodes := slices.AppendSeq(p.retired, maps.Values(p.nodes))
	ctx, cancel := context.WithTimeout(context.Background(), agent.CancelWait)
	defer cancel()
	var settling sync.WaitGroup
	for _, n := range nodes {
		for _, shell := range n.idleShells() {
			settling.Go(func() { shell.Settle(ctx) })
		}
	}
	settling.Wait()
	for _, n := range nodes {
		n.close()
	}
}
