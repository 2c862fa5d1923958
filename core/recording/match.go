package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/engine/event"
	"shevek/core/module/all"
	"shevek/core/recording/seeded"
	"shevek/core/system/observe"
)

// asked is a call of a replay, in the form of those that were recorded.
type asked struct {
	Question
	host    string // whose task it is
	info    *event.TaskInfo
	noLog   bool // so nothing of it may be shown
	request Request
	login   Login
	args    string
	paused  time.Duration // as in a Call
}

func (a asked) String() string {
	what := "the call of " + a.request.Name
	if a.Kind == PythonCall {
		what = "the search for Python"
	}
	if a.Target.Name != a.host {
		what += " for " + a.Target.Name
	}
	return what
}

// matcher finds the answer to each call: that of an equal recorded call, or else the module's own on
// what is known of the host. It is safe for concurrent use.
type matcher struct {
	ReplayOptions

	mu       sync.Mutex
	entries  []*entry
	queues   map[string]*queue
	machines map[string]*machine
	places   map[string]map[string]bool // the machines at each Login.place
	sought   map[string]bool            // the tasks that the run may have started at, by name
	others   others

	logs     func(Blob) *observe.Log
	loginKey func(Login) string
	outcomes func() map[string][]*Outcome // by host
}

func newMatcher(o ReplayOptions) *matcher {
	m := &matcher{ReplayOptions: o, queues: map[string]*queue{}, machines: map[string]*machine{}, places: map[string]map[string]bool{}}
	m.sought = map[string]bool{}
	m.logs = memoized(func(b Blob) *observe.Log {
		log, _ := observe.Parse(o.Recording.Text(b)) // a call whose log cannot be read counts as unobserved
		return log
	})
	m.loginKey = memoized(func(l Login) string { return encode(l.session()) })
	m.outcomes = sync.OnceValue(func() map[string][]*Outcome {
		byHost := map[string][]*Outcome{}
		for _, outcome := range o.Recording.Outcomes {
			byHost[outcome.Host] = append(byHost[outcome.Host], outcome)
		}
		return byHost
	})
	m.index()
	m.excuseLimited()
	return m
}

// excuseLimited lets the calls of the hosts that the limit leaves out count as made.
func (m *matcher) excuseLimited() {
	kept := map[string]bool{}
	if len(m.Limit) > 0 {
		hosts, _ := m.Inventory.Select(m.Limit, nil) // the run reports a pattern that is wrong
		for _, h := range hosts {
			kept[h.Name] = true
		}
	}
	for _, e := range m.entries {
		e.excused = e.request.Kind == LookCall || len(m.Limit) > 0 && !kept[e.Host]
	}
}

