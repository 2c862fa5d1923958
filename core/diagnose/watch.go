package diagnose

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"shevek/core/action"
	"shevek/core/diagnose/finding"
	"shevek/core/engine/event"
	"shevek/core/module"
	"shevek/core/secret"
	"shevek/core/value"
)

// Watch follows a run that may not be recorded, to compare its hosts once it is over. It keeps a
// byte for each host and task, and of the rest only a bounded sample.
type Watch struct {
	Secrets *secret.Set
	Reveal  bool // what is private may be shown
	// Describe, if set, says what the run knows of a host.
	Describe func(host string) Description

	hosts   map[string]int // numbers them
	names   []string
	tasks   map[taskKey]*watchedTask
	order   []*watchedTask
	labels  map[string]int
	last    map[string]*watchedFailure // of each host
	private map[string]bool            // the variables that tasks with no_log have defined
	guarded map[string]bool            // the words in the text of those tasks, any of which may be a variable
	// closed has the variables that hold what a task has read on a host, and not every user there may.
	closed map[string]bool
}

// Description is what a run has in memory of a host.
type Description struct {
	Groups    []string
	Inventory *value.Map // its variables there
	// Lookup finds a variable as it was written, without those of plays and tasks.
	Lookup func(name string) (value.Value, bool)
}

type taskKey struct {
	file, action string
	line         int
}

type watchedTask struct {
	info     *event.TaskInfo
	label    string
	endings  []ending // no two are alike
	ended    []uint8  // for each host, 1 more than a place in endings; 0 if it has not run the task
	varied   bool     // its outputs are too many to keep
	args     map[string][]*value.Map
	failed   int
	hidden   bool // it has had no_log on some host
	exposure exposure
}

// ending is how a task ended on some hosts.
type ending struct {
	status, stdout string
	rc             int64
	hasOutput      bool
}

type watchedFailure struct {
	task    *watchedTask
	summary string
	account string
	noLog   bool
	// These are kept for the first few failures of a task.
	said      string
	args      *value.Map
	unreached bool
}

const (
	statusOK      = "ok"
	statusChanged = "changed"
	statusSkipped = "skipped"
	statusFailed  = "failed"
)

// Note takes the result of a task or of an item. ended says that it is the task's last on the host.
func (w *Watch) Note(o *event.Outcome, ended bool) {
	const keptPassers, keptItems = 5, 20
	t := w.taskOf(o.Task)
	hidden := o.NoLog || o.Result.Secret
	if hidden {
		w.notePrivate(o, t)
	} else if kept, known := t.args[o.Host]; o.Args != nil && !o.Result.Failed && !o.Result.Unreachable && (known || len(t.args) < keptPassers) && len(kept) < keptItems {
		t.args[o.Host] = append(kept, o.Args)
	}
	w.noteExposure(o, t)
	if !ended {
		return
	}
	at, known := w.hosts[o.Host]
	if !known {
		at = len(w.names)
		w.hosts[o.Host] = at
		w.names = append(w.names, o.Host)
	}
	if lacking := at + 1 - len(t.ended); lacking > 0 {
		t.ended = append(t.ended, make([]uint8, lacking)...)
	}
	if t.endingOf(at).status != statusFailed {
		t.ended[at] = t.number(endingOf(&o.Result, hidden))
	}
}

func (w *Watch) taskOf(info *event.TaskInfo) *watchedTask {
	if w.tasks == nil {
		w.hosts = map[string]int{}
		w.tasks = map[taskKey]*watchedTask{}
		w.labels = map[string]int{}
		w.last = map[string]*watchedFailure{}
		w.private = map[string]bool{}
		w.guarded = map[string]bool{}
		w.closed = map[string]bool{}
	}
	key := taskKey{action: info.Action}
	if info.Pos != nil && info.Pos.Source != nil {
		key.file = info.Pos.Source.Name
		key.line = info.Pos.Line
	}
	t := w.tasks[key]
	if t == nil {
		t = &watchedTask{info: info, label: uniqueLabel(cmp.Or(info.Name, info.Action), w.labels), args: map[string][]*value.Map{}}
		t.exposure.arguments = w.readsPrivate(writtenText(info.Loaded), nil, map[string]bool{})
		t.exposure.output = t.exposure.arguments
		w.tasks[key] = t
		w.order = append(w.order, t)
	}
	return t
}

