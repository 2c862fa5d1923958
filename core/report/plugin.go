package report

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"shevek/core/bridge"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Plugin gives the events of a run to a callback plugin in Python. Secrets, and what no_log hides, are hidden from it.
type Plugin struct {
	*Console
	Inventory *inventory.Inventory
	Limit     inventory.Pattern
	Files     func() []string // those that the run has read as YAML
	NoLog     bool            // the default of that keyword
	// Stop ends the run, because the plugin has exited or tried to change it.
	Stop func(*bridge.Interference)

	reporter  *bridge.Reporter
	playIDs   map[*value.Pos]int
	taskIDs   map[*playbook.Task]int
	described map[*playbook.Task]*event.TaskInfo // as the plugin last heard of each
	hosts     map[string]bool                    // that it has heard of in this play
	playVars  template.Vars
	task      *event.TaskInfo          // the one that started last
	hostVars  map[string]template.Vars // of each host in its last task
	dead      bool
}

// Start loads the plugin. The extra variables may hold secrets, and the rest of start is filled in.
func (p *Plugin) Start(ctx context.Context, b *bridge.Bridge, c bridge.Callback, start bridge.CallbackStart) (err error) {
	start.ExtraVars, _ = p.hidden(start.ExtraVars.Clone()).(*value.Map)
	start.Colour = p.Colour
	start.Columns = p.columns()
	p.reporter, err = b.StartCallback(ctx, c, start)
	return err
}

// Runs reports whether the plugin that has been started is meant to run.
func (p *Plugin) Runs() bool { return p.reporter != nil }

// Show implements Format.
func (p *Plugin) Show(ev event.Event) {
	if p.dead {
		return
	}
	switch e := ev.(type) {
	case event.PlaybookStarted:
		p.send("v2_playbook_on_start", nil, p.playbook(e.Loaded))
	case event.VariablePrompted:
		p.prompted(e.Prompt)
	case event.PlayStarted:
		p.send("v2_playbook_on_play_start", nil, p.startPlay(&e))
	case event.NoHostsMatched:
		p.send("v2_playbook_on_no_hosts_matched", nil)
	case event.NoHostsLeft:
		p.send("v2_playbook_on_no_hosts_remaining", nil)
	case event.TaskStarted:
		p.startTask(e.Task)
	case event.HostStarted:
		p.hostVars[e.Host] = e.Vars
		if e.Task.NoLog { // they include the task's own
			delete(p.hostVars, e.Host)
		}
		p.send("v2_runner_on_start", nil, bridge.Argument{Kind: "host", Description: p.host(e.Host)}, p.taskArgument(e.Task))
	case event.HandlerNotified:
		handler := bridge.Argument{Kind: "task", Description: p.writtenTask(e.Handler)}
		p.send("v2_playbook_on_notify", nil, handler, bridge.Argument{Kind: "host", Description: p.host(e.Host)})
	case event.ItemFinished:
		p.finishItem(&e)
	case event.Retrying:
		p.send("v2_runner_retry", nil, p.result(&e.Outcome, value.NewMap(1).Set("retries", value.NewInt(e.Tries)), false))
	case event.AsyncPolled:
		p.send("v2_runner_on_async_poll", nil, p.result(&e.Outcome, nil, false))
	case event.AsyncFinished:
		p.finishJob(&e)
	case event.TaskFinished:
		p.finishTask(&e)
	case event.Included:
		p.send("v2_playbook_on_include", nil, p.included(&e))
	case event.Recap:
		p.send("v2_playbook_on_stats", nil, p.stats(&e))
	}
}

func (p *Plugin) prompted(prompt playbook.Prompt) {
	shown := prompt.Default
	if prompt.Private && shown != nil && p.Secrets != nil {
		shown = hiddenValue()
	}
	var args []bridge.Argument
	for _, v := range []value.Value{
		value.Str(prompt.Name), value.Bool(prompt.Private), value.Str(prompt.Text), prompt.Encrypt, value.Bool(prompt.Confirm),
		prompt.SaltSize, prompt.Salt, shown, value.Bool(prompt.Unsafe),
	} {
		args = append(args, bridge.Argument{Kind: "value", Description: p.hidden(cmp.Or[value.Value](v, value.Null{}))})
	}
	p.send("v2_playbook_on_vars_prompt", nil, args...)
}

func (p *Plugin) startTask(task *event.TaskInfo) {
	p.task = task
	if task.Handler {
		p.send("v2_playbook_on_handler_task_start", nil, p.taskArgument(task))
	} else {
		p.send("v2_playbook_on_task_start", value.NewMap(1).Set("is_conditional", value.Bool(false)), p.taskArgument(task))
	}
}

func (p *Plugin) finishJob(job *event.AsyncFinished) {
	if job.Failed {
		p.send("v2_runner_on_async_failed", nil, p.result(&job.Outcome, nil, false))
	} else {
		p.send("v2_runner_on_async_ok", nil, p.result(&job.Outcome, nil, false))
	}
}

