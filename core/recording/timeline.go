package recording

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"shevek/core/delivery"
	"shevek/core/recording/seeded"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// entry is a recorded call, and what the replay has made of it.
type entry struct {
	*Call
	machine *machine
	place   int // among the machine's

	request Request
	login   Login
	reply   Reply
	leftOut string
	retried bool // it is a further attempt of its task
	inJob   bool // an async job may have been running

	made    bool // the replay has asked for it, or for what stands for it
	ran     bool // a call that was worked out has been given its commands
	assumed bool // it was taken as made before that
	excused bool // the replay is not meant to ask for it
}

// machine is a host that calls went to.
type machine struct {
	name    string
	entries []*entry
	open    int // all entries before this one are made or assumed
	owed    int // how many are assumed, and neither made nor excused
	*seeded.Host
}

// wasLost reports whether the last call with a login, up to and with the one at a place, gave no result.
func (on *machine) wasLost(l Login, place int) bool {
	for _, e := range slices.Backward(on.entries[:min(place+1, len(on.entries))]) {
		if failure := e.reply.Error; e.request.Kind != LookCall && (e.login.session() == l.session() || failure != nil && failure.Unreachable) {
			return failure != nil
		}
	}
	return false
}

// queue is the calls of one host's tasks.
type queue struct {
	entries []*entry
	next    int  // the entry after the last one that was matched
	started bool // the run has got to the task that it starts at
	last    asked
	byKey   map[string][]int // made on first use

	lastMade   *entry
	pausedThen time.Duration // the replay's, when it made that
}

// memoized returns a function that calls find once for each key.
func memoized[K comparable, V any](find func(K) V) func(K) V {
	known := map[K]V{}
	return func(key K) V {
		v, ok := known[key]
		if !ok {
			v = find(key)
			known[key] = v
		}
		return v
	}
}

// decoder gives nil for a blob that cannot be read.
func decoder[T Request | Login | Reply](r *Recording) func(Blob) *T {
	return memoized(func(b Blob) *T {
		decoded, err := decode[T](r, b)
		if err != nil {
			return nil
		}
		return &decoded
	})
}

// index sorts the recorded calls into queues and machines.
func (m *matcher) index() {
	r := m.Recording
	requests, logins, replies := decoder[Request](r), decoder[Login](r), decoder[Reply](r)
	jobs := map[string]int{}
	for _, c := range r.Calls {
		e := &entry{Call: c, machine: m.machine(c.On), leftOut: r.LeftOut(c), inJob: jobs[c.On] > 0}
		request, login, reply := requests(c.Request), logins(c.Login), replies(c.Reply)
		if request != nil && login != nil && reply != nil {
			e.request = *request
			e.login = *login
			e.reply = *reply
		} else if e.leftOut == "" {
			e.leftOut = "it cannot be read"
		}
		if e.request.Kind == JobCall {
			jobs[c.On]++
		} else if job := e.reply.Job; job != nil && job.Finished && jobs[c.On] > 0 {
			jobs[c.On]--
		}
		q := m.queue(c.Host)
		if len(q.entries) > 0 && timingOf(e.request).delay != "" {
			before := q.entries[len(q.entries)-1]
			e.retried = before.Visit == c.Visit && before.Args == c.Args
		}
		q.entries = append(q.entries, e)
		e.place = len(e.machine.entries)
		e.machine.entries = append(e.machine.entries, e)
		m.entries = append(m.entries, e)
		if place := e.login.place(); m.places[place] == nil {
			m.places[place] = map[string]bool{c.On: true}
		} else {
			m.places[place][c.On] = true
		}
	}
}

func (m *matcher) machine(name string) *machine {
	if m.machines[name] == nil {
		m.machines[name] = &machine{name: name}
	}
	return m.machines[name]
}

func (m *matcher) queue(host string) *queue {
	if m.queues[host] == nil {
		m.queues[host] = &queue{started: !m.StartsLate}
	}
	return m.queues[host]
}

// seed gives a machine its Host.
func (m *matcher) seed(on *machine) {
	if on.Host != nil {
		return
	}
	calls := make([]seeded.Call, len(on.entries))
	for i, e := range on.entries {
		calls[i] = m.seededCall(e)
	}
	on.Host = seeded.NewHost(calls)
}

func (m *matcher) seededCall(e *entry) seeded.Call {
	c := seeded.Call{
		Login: m.loginKey(e.login), Env: envKey(e.request.Env), Task: m.Recording.Tasks[e.Task].Name, Late: e.retried,
		Log: func() *observe.Log { return m.logOf(e) }, Quiet: e.request.Kind == PythonCall || e.isRefusal(),
		Shallow: func() bool { return seeded.IsShallow(e.request.Name, m.Recording.Map(e.Args)) },
	}
	if e.isFetch() && e.leftOut == "" {
		c.Quiet = true
		c.Reads = []string{value.Field[value.String](m.Recording.Map(e.Args), "src").Text}
	}
	return c
}

func envKey(env []string) string { return strings.Join(env, "\x00") + "\x00\x00" }

// logOf returns nil unless the call has a log that tells all that happened on its host.
func (m *matcher) logOf(e *entry) *observe.Log {
	if e.Observed == 0 || e.inJob || e.request.Name == "wait_for" || e.reply.Error != nil || m.Recording.Masked(e.Observed) {
		return nil
	}
	return m.logs(e.Observed)
}

// isOpaque reports whether a call may have had effects that its log does not show.
func (m *matcher) isOpaque(e *entry) bool {
	log := m.logOf(e)
	if log == nil {
		return !m.seededCall(e).Quiet
	}
	return slices.ContainsFunc(log.Steps, func(s observe.Step) bool { return s.Dial != "" || s.Command != nil && !s.Command.ReadOnly })
}

func (e *entry) isFetch() bool { return e.request.Kind == WholeCall && e.request.Name == "fetch" }

// gotThrough reports whether the login is known to have worked.
func (e *entry) gotThrough() bool {
	return e.reply.Error == nil && (e.request.Kind != WholeCall || !e.reply.Failed)
}

// isRefusal reports whether the call failed to connect, or to become its user, and so did nothing.
func (e *entry) isRefusal() bool {
	failure := e.reply.Error
	switch {
	case failure == nil || failure.TimedOut || e.request.Kind == WholeCall:
		return false
	case failure.Unreachable:
		return !strings.Contains(failure.Summary, "connection was lost")
	}
	return e.login.BecomeUser != "" && failure.mentions(e.login.BecomeMethod)
}

func (e *Error) mentions(word string) bool {
	return e != nil && (strings.Contains(strings.ToLower(e.Summary), word) || e.Cause.mentions(word))
}

// place is the same for the hosts that may be one machine.
func (l Login) place() string { return fmt.Sprint(l.Connection, " ", l.Address, " ", l.Port) }

// session returns what a call meets once it has got through.
func (l Login) session() Login {
	l.Credentials = Credentials{}
	if !l.Delivery.Staged() {
		l.Delivery = delivery.Auto
	}
	return l
}