func (w *Watch) notePrivate(o *event.Outcome, t *watchedTask) {
	if o.Task.Loaded != nil && !t.hidden {
		t.hidden = true
		for _, name := range o.Task.Loaded.Registered() {
			w.private[name] = true
		}
		for _, word := range wordsOf(writtenText(o.Task.Loaded)) {
			w.guarded[word] = true
		}
	}
	for _, defined := range []*value.Map{o.Result.Variables, o.Result.Loaded, o.Result.Facts} {
		for name := range defined.All() {
			w.private[name] = true
			w.private[strings.TrimPrefix(name, "ansible_")] = true
		}
	}
}

// readsPrivate reports whether a text's expressions name a secret or a closed variable. With a
// lookup, so may those of the variables that they name.
func (w *Watch) readsPrivate(text string, lookup func(string) (value.Value, bool), followed map[string]bool) (reads bool) {
	for _, word := range templateWords(text) {
		if w.closed[word] || namesSecret(word) {
			return true
		}
		if lookup == nil || followed[word] || isMagic(word) {
			continue
		}
		followed[word] = true
		written, _ := lookup(word)
		finding.EachText("", written, func(_ string, part value.String) { reads = reads || w.readsPrivate(part.Text, lookup, followed) })
	}
	return reads
}

// noteExposure takes every file that a task reads for private, since a run does not know the modes.
func (w *Watch) noteExposure(o *event.Outcome, t *watchedTask) {
	data := o.Result.Data
	if !t.exposure.output && (data.Has("encoding") && data.Has("content") || data.Has("stdout") && !(finding.Modes{}).PrintsPublic(commandOf(o.Args))) {
		t.exposure.output = true
	}
	if t.exposure.output && o.Task.Loaded != nil {
		for _, name := range o.Task.Loaded.Registered() {
			w.closed[name] = true
		}
		for name := range o.Result.Variables.All() {
			w.closed[name] = true
		}
	}
}

func endingOf(r *action.Result, hidden bool) ending {
	const maxOutput = 256
	e := ending{status: statusOK}
	switch {
	case r.Failed || r.Unreachable:
		e.status = statusFailed
	case r.Skipped:
		e.status = statusSkipped
	case r.Changed:
		e.status = statusChanged
	}
	if stdout := value.Field[value.String](r.Data, "stdout").Text; !hidden && len(stdout) <= maxOutput && r.Data.Has("rc") {
		e.hasOutput = true
		e.stdout = stdout
		e.rc, _ = value.Field[value.Int](r.Data, "rc").Int64()
	}
	return e
}

func (t *watchedTask) number(e ending) uint8 {
	const maxEndings = 32
	at := slices.Index(t.endings, e)
	if at < 0 && e.hasOutput && len(t.endings) >= maxEndings {
		t.varied = true
		return t.number(ending{status: e.status})
	}
	if at < 0 {
		at = len(t.endings)
		e.stdout = strings.Clone(e.stdout) // it may be part of a long message
		t.endings = append(t.endings, e)
	}
	return uint8(at + 1)
}

func (t *watchedTask) endingOf(host int) ending {
	if host >= len(t.ended) || t.ended[host] == 0 {
		return ending{}
	}
	return t.endings[t.ended[host]-1]
}

// NoteFailure takes a failure that may put its host out of the run.
func (w *Watch) NoteFailure(o *event.Outcome) {
	t := w.taskOf(o.Task)
	f := &watchedFailure{task: t, summary: hiddenByNoLog, account: hiddenByNoLog, noLog: o.NoLog || o.Result.Secret}
	w.last[o.Host] = f
	if f.noLog {
		return
	}
	message := w.Secrets.Mask(messageOf(o.Result))
	f.summary = summaryOf(message, o.Result.Data, w.Secrets)
	f.account = accountOf(message, o.Result.Data, w.Secrets.Mask)
	t.failed++
	if t.failed <= maxCompared {
		f.said = errorText(message, o.Result.Data)
		f.args = o.Args
		f.unreached = o.Result.Unreachable || o.Result.Data.Has("module_stderr") || refusalIn(nil, message) != ""
	}
}

// Explain groups the hosts that are down by task and cause, with the most hosts first, and compares
// the first few groups with the hosts that passed. It then forgets the failures.
func (w *Watch) Explain(down []string, few int) (found []Outcome) {
	type key struct {
		task  *watchedTask
		cause string
	}
	index := map[key]int{}
	for _, host := range down {
		f := w.last[host]
		if f == nil {
			continue
		}
		k := key{f.task, causeKey(f.summary, host)}
		if _, known := index[k]; !known {
			index[k] = len(found)
			found = append(found, Outcome{Cause: TaskFailed, Task: f.task.label, Message: f.account})
		}
		found[index[k]].Hosts = append(found[index[k]].Hosts, host)
	}
	slices.SortStableFunc(found, func(a, b Outcome) int { return len(b.Hosts) - len(a.Hosts) })
	for i := range found[:min(len(found), few)] {
		p := privacy{secrets: w.Secrets, learnt: &secret.Set{}, guarded: w.guarded, reveal: w.Reveal}
		found[i].Separators = w.compare(found[i].Hosts, p)
		found[i].Message = p.mask(found[i].Message)
	}
	clear(w.last)
	return found
}