func (p *Plugin) finishItem(item *event.ItemFinished) {
	more := &value.Map{}
	if !item.NoLog {
		more.Set("_ansible_item_label", item.Label)
	}
	result := p.result(&item.Outcome, more, false)
	switch {
	case item.Result.Failed || item.Result.Unreachable:
		p.send("v2_runner_item_on_failed", nil, result)
	case item.Result.Skipped:
		p.send("v2_runner_item_on_skipped", nil, result)
	default:
		p.sendDiff(&item.Outcome, result)
		p.send("v2_runner_item_on_ok", nil, result)
	}
}

func (p *Plugin) finishTask(task *event.TaskFinished) {
	result := p.result(&task.Outcome, nil, task.Ignored)
	switch {
	case task.Result.Unreachable:
		p.send("v2_runner_on_unreachable", nil, result)
	case task.Result.Failed:
		p.send("v2_runner_on_failed", value.NewMap(1).Set("ignore_errors", value.Bool(task.Ignored)), result)
	case task.Result.Skipped:
		p.send("v2_runner_on_skipped", nil, result)
	default:
		p.sendDiff(&task.Outcome, result)
		p.send("v2_runner_on_ok", nil, result)
	}
}

func (p *Plugin) sendDiff(o *event.Outcome, result bridge.Argument) {
	if o.Diff && !o.NoLog && o.Result.Data.Has("diff") {
		p.send("v2_on_file_diff", nil, result)
	}
}

// Close ends the plugin.
func (p *Plugin) Close() {
	if err := p.reporter.Finish(context.Background()); err != nil && !p.dead {
		p.Warnf("The callback plugin '%s' failed at its end: %v", p.reporter.Name, err)
	}
}

// send fails the run only for a plugin that interferes. Any other fault is a warning, as under Ansible.
func (p *Plugin) send(method string, keywords *value.Map, args ...bridge.Argument) {
	if p.dead {
		return
	}
	err := p.reporter.Event(context.Background(), method, args, keywords, p.answer)
	if failure, raised := errors.AsType[*bridge.Failure](err); raised {
		p.Warn(value.Problemf(nil, "Callback dispatch '%s' failed for plugin '%s': %v", method, p.reporter.Name, err).WithRemedy(failure.Remedy))
	} else if interference, ok := errors.AsType[*bridge.Interference](err); ok {
		p.dead = true
		p.Stop(interference)
	} else if err != nil {
		p.dead = true
		p.Warn(value.Because(err, nil, "The callback plugin '"+p.reporter.Name+"' reports no more of this run."))
	}
}

// answer replies to the questions of python/copies.py and python/variables.py.
func (p *Plugin) answer(ctx context.Context, ask string, args *value.Map) (value.Value, error) {
	vars := cmp.Or[template.Vars](p.playVars, template.MapVars{})
	switch ask {
	case "match":
		return p.matching(args)
	case "groups":
		return p.Inventory.Groups(), nil
	case "visible":
		return p.visible(ctx, vars, value.Field[value.String](args, "host").Text, bool(value.Field[value.Bool](args, "task")))
	}
	found, err := bridge.Variables(vars)(ctx, ask, args)
	return p.hidden(found), err
}

// visible returns the variables of the play, or of a host or task within it.
func (p *Plugin) visible(ctx context.Context, play template.Vars, host string, ofTask bool) (value.Value, error) {
	vars := play
	if own := p.hostVars[host]; own != nil {
		vars = own
	} else if ofTask && host == "" && p.task != nil && !p.task.NoLog {
		vars = p.task.Vars
	}
	found, err := bridge.Variables(vars)(ctx, "variables", &value.Map{})
	if err == nil && host != "" && p.hostVars[host] == nil { // the play's variables lack the host's
		var own value.Value
		own, err = bridge.Variables(play)(ctx, "variables", value.NewMap(1).Set("host", value.Str(host)))
		inInventory, _ := own.(*value.Map)
		found = inInventory.Clone().Update(found.(*value.Map))
	}
	return p.hidden(found), err
}

func (p *Plugin) matching(args *value.Map) (value.Value, error) {
	pattern, _ := args.Get("pattern")
	limit := p.Limit
	if value.Field[value.Bool](args, "unlimited") {
		limit = nil
	}
	hosts, err := p.Inventory.Select(inventory.ParsePattern(value.Texts(pattern)...), limit)
	found := &value.List{}
	for _, h := range hosts {
		found.Items = append(found.Items, p.host(h.Name))
	}
	return found, err
}

// PassOn writes what a callback plugin has itself written to standard output or standard error. It may
// move the cursor, as the markers of ansible-runner do, and need not be whole lines.
func (c *Console) PassOn(text string, stderr bool) {
	text = c.Secrets.Mask(text)
	if stderr {
		c.writeRaw(c.Err, text)
	} else {
		c.writeRaw(c.Out, text)
	}
}

// Display is PassOn for what a callback has given to Ansible's display. That often holds a host's text.
func (c *Console) Display(text string, stderr bool) {
	text = c.Safe(text)
	c.PassOn(text, stderr)
	c.Log.add(logInfo, strings.TrimSuffix(unpainted(text), "\n"))
}
