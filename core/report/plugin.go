package report

import (
	"context"
	"errors"

	"shevek/core/bridge"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Plugin gives the events of a run to a callback plugin in Python. Secrets, and what no_log hides, are hidden from it.
type Plugin struct {
	*Console
	Name     string
	Reporter *bridge.Reporter

	ids  map[*playbook.Task]int
	dead bool
}

// Show implements Format.
func (p *Plugin) Show(ev event.Event) {
	one := func(name string, v value.Value) *value.Map { return value.NewMap(2).Set(name, v) }
	switch e := ev.(type) {
	case event.PlaybookStarted:
		p.send("v2_playbook_on_start", one("playbook", one("path", value.Str(e.Path))))
	case event.PlayStarted:
		p.send("v2_playbook_on_play_start", one("play", one("name", value.Str(p.Secrets.Mask(e.Name))).Set("hosts", value.Strs(e.Hosts)).Set("check", value.Bool(e.Check))))
	case event.NoHostsMatched:
		p.send("v2_playbook_on_no_hosts_matched", &value.Map{})
	case event.NoHostsLeft:
		p.send("v2_playbook_on_no_hosts_remaining", &value.Map{})
	case event.TaskStarted:
		if e.Task.Handler {
			p.send("v2_playbook_on_handler_task_start", one("task", p.task(e.Task)))
		} else {
			p.send("v2_playbook_on_task_start", one("task", p.task(e.Task)).Set("is_conditional", value.Bool(false)))
		}
	case event.HostStarted:
		p.send("v2_runner_on_start", one("host", one("name", value.Str(e.Host))).Set("task", p.task(e.Task)))
	case event.ItemFinished:
		p.finished("v2_runner_item_on_", &e.Outcome, e.Label, nil)
	case event.Retrying:
		p.send("v2_runner_retry", p.result(&e.Outcome, one("retries", value.NewInt(e.Tries))))
	case event.TaskFinished:
		p.finished("v2_runner_on_", &e.Outcome, nil, value.Bool(e.Ignored))
	case event.Included:
		about := one("path", value.Str(e.Name)).Set("hosts", value.Strs(e.Hosts)).Set("task", p.task(e.Task)).Set("variables", &value.Map{})
		if !e.NoLog {
			about.Set("variables", value.Masked(p.Secrets, e.LoopVars.Clone()))
		}
		p.send("v2_playbook_on_include", one("included", about))
	case event.Recap:
		tallies := &value.Map{}
		for _, t := range e.Tallies {
			tallies.Set(t.Host, one("ok", value.NewInt(t.OK)).Set("changed", value.NewInt(t.Changed)).Set("dark", value.NewInt(t.Unreachable)).
				Set("failures", value.NewInt(t.Failed)).Set("skipped", value.NewInt(t.Skipped)).Set("rescued", value.NewInt(t.Rescued)).Set("ignored", value.NewInt(t.Ignored)))
		}
		p.send("v2_playbook_on_stats", one("stats", one("tallies", tallies).Set("custom", value.Masked(p.Secrets, e.Custom.Clone()))))
	}
}

// finished reports an item, which has a label, or a task, which may have been ignored.
func (p *Plugin) finished(lead string, o *event.Outcome, label, ignored value.Value) {
	more := &value.Map{}
	if label != nil && !o.NoLog {
		more.Set("_ansible_item_label", label)
	}
	about := p.result(o, more)
	switch res := o.Result; {
	case res.Unreachable && label == nil:
		p.send(lead+"unreachable", about)
	case res.Failed && label == nil:
		p.send(lead+"failed", about.Set("ignore_errors", ignored))
	case res.Failed, res.Unreachable:
		p.send(lead+"failed", about)
	case res.Skipped:
		p.send(lead+"skipped", about)
	default:
		if o.Diff && !o.NoLog && res.Data.Has("diff") {
			p.send("v2_on_file_diff", about)
		}
		p.send(lead+"ok", about)
	}
}

func (p *Plugin) result(o *event.Outcome, more *value.Map) *value.Map {
	return value.NewMap(2).Set("result", value.NewMap(4).Set("host", value.Str(o.Host)).Set("task", p.task(o.Task)).
		Set("result", value.Masked(p.Secrets, publicFields(o).Update(privateFields(o)).Update(more))).Set("delegate", value.Str(o.Delegate)))
}

func (p *Plugin) task(t *event.TaskInfo) *value.Map {
	if p.ids == nil {
		p.ids = map[*playbook.Task]int{}
	}
	if p.ids[t.Loaded] == 0 {
		p.ids[t.Loaded] = len(p.ids) + 1
	}
	role := ""
	if t.Loaded.Role != nil {
		role = t.Loaded.Role.FullName()
	}
	return value.NewMap(9).Set("id", value.NewInt(p.ids[t.Loaded])).Set("name", value.Str(p.Secrets.Mask(t.Name))).Set("action", value.Str(t.Loaded.Written)).
		Set("path", value.Str(pathOf(t.Pos))).Set("check", value.Bool(t.Check)).Set("no_log", value.Bool(t.NoLog)).Set("role", value.Str(role)).
		Set("loop", value.Bool(t.Loaded.Loop != nil)).Set("free", value.Bool(t.Free))
}

// Close ends the plugin.
func (p *Plugin) Close() {
	if !p.dead {
		if err := p.Reporter.Finish(context.Background()); err != nil {
			p.Warnf("The callback plugin '%s' failed at its end: %v", p.Name, err)
		}
	}
}

// send never fails the run, as under Ansible.
func (p *Plugin) send(method string, about *value.Map) {
	if p.dead {
		return
	}
	err := p.Reporter.Event(context.Background(), method, about)
	if failure, raised := errors.AsType[*bridge.Failure](err); raised {
		p.Warn(value.Problemf(nil, "Callback dispatch '%s' failed for plugin '%s': %v", method, p.Name, err).WithRemedy(failure.Remedy))
	} else if err != nil {
		p.dead = true
		p.Warn(value.Because(err, nil, "The callback plugin '"+p.Name+"' reports no more of this run."))
	}
}
