package simrun

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/simnode"
)

const (
	hiddenDoubt  = "the reason is hidden by no_log"
	earlierDoubt = "an earlier result on this host is in doubt"
)

// doubter implements task.Doubter for one run.
type doubter struct {
	nodes           *Nodes
	expectNoChanges bool

	mu       sync.Mutex
	hosts    map[string]*standing // by the name of a node or an inventory host
	results  map[string]int       // how many had each doubt
	followed bool                 // it has seen a task
	shared   bool                 // every host was given a result that was in doubt
}

// standing is what a doubter knows of one host.
type standing struct {
	doubted       bool
	doubtedBefore bool // by an earlier run
	hasFacts      bool // a simulated node has given them
	// A node cannot tell whose a doubt is, so one that may be that of a call under no_log is hidden.
	secretsBegun, secretsEnded int
}

func (n *Nodes) newDoubter(expectNoChanges bool) *doubter {
	return &doubter{nodes: n, expectNoChanges: expectNoChanges, hosts: map[string]*standing{}, results: map[string]int{}}
}

// of must be called with the lock held.
func (d *doubter) of(name string) *standing {
	if d.hosts[name] == nil {
		host := d.simulated(name)
		before := host != nil && host.InDoubt()
		d.hosts[name] = &standing{doubted: before, doubtedBefore: before}
	}
	return d.hosts[name]
}

// handOn leaves the run's doubts with the nodes, for later runs.
func (d *doubter) handOn() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for name, s := range d.hosts {
		if host := d.simulated(name); host != nil && (s.doubted || d.shared) {
			host.PutInDoubt()
		}
	}
}

// simulated returns the node of a name, or nil if there is none or it is a container.
func (d *doubter) simulated(name string) *simnode.Host {
	if d.nodes.real[name] != nil {
		return nil
	}
	return d.nodes.server.Host(name)
}

// Follow implements task.Doubter.
func (d *doubter) Follow(c task.FollowedCall, send func() (module.Result, error)) (module.Result, []string, error) {
	host := d.simulated(c.Target.Place.SSH.Host)
	if host == nil {
		res, err := send()
		return res, nil, err
	}
	if host == d.nodes.standIn.Load() {
		if res, answered := d.nodes.readController(c); answered {
			return res, nil, nil
		}
	}
	needsPython := c.External != nil && c.External.Style == module.StylePython
	if needsPython {
		send = func() (module.Result, error) { return refusePython(c.Name), nil }
	}
	hidden := d.watchSecrets(host.Name, c)
	end := host.Follow(c.Call, c.Job)
	res, err := send()
	doubts := end(res)
	if needsPython {
		doubts = append(doubts, "the Python module "+c.Name+" is not modelled")
	} else if host == d.nodes.standIn.Load() && readsController(c, res) {
		doubts = append(doubts, "the stand-in for the controller has none of its files and programs")
	}
	if hidden() && len(doubts) > 0 {
		doubts = []string{hiddenDoubt}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.of(host.Name)
	s.hasFacts = s.hasFacts || action.TraitsOf(shortName(c)).GathersFacts
	s.doubted = s.doubted || len(doubts) > 0
	return res, doubts, err
}

func shortName(c task.FollowedCall) string { return c.Name[strings.LastIndexByte(c.Name, '.')+1:] }

func refusePython(name string) module.Result {
	return module.FailedResult(module.Failf("A simulated host runs no Python, and %s is a Python module. "+
		"Give its result in the fleet file, as mocks: {modules: {%[1]s: {...}}}, or give the node an image.", name))
}

// readsController reports whether a call's result on the stand-in may rest on what only the real controller has.
func readsController(c task.FollowedCall, res module.Result) bool {
	if shortName(c) == "stat" {
		exists, _ := value.Field[*value.Map](res.Data, "stat").Get("exists")
		return exists != value.Bool(true)
	}
	return res.Failed || slices.Contains([]string{"command", "find", "raw", "shell"}, shortName(c))
}

// watchSecrets is called before a call. hidden is called after it, and reports whether the node
// may have worked on anything under no_log in between.
func (d *doubter) watchSecrets(node string, c task.FollowedCall) (hidden func() bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.of(node)
	ended := s.secretsEnded
	if c.NoLog {
		s.secretsBegun++
	}
	return func() bool {
		d.mu.Lock()
		defer d.mu.Unlock()
		if c.NoLog && !c.Job {
			s.secretsEnded++
		}
		return s.secretsBegun > ended
	}
}

// Conclude implements task.Doubter.
func (d *doubter) Conclude(o *event.Outcome) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.followed = true
	s := d.of(o.Host)
	if len(o.Doubts) == 0 {
		o.Doubts = controllerDoubts(o.Result.Problem, s.hasFacts)
	}
	if len(o.Doubts) == 0 && d.nodes.standInChanged.Load() && lacksControllerFile(o.Result.Problem) {
		o.Doubts = []string{"what tasks write on the controller goes to its stand-in, and cannot be read back"}
	}
	if d.expectNoChanges && d.simulated(cmp.Or(o.Delegate, o.Host)) != nil && onlyUpdatesLists(o) {
		o.Doubts = append(o.Doubts, "whether an update of apt's lists counts as a change depends on the mirror")
	}
	for _, doubt := range o.Doubts {
		if doubt != earlierDoubt {
			d.results[doubt]++
		}
	}
	if len(o.Doubts) > 0 && o.Task.Loaded.Keywords[playbook.RunOnce] != nil {
		d.shared = true
	}
	if len(o.Doubts) == 0 && (d.inherits(o, s) || o.Delegate != "" && d.inherits(o, d.of(o.Delegate))) {
		o.Doubts = []string{earlierDoubt}
	}
	s.doubted = s.doubted || len(o.Doubts) > 0
}

