package delivery

import (
	"maps"
	"slices"
	"sync"
	"time"

	"shevek/core/delivery/agent"
	"shevek/core/module"
)

// A call is quiet if it only read. Any other counts as a change, whatever it reported and
// wherever it ran: two names may be one machine, and one host may hold another's accounts.
// A session that was started or checked before a change is checked again before it is used.

// changes counts the changes of a run.
type changes struct {
	mu    sync.Mutex
	count int64
	task  string // that made the latest
	began int64  // the count before that task's first
}

// add counts a change by a task, which may be "".
func (c *changes) add(task string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if task != c.task {
		c.task = task
		c.began = c.count
	}
	c.count++
}

// before returns the count so far, and the part of it that a call of task must see. That
// leaves out what the task has done on other hosts, which is in no order with the call.
func (c *changes) before(task string) (all, ordered int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if task != "" && task == c.task {
		return c.count, c.began
	}
	return c.count, c.count
}

// NoteChange says that something may have changed other than through the pool.
func (p *Pool) NoteChange() { p.changes.add("") }

// Changes counts the calls so far that were not quiet.
func (p *Pool) Changes() int64 {
	all, _ := p.changes.before("")
	return all
}

// noteChange is called once a call for t that was not quiet is over.
func (n *node) noteChange(t Target) {
	n.pool.changes.add(t.Task)
	n.changes.Add(1)
}

// noteOutcome is called once any call is over.
func (n *node) noteOutcome(t Target, req agent.Request, r agent.Reply, err error) {
	n.pool.jobs.follow(req, r.Result)
	jobEnded := n.jobs.follow(req, r.Result)
	if jobEnded || err != nil || !r.Quiet {
		n.noteChange(t)
	}
}

// checkpoint is how far a run had come when a session was last known to be as a new one.
type checkpoint struct{ run, node int64 }

func (n *node) checkpoint() checkpoint {
	all, _ := n.pool.changes.before("")
	return checkpoint{run: all, node: n.changes.Load()}
}

// sudo's command_timeout counts from the start of a session, and cannot be seen from inside one.
// So an old session is replaced, and much sooner where a command would start a new one anyway.
const (
	maxAgeForCommand = 2 * time.Second
	maxAge           = time.Minute
)

// isTooOld reports whether s must be replaced before it takes a call for t. n.mu must be held.
func (n *node) isTooOld(s *session, t Target) bool {
	if s.become.User == "" || s.lent.Load() > 0 {
		return false
	}
	age := time.Since(s.started)
	return age > maxAge && !n.isVouchedFor(s) || t.runsCommand && age > maxAgeForCommand && n.isSuspect(s, t)
}

// isSuspect reports whether s must be checked before it takes a call for t. n.mu must be held.
func (n *node) isSuspect(s *session, t Target) bool {
	_, ordered := n.pool.changes.before(t.Task)
	return (n.jobs.mayHaveRun() || s.checked.run < ordered || s.checked.node < n.changes.Load()) && !n.isVouchedFor(s)
}

// runningJobs are the async jobs of a node, which may change it at any moment.
type runningJobs struct {
	mu     sync.Mutex
	limits map[string]time.Time // by id
}

// follow is told of each call that has been answered. It reports whether that saw a job end.
func (j *runningJobs) follow(req agent.Request, res module.Result) (ended bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if req.Job != nil {
		if j.limits == nil {
			j.limits = map[string]time.Time{}
		}
		j.limits[req.Job.ID] = time.Now().Add(time.Duration(req.Job.Limit) * time.Second)
	}
	if res.Job == nil || !res.Job.Finished {
		return false
	}
	delete(j.limits, res.Job.ID)
	return true
}

// mayHaveRun reports whether a job may have been running since it was last asked.
func (j *runningJobs) mayHaveRun() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	running := len(j.limits) > 0
	for id, limit := range j.limits {
		if time.Now().After(limit) {
			delete(j.limits, id)
		}
	}
	return running
}

// mayBeRunning reports whether a job may be running now.
func (j *runningJobs) mayBeRunning() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.ContainsFunc(slices.Collect(maps.Values(j.limits)), time.Now().Before)
}
