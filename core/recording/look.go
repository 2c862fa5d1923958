package recording

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// A host that has failed has no recorded later tasks. So that a replay can take it further, it is
// asked at the end about what those tasks read on other hosts.
const (
	maxLookedHosts = 20
	maxLookedPaths = 200
	lookLimit      = 20 * time.Second // for each host

	samplesOfTask = 64 // how many calls' logs are kept for that
	hostsOfTask   = 2  // and of how many hosts
)

// looks is what the last look needs of a run. It is safe for concurrent use.
type looks struct {
	mu      sync.Mutex
	last    map[string]Question // each host's latest call to itself that got through, less its arguments
	samples map[TaskID][]sample
	failed  []failedHost
}

type sample struct{ host, log string }

type failedHost struct {
	Place
	args *value.Map // of its failed call, or nil
}

func (l *looks) noteCall(v *Visit, x Exchange) {
	if x.Result.Observed == "" || x.Target.Name != v.Host {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == nil {
		l.last = map[string]Question{}
		l.samples = map[TaskID][]sample{}
	}
	l.last[v.Host] = Question{Kind: LookCall, Target: x.Target, Call: module.Call{RemoteTmp: x.Call.RemoteTmp}}
	kept := l.samples[v.Task]
	var hosts []string
	for _, s := range kept {
		if s.host != v.Host && !slices.Contains(hosts, s.host) {
			hosts = append(hosts, s.host)
		}
	}
	if len(kept) < samplesOfTask && len(hosts) < hostsOfTask && !x.Result.Failed {
		l.samples[v.Task] = append(kept, sample{v.Host, x.Result.Observed})
	}
}

func (l *looks) noteEnd(v *Visit) {
	if statusOf(v.Result) != Failed || v.Result.Ignored {
		return
	}
	failed := failedHost{Place: v.Place}
	for _, x := range v.Exchanges() {
		if x.Result.Failed && x.Result.Observed != "" && !v.Result.NoLog {
			failed.args = x.Call.Args
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, reached := l.last[v.Host]
	if reached && len(l.failed) < maxLookedHosts && !slices.ContainsFunc(l.failed, func(f failedHost) bool { return f.Host == v.Host }) {
		l.failed = append(l.failed, failed)
	}
}

// LookAtFailed asks the first hosts that failed, each in one round trip that changes nothing, about
// the paths and accounts of the tasks that they missed. It is for when the run has ended.
func (r *Recorder) LookAtFailed(ctx context.Context) {
	var hosts sync.WaitGroup
	for _, failed := range r.looks.failed {
		hosts.Go(func() { r.look(ctx, r.looks.last[failed.Host], r.looks.query(failed)) })
	}
	hosts.Wait()
}

func (r *Recorder) look(ctx context.Context, q Question, query system.Query) {
	if len(query.Paths) == 0 || ctx.Err() != nil {
		return
	}
	var log string
	read := func(ctx context.Context) error {
		return r.Pool.Inspect(ctx, q.Target, func(sys system.System) error {
			observer := observe.New(sys, observe.Options{Private: r.writer.encrypts()})
			_, err := observer.Read(ctx, query)
			log = observer.Finish()
			return err
		})
	}
	if r.Pool.Within(ctx, q.Target, lookLimit, read) != nil || log == "" {
		return // a replay says what it lacks
	}
	w := r.writer
	w.add(tagCall, encode(Call{
		On: q.Target.Name, Request: w.blob(encode(Request{Kind: LookCall})), Login: w.blob(encode(q.login(w.encrypts()))),
		Reply: w.blob(encode(Reply{})), Observed: w.blob(log),
	}))
}

// wanted collects the questions of a look.
type wanted struct{ paths, read, users, groups []string }

func addOnce(list *[]string, item string) {
	if item != "" && len(*list) < maxLookedPaths && !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}

func (w *wanted) addPath(file string, read bool) {
	if !path.IsAbs(file) || observe.IsKernels(file) || observe.IsTemporary(file) {
		return
	}
	file = path.Clean(file)
	if read {
		addOnce(&w.read, file)
	}
	for ; file != "/"; file = path.Dir(file) {
		addOnce(&w.paths, file)
	}
}

func (l *looks) query(failed failedHost) system.Query {
	var w wanted
	for _, name := range []string{"path", "dest", "name", "creates", "chdir"} {
		w.addPath(value.Field[value.String](failed.args, name).Text, false)
	}
	addOnce(&w.users, value.Field[value.String](failed.args, "owner").Text)
	addOnce(&w.groups, value.Field[value.String](failed.args, "group").Text)
	var later []TaskID
	for id := range l.samples {
		if id >= failed.Task {
			later = append(later, id)
		}
	}
	slices.Sort(later)
	for _, id := range later {
		for _, s := range l.samples[id] {
			if s.host != failed.Host {
				w.addLog(s, failed.Host)
			}
		}
	}
	q := system.Query{Users: w.users, Groups: w.groups}
	for _, file := range w.paths {
		asked := system.PathQuery{Path: file}
		if slices.Contains(w.read, file) {
			asked = system.PathQuery{Path: file, Sum: "sha1", Content: true, MaxContent: observe.MaxContent}
		}
		q.Paths = append(q.Paths, asked)
	}
	return q
}

// addLog takes no command from a log, since one host must not choose what another runs.
func (w *wanted) addLog(s sample, host string) {
	log, _ := observe.Parse(s.log) // one that cannot be read has no steps
	for _, step := range stepsOf(log) {
		switch f := step.File; {
		case f != nil && !f.Extra:
			w.addPath(strings.ReplaceAll(f.Path, s.host, host), f.Info.Size <= observe.MaxContent && (f.Err != nil || f.Content != nil))
			addOnce(&w.users, f.Info.Owner)
			addOnce(&w.groups, f.Info.Group)
		case step.User != nil:
			addOnce(&w.users, step.User.Key)
		case step.Group != nil:
			addOnce(&w.groups, step.Group.Key)
		}
	}
}
