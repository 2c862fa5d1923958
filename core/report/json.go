package report

import (
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

// JSON is the ansible.posix.json callback: one document at the end of each playbook.
// With Lines it is ansible.posix.jsonl, which prints each event and keeps no result.
type JSON struct {
	*Console
	Lines       bool
	Indent      int
	CustomStats bool

	plays   value.List
	play    jsonSection
	tasks   *value.List            // of the current play
	last    jsonSection            // the task that began last
	free    map[string]jsonSection // each host's task, under a free strategy
	items   map[string][]*value.Map
	idStem  []byte
	playIDs map[*value.Pos]value.Value
	taskIDs map[*playbook.Task]value.Value
}

// jsonSection is a play or a task, with the parts of it that results fill in.
type jsonSection struct{ whole, duration, hosts *value.Map }

// Show implements Format.
func (j *JSON) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.PlayStarted:
		j.startPlay(&ev)
	case event.TaskStarted:
		switch {
		case ev.Task.Free:
		case ev.Task.Handler:
			j.last = j.startTask("v2_playbook_on_handler_task_start", ev.Task)
		default:
			j.last = j.startTask("v2_playbook_on_task_start", ev.Task)
		}
	case event.HostStarted:
		if ev.Task.Free {
			j.free[ev.Host] = j.startTask("v2_runner_on_start", ev.Task)
		}
	case event.CommandOutput:
		j.print(j.Err, Plain, streamed(&ev))
	case event.ItemFinished:
		marks := privateFields(&ev.Outcome)
		if !ev.NoLog {
			marks.Set("_ansible_item_label", ev.Label)
		}
		j.items[ev.Host] = append(j.items[ev.Host], markDoubts(marks, &ev.Outcome))
	case event.TaskFinished:
		j.finishTask(&ev.Outcome)
	case event.Recap:
		j.finish(&ev)
	}
}

func timestamp() value.Value {
	return value.Str(time.Now().UTC().Format("2006-01-02T15:04:05.000000Z"))
}

// newID returns a UUID that ends with a count, as Ansible's do.
func (j *JSON) newID() value.Value {
	s := j.idStem
	return value.Str(fmt.Sprintf("%x-%x-%x-%x-%012x", s[:4], s[4:6], s[6:8], s[8:], len(j.playIDs)+len(j.taskIDs)+1))
}

func newSection(kind, name string, id value.Value, pos *value.Pos) jsonSection {
	duration := value.NewMap(2).Set("start", timestamp())
	about := value.NewMap(4).Set("name", value.Str(name)).Set("id", id).Set("path", value.Str(pathOf(pos))).Set("duration", duration)
	return jsonSection{whole: value.NewMap(2).Set(kind, about), duration: duration, hosts: &value.Map{}}
}

func (j *JSON) startPlay(play *event.PlayStarted) {
	if j.idStem == nil {
		j.idStem = make([]byte, 10)
		j.playIDs = map[*value.Pos]value.Value{}
		j.taskIDs = map[*playbook.Task]value.Value{}
		_, _ = rand.Read(j.idStem) // it never fails
	}
	if j.playIDs[play.Pos] == nil {
		j.playIDs[play.Pos] = j.newID()
	}
	j.free = map[string]jsonSection{}
	j.items = map[string][]*value.Map{}
	j.play = newSection("play", play.Name, j.playIDs[play.Pos], play.Pos)
	j.tasks = &value.List{}
	j.add(&j.plays, "v2_playbook_on_play_start", j.play.whole.Set("tasks", j.tasks))
}

func (j *JSON) startTask(ev string, task *event.TaskInfo) jsonSection {
	if j.taskIDs[task.Loaded] == nil {
		j.taskIDs[task.Loaded] = j.newID()
	}
	section := newSection("task", task.Name, j.taskIDs[task.Loaded], task.Pos)
	j.add(j.tasks, ev, section.whole.Set("hosts", section.hosts))
	return section
}

// add puts an entry in the document, or prints it as an event.
func (j *JSON) add(list *value.List, ev string, entry *value.Map) {
	if j.Lines {
		j.emit(ev, entry)
	} else {
		list.Items = append(list.Items, entry)
	}
}