// begin is told of each task that a host starts. In a run that starts late, all before the first counts as made.
func (m *matcher) begin(host string, info *event.TaskInfo) {
	if !m.StartsLate || isImplicit(info) {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queue(host).started || m.sought[info.Name] {
		return
	}
	m.sought[info.Name] = true
	for _, h := range m.Recording.Hosts { // all at once, since one's calls may have gone to another
		q := m.queue(h.Name)
		outcomes := m.outcomes()[h.Name]
		start := slices.IndexFunc(outcomes, func(o *Outcome) bool { return m.Recording.Tasks[o.Task].Name == info.Name })
		if q.started || start < 0 {
			continue
		}
		q.started = true
		for q.next < len(q.entries) && q.entries[q.next].Visit < outcomes[start].Visit {
			m.passOver(q, q.next+1)
		}
	}
}

// isImplicit reports whether a task may run before the one that a run starts at.
func isImplicit(info *event.TaskInfo) bool {
	return slices.Contains([]string{"gather_facts", "setup"}, all.Modules().ShortName(info.Action))
}

// passOver counts a host's calls as made, up to one.
func (m *matcher) passOver(q *queue, end int) {
	for _, e := range q.entries[q.next:max(end, q.next)] {
		if e.assumed && !e.made && !e.excused {
			e.machine.owed--
		}
		e.excused = true
		m.assumeBefore(e.machine, e.place+1, "")
	}
	q.next = max(end, q.next)
}

// assumeBefore takes as made the calls to a machine, up to one, that are not host's to make.
// Those of hosts that share a machine need not come in the recorded order, so finish checks that they came.
func (m *matcher) assumeBefore(on *machine, end int, host string) {
	m.seed(on)
	for _, e := range on.entries[min(on.open, end):end] {
		if e.made || e.assumed || e.Host == host && !e.excused || on.Repeat(e.place) != nil {
			continue
		}
		e.assumed = true
		if !e.excused {
			on.owed++
		}
		m.others.note(e)
	}
	for on.open < len(on.entries) && (on.entries[on.open].made || on.entries[on.open].assumed) {
		on.open++
	}
}

// answer fails, in whole sentences, if no answer is sure.
func (m *matcher) answer(ctx context.Context, a asked) (answer, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	q := m.queue(a.host)
	retried := timingOf(a.request).delay != "" && q.last.info == a.info && q.last.args == a.args && q.last.Target.Name == a.Target.Name
	q.last = a
	m.seed(m.machine(a.Target.Name))

	var why error
	for e := range m.candidates(a, q) {
		err := m.repeat(a, q, e)
		if err == nil {
			m.trace(a, "as recorded")
			return m.answerOf(e)
		}
		why = cmp.Or(why, err)
	}
	if e := m.refusalOf(a, q); e != nil {
		m.trace(a, "refused, as this login was")
		return m.answerOf(e)
	}
	if retried {
		return answer{}, m.explain(a, q, cmp.Or(why, errors.New("it is not known what a further attempt would find")))
	}
	found, err := m.run(ctx, a, q)
	if err != nil {
		return answer{}, m.explain(a, q, cmp.Or(why, err))
	}
	m.trace(a, "worked out from what the recording knows of the host")
	return found, nil
}

func (m *matcher) trace(a asked, how string) {
	m.Trace(a.Target.Name, fmt.Sprintf("REPLAY %s (%s)", cmp.Or(a.request.Name, string(a.Kind)), how))
}

// candidates gives the recorded calls that equal a, and have not been made again: the host's next one first.
func (m *matcher) candidates(a asked, q *queue) func(yield func(*entry) bool) {
	return func(yield func(*entry) bool) {
		var first *entry
		if q.next < len(q.entries) && m.Recording.Text(q.entries[q.next].Args) == a.args {
			first = q.entries[q.next]
			if !first.made && m.equals(a, first) && !yield(first) {
				return
			}
		}
		if q.byKey == nil {
			q.byKey = map[string][]int{}
			for i, e := range q.entries {
				key := m.keyOf(e)
				q.byKey[key] = append(q.byKey[key], i)
			}
		}
		key := m.Project.keyOf(a.Target.Name, a.request, a.login, sent(a.args))
		places := q.byKey[key]
		split, _ := slices.BinarySearch(places, q.next)
		for _, i := range slices.Concat(places[split:], places[:split]) {
			if e := q.entries[i]; e != first && !e.made && !e.excused && m.equals(a, e) && !yield(e) {
				return
			}
		}
		if len(m.Limit) == 0 {
			return
		}
		for _, e := range m.machines[a.Target.Name].entries { // a task that runs once falls to another host
			if e.excused && e.Host != a.host && !e.made && !e.assumed && m.equals(a, e) && m.keyOf(e) == key && !yield(e) {
				return
			}
		}
	}
}

// repeat makes a recorded call again, unless its answer may be stale.
func (m *matcher) repeat(a asked, q *queue, e *entry) error {
	if err := cmp.Or(m.others.check(m, a, e), m.checkPauses(a, q, e)); err != nil {
		return err
	}
	on := e.machine
	place := q.next
	if place >= len(q.entries) || q.entries[place] != e {
		place = slices.Index(q.entries, e)
	}
	if !q.started {
		m.passOver(q, place)
		q.started = a.info == nil || !isImplicit(a.info)
	}
	switch {
	case e.assumed && !e.excused:
		on.owed--
	case !e.assumed:
		m.assumeBefore(on, e.place, a.host)
		if shared := m.sharing(a); shared != "" && !on.Follows(e.place) {
			return errShared(shared)
		}
		if err := on.Repeat(e.place); err != nil {
			return err
		}
		m.others.note(e)
	}
	e.made = true
	q.lastMade = e
	q.pausedThen = a.paused
	q.next = max(q.next, place+1)
	return nil
}

// sharing returns another host that may be the same machine as a's target, or "".
func (m *matcher) sharing(a asked) (other string) {
	for name := range m.places[a.login.place()] {
		if name != a.Target.Name {
			return name
		}
	}
	return ""
}

func errShared(other string) error {
	return fmt.Errorf("%q may be the same machine, so only the recorded calls, in their order, can be answered", other)
}

// refusalOf returns the host's next recorded call if that could not log in, and a is sure to fare the same.
func (m *matcher) refusalOf(a asked, q *queue) *entry {
	for _, e := range q.entries[max(q.next-1, 0):min(q.next+1, len(q.entries))] {
		if e.On != a.Target.Name || e.login != a.login || e.leftOut != "" || !e.isRefusal() || a.Kind == WholeCall {
			continue
		}
		// A policy may let in one command line and not another, and only some calls need a folder on the host.
		sameWay := e.request.Kind == a.Kind && a.Kind != RawCall && (!a.login.Delivery.Staged() || (e.request.Upload == "") == (a.request.Upload == ""))
		if !sameWay && (!e.reply.Error.Unreachable || a.login.Delivery.Staged() || a.Kind == RawCall && a.login.BecomeUser != "") {
			continue
		}
		mended := slices.ContainsFunc(e.machine.entries[e.place:], func(later *entry) bool { return later.login == e.login && later.gotThrough() })
		if !mended && (e.made && e.machine.Follows(e.place+1) || !e.made && m.repeat(a, q, e) == nil) {
			return e
		}
	}
	return nil
}

// run has the module work on what is known of the host.
func (m *matcher) run(ctx context.Context, a asked, q *queue) (answer, error) {
	on := m.machines[a.Target.Name]
	if err := cmp.Or(m.mayRun(a, q, on), m.others.checkEdited(m, a)); err != nil {
		return answer{}, err
	}
	call := a.Call
	call.Watch = nil
	var err error
	if call.Args, err = agent.AsSent(call.Args); err != nil {
		return answer{}, err
	}
	outcome, err := on.Run(ctx, call, m.loginKey(a.login), a.Env, envKey(a.Env))
	if err != nil {
		return answer{}, err
	}
	for _, place := range outcome.Ran {
		e := on.entries[place]
		if edited := m.Project.firstEdited(m.Recording.Map(e.Files)); edited != "" {
			return answer{}, fmt.Errorf("%q has changed since the recording", edited)
		}
		if err := cmp.Or(m.others.check(m, a, e), m.checkPauses(a, q, e)); err != nil {
			return answer{}, err
		}
		e.ran = true
		m.others.note(e)
	}
	if e := m.nearest(a, q); e != nil && (m.isOfTask(e, a) || slices.Contains(outcome.Ran, e.place)) && e.machine == on && !e.assumed {
		q.next = max(q.next, slices.Index(q.entries, e)+1)
	}
	m.others.noteRun(a, on, outcome.Wrote)
	return answer{result: outcome.Result}, nil
}

// mayRun fails if what is known of a machine says nothing of how a would go there.
func (m *matcher) mayRun(a asked, q *queue, on *machine) error {
	end := len(on.entries)
	if i := slices.IndexFunc(q.entries[q.next:], func(e *entry) bool { return e.machine == on }); i >= 0 {
		next := q.entries[q.next+i]
		end = next.place
		if err := m.checkPauses(a, q, next); err != nil {
			return err
		}
		if len(m.Limit) > 0 && m.isOfTask(next, a) {
			m.assumeBefore(on, end, a.host)
		}
	}
	pending := func(e *entry) bool { return e.excused && !e.made && !e.assumed && m.seededCall(e).MayChange() }
	alike := func(e *entry) bool { // where payloads are sent, a file needs more than a call does
		return e.gotThrough() && m.logsInAs(a, e) && a.hasTimeFor(e) &&
			(!a.login.Delivery.Staged() || a.request.Upload == "" || e.request.Upload != "" && e.reply.Changed)
	}
	switch {
	case a.Kind != ModuleCall || !seeded.IsRunnable(a.Call):
		return errors.New("only an equal recorded call can answer one of this kind")
	case m.sharing(a) != "":
		return errShared(m.sharing(a))
	case !q.started:
		return errors.New("it is not known where in the recording the run starts")
	case on.owed > 0 || slices.ContainsFunc(on.entries[:end], pending):
		return errors.New("it is not known which of the other hosts' calls have reached this one")
	case on.wasLost(a.login, end):
		return errors.New("the recorded run could no longer work on the host at this point")
	case len(on.entries) == 0:
		return errors.New("nothing is known of this host")
	case !slices.ContainsFunc(on.entries, alike):
		return errors.New("no recorded call got through with this login, delivery and time limit")
	}
	return nil
}