func (w *Watch) passers(t *watchedTask) []string {
	var ran, skipped []string
	for at, host := range w.names {
		switch t.endingOf(at).status {
		case statusOK, statusChanged:
			ran = append(ran, host)
		case statusSkipped:
			skipped = append(skipped, host)
		}
	}
	if ran == nil {
		return skipped
	}
	return ran
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !finding.IsWordByte(byte(r)) && r != '_' })
}

func (w *Watch) compare(hosts []string, p privacy) []Trait {
	first := w.last[hosts[0]]
	t := first.task
	passers := w.passers(t)
	if w.Describe == nil || passers == nil {
		return nil
	}
	written := writtenText(t.info.Loaded)
	mentioned := map[string]bool{}
	for _, word := range wordsOf(written) {
		if !isMagic(word) && !w.private[word] && !slices.Contains(t.info.Loaded.Registered(), word) && len(mentioned) < maxCompared {
			mentioned[word] = true
		}
	}
	names := slices.Sorted(maps.Keys(mentioned))
	var failing, passed []*evidence
	for _, host := range sample(hosts, func(host string) bool { return host == hosts[0] }) {
		failing = append(failing, w.evidence(host, first, names, w.last[host].args, p))
	}
	for _, host := range sample(passers, func(host string) bool { return t.args[host] != nil }) {
		var args *value.Map
		for _, kept := range t.args[host] {
			if args == nil || !value.Equal(args, cmp.Or(first.args, &value.Map{})) {
				args = kept
			}
		}
		passed = append(passed, w.evidence(host, first, names, args, p))
	}
	said := newComplaint(cmp.Or(first.said, first.summary), nil, first.args)
	said.facts = factsNamed(written)
	said.unreached = first.unreached
	return explain(said, failing, newSide(passed), p)
}

// evidence gathers what is known of a host at the task of a failure, whose text mentions some names.
func (w *Watch) evidence(host string, f *watchedFailure, mentioned []string, args *value.Map, p privacy) *evidence {
	const maxEarlier = 100
	d := w.Describe(host)
	var c clues
	c.addGroups(d.Groups)
	if !f.noLog {
		x := f.task.exposure
		x.arguments = x.arguments || w.readsPrivate(writtenText(f.task.info.Loaded), d.Lookup, map[string]bool{})
		x.written = !(finding.Modes{}).WritesPublic(args)
		first := len(c.list)
		c.addArguments(args)
		x.markArguments(c.list[first:], args)
		read := &value.Map{}
		for _, name := range mentioned {
			if v, found := d.Lookup(name); found {
				read.Set(name, v)
			} else {
				c.scopes = append(c.scopes, "variable "+name)
			}
		}
		first = len(c.list)
		c.addVariables(KindVariable, read)
		for i := first; i < len(c.list); i++ {
			c.list[i].private = w.closed[strings.TrimPrefix(c.list[i].fold, "variable ")]
		}
		for _, named := range []*value.Map{args, read, d.Inventory} {
			p.learn(named, d.Lookup)
		}
		c.addVariables(KindInventory, d.Inventory)
	}
	c.scopes = append(c.scopes, "earlier")
	at := slices.Index(w.order, f.task)
	for _, t := range slices.Backward(w.order[max(0, at-maxEarlier):at]) {
		e := t.endingOf(w.hosts[host])
		if e.status != "" {
			c.addStatus(t.label, e.status)
		}
		if e.hasOutput && !t.varied {
			first := len(c.list)
			c.addEarlier(t.label, "result", module.Fields("rc", int(e.rc), "stdout", e.stdout))
			t.exposure.markOutput(c.list[first:])
		}
	}
	known, _ := d.Lookup("ansible_facts")
	facts, _ := known.(*value.Map)
	names := c.addFacts(withoutKeys(facts, slices.Concat(slices.Collect(maps.Keys(w.private)), slices.Collect(maps.Keys(w.closed)))...))
	e := &evidence{host: host, names: ownNames(host, d.Inventory, names)}
	e.take(c)
	return e
}