func (j *JSON) finishTask(o *event.Outcome) {
	section := j.last
	if o.Task.Free {
		section = j.free[o.Host]
		if section.whole == nil { // no host starts a meta task
			section = j.startTask("v2_runner_on_start", o.Task)
		}
		delete(j.free, o.Host)
	}
	end := timestamp()
	section.duration.Set("end", end)
	j.play.duration.Set("end", end)
	ev := "v2_runner_on_ok"
	result := markDoubts(j.result(o), o)
	switch {
	case o.Result.Unreachable:
		ev = "v2_runner_on_unreachable"
	case o.Result.Failed:
		ev = "v2_runner_on_failed"
		result.Set("failed", value.Bool(true))
	case o.Result.Skipped:
		ev = "v2_runner_on_skipped"
		result.Set("skipped", value.Bool(true))
	}
	if j.Lines {
		j.emit(ev, section.whole.Clone().Set("hosts", value.NewMap(1).Set(o.Host, result)))
	} else {
		section.hosts.Set(o.Host, result)
	}
}

func (j *JSON) result(o *event.Outcome) *value.Map {
	fields := rebuild(publicFields(o), redact).(*value.Map).Set("action", value.Str(o.Task.Loaded.Written))
	if o.NoLog || o.Task.Loaded.Loop == nil && o.Task.Action != playbook.Meta {
		fields.Update(privateFields(o))
	}
	marks := j.items[o.Host]
	delete(j.items, o.Host)
	if items := loopResults(fields); len(marks) > 0 && len(items) == len(marks) {
		results := &value.List{}
		for i, item := range items {
			if o.NoLog { // an item that is not hidden shares its label with those that are
				marks[i] = privateFields(o)
			}
			results.Items = append(results.Items, item.Clone().Update(marks[i]))
		}
		fields.Set("results", results)
	}
	return fields
}

// markDoubts adds to a result's fields why it is inconclusive, if it is.
func markDoubts(fields *value.Map, o *event.Outcome) *value.Map {
	if len(o.Doubts) > 0 {
		fields.Set("shevek_inconclusive", value.Strs(o.Doubts))
	}
	return fields
}

// privateFields returns the keys that Ansible adds to a result for its own use, and
// that only this format shows.
func privateFields(o *event.Outcome) *value.Map {
	fields := value.NewMap(2).Set("_ansible_no_log", value.Bool(o.NoLog))
	if o.NoLog {
		return fields
	}
	if o.Result.AlwaysShown {
		fields.Set("_ansible_verbose_always", value.Bool(true))
	}
	if o.Result.Quiet && !isInclusion(o) {
		fields.Set("_ansible_verbose_override", value.Bool(true))
	}
	if o.Delegate != "" {
		delegate := value.NewMap(4).Set("ansible_port", value.Null{}).Set("ansible_user", value.Null{})
		fields.Set("_ansible_delegated_vars", delegate.Update(keepOnly(o.DelegateVars, "ansible_connection", "ansible_host", "ansible_port", "ansible_user")))
	}
	return fields
}

func (j *JSON) finish(recap *event.Recap) {
	stats := value.NewMap(len(recap.Tallies))
	for _, t := range recap.Tallies {
		stats.Set(t.Host, value.NewMap(7).Set("ok", value.NewInt(t.OK)).Set("changed", value.NewInt(t.Changed)).
			Set("unreachable", value.NewInt(t.Unreachable)).Set("failures", value.NewInt(t.Failed)).
			Set("skipped", value.NewInt(t.Skipped)).Set("rescued", value.NewInt(t.Rescued)).Set("ignored", value.NewInt(t.Ignored)))
	}
	custom := &value.Map{}
	if j.CustomStats {
		custom.Update(recap.Custom)
	}
	global, ok := custom.Get(event.RunStats)
	if !ok {
		global = &value.Map{}
	}
	summary := value.NewMap(4).Set("stats", stats).Set("custom_stats", without(custom, event.RunStats)).Set("global_custom_stats", global)
	if j.Lines {
		j.emit("v2_playbook_on_stats", summary)
	} else {
		j.printDocument(value.JSON{}, summary.Set("plays", &j.plays))
	}
}

func (j *JSON) emit(ev string, entry *value.Map) {
	j.printDocument(value.JSON{ItemSep: ",", KeySep: ":"}, entry.Clone().Set("_event", value.Str(ev)).Set("_timestamp", timestamp()))
}

func (j *JSON) printDocument(format value.JSON, document *value.Map) {
	format.SortKeys = true
	format.SortAsText = true
	format.ASCII = true
	format.Indent = strings.Repeat(" ", max(j.Indent, 0))
	text, err := format.Format(value.Masked(j.Secrets, document))
	if err != nil {
		j.Warnf("The results cannot be written as JSON: %v.", err)
		return
	}
	j.printJSON(text)
}