// lacksControllerFile reports whether a problem, which may be nil, is that of a source or a lookup's file.
func lacksControllerFile(problem *value.Problem) bool {
	if problem == nil {
		return false
	}
	message := strings.ToLower(problem.Message())
	return strings.Contains(message, "could not find or access") || strings.Contains(message, "unable to access the file")
}

// onlyUpdatesLists reports whether an outcome is changed just if apt has found new lists.
func onlyUpdatesLists(o *event.Outcome) bool {
	given := func(option string) bool {
		v, _ := o.Result.Invocation.Get(option)
		return value.Truth(v) && value.Text(v) != "no"
	}
	return o.Result.Data.Has("cache_updated") && len(o.Task.Loaded.ChangedWhen) == 0 && given("update_cache") &&
		!slices.ContainsFunc([]string{"cache_valid_time", "package", "deb", "upgrade", "autoremove", "autoclean"}, given)
}

// inherits reports whether an outcome is put in doubt by one that came before it. A failure is,
// and so is a change where none is due.
func (d *doubter) inherits(o *event.Outcome, s *standing) bool {
	unexpected := o.Result.Failed || o.Result.Unreachable || o.Result.Changed && (d.expectNoChanges || s.doubtedBefore)
	return unexpected && (s.doubted || d.shared)
}

// controllerDoubts returns the doubts about a failure that came before any call.
func controllerDoubts(problem *value.Problem, hasFacts bool) []string {
	for link := problem; link != nil; link = link.Cause {
		switch {
		case strings.Contains(link.Remedy, "dry_run_allow"):
			return []string{"a lookup or plugin was held back"}
		case hasFacts && link.Cause == nil && errors.Is(link, template.ErrUndefined) && namesFact(link):
			return []string{"only some of a real host's facts are modelled"}
		}
	}
	return nil
}

// namesFact reports whether what is undefined is a fact, or an attribute in a line that has one.
func namesFact(undefined *value.Problem) bool {
	const prefix = "ansible_"
	if !strings.Contains(undefined.Summary, "has no attribute") {
		return strings.Contains(undefined.Summary, prefix)
	}
	if pos := undefined.Pos; pos != nil && pos.Source != nil {
		if lines := strings.Split(pos.Source.Text, "\n"); pos.Line > 0 && pos.Line <= len(lines) && strings.Contains(lines[pos.Line-1], prefix) {
			return true
		}
	}
	return strings.Contains(undefined.Remedy, prefix)
}
