package delivery

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"

	"shevek/core/delivery/agent"
	"shevek/core/transport"
)

// occupant is a process that waits on a machine between tasks: a session, or an upload.
type occupant struct {
	login  string
	become transport.Become
	early  *node  // of a call that is made before its turn; nil for any other
	evict  func() // ends it unless a task is using it, and waits for that
}

// hinders reports whether o could keep a task for t from removing an account or a mount. With
// the same login, root and the login user hold no account or folder that the task does not.
// A call that is made before its turn may have any file open.
func (o *occupant) hinders(t Target) bool {
	if o.early != nil {
		return true
	}
	user := o.become.User
	return o.login != t.Place.User() || user != "" && user != "root" && user != t.Become.User
}

// machine tells apart the hosts of a run, whatever names they have.
type machine struct {
	id   string // as a session's greeting gives it
	node *node  // if there is no id
}

const bootIDFile = "/proc/sys/kernel/random/boot_id"

// localMachineID returns what the greeting of a session on the controller would.
func localMachineID() string {
	boot, _ := os.ReadFile(bootIDFile)
	namespace, err := os.Stat("/proc/self/ns/pid")
	if err != nil {
		return ""
	}
	return fmt.Sprint(strings.TrimSpace(string(boot)), ".", namespace.Sys().(*syscall.Stat_t).Ino)
}

func (n *node) machine() machine {
	if id := n.machineID.Load(); id != nil && *id != "" {
		return machine{id: *id}
	}
	return machine{node: n}
}

// occupants are those of a whole run.
type occupants struct {
	mu sync.Mutex
	on map[machine]map[*occupant]bool
}

// occupy lists a process of t's user, until leave is called.
func (n *node) occupy(t Target, evict func()) (leave func()) {
	return n.list(&occupant{login: t.Place.User(), become: t.Become, evict: evict})
}

func (n *node) list(o *occupant) (leave func()) {
	all := &n.pool.occupants
	where := n.machine()
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.on[where] == nil {
		all.on[where] = map[*occupant]bool{}
	}
	all.on[where][o] = true
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.on[where], o)
	}
}

// hindrances returns the occupants that are in the way of a change by t.
func (n *node) hindrances(t Target) (found []*occupant) {
	all := &n.pool.occupants
	all.mu.Lock()
	defer all.mu.Unlock()
	for o := range all.on[n.machine()] {
		if o.hinders(t) {
			found = append(found, o)
		}
	}
	return found
}

// clearWay ends them. No node's lock may be held.
func (n *node) clearWay(t Target) {
	found := n.hindrances(t)
	for _, early := range []bool{true, false} { // a session is not idle until its calls have ended
		var evictions sync.WaitGroup
		for _, o := range found {
			if (o.early != nil) == early {
				evictions.Go(o.evict)
			}
		}
		evictions.Wait()
	}
}

// clearWayFor has the way cleared before req changes anything. A quiet call leaves all as it is. s is
// the session that req goes to, or nil.
func (n *node) clearWayFor(t Target, req *agent.Request, s *session) {
	isUnseen := func(o *occupant) bool { return s == nil || o.early != n || o.become != t.Become || !s.IsAgent }
	switch {
	case !slices.ContainsFunc(n.hindrances(t), isUnseen): // an agent keeps its own early calls out of the way
	case req.EscapesSystem():
		n.clearWay(t)
	default:
		req.BeforeChange = func() { n.clearWay(t) }
	}
}

// evict is an occupant's, for a session.
func (n *node) evict(s *session) {
	n.mu.Lock()
	idle := s.isIdle()
	if idle {
		n.dropIf(func(other *session) bool { return other == s })
	}
	n.mu.Unlock()
	if idle {
		closeAndWait(s.process)
	}
}
