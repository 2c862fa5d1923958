package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"shevek/core/engine"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Playbook is the output of ansible-playbook: Ansible's "default" callback.
type Playbook struct {
	*Console
	HideOK, HideSkipped bool
	FailuresToStderr    bool
	CheckMarkers        bool
	CustomStats         bool
	DiffContext         int

	announced *playbook.Task // the task of the last banner
}

// Show prints one event.
func (p *Playbook) Show(event engine.Event) {
	switch event := event.(type) {
	case engine.PlaybookStarted:
		if p.Verbosity >= 2 {
			p.Banner("PLAYBOOK: " + filepath.Base(event.Path))
		}
		p.dryRun(event.Check)
		p.Verbose(2, "%d plays in %s", event.Plays, event.Path)
	case engine.PlayStarted:
		p.Banner("PLAY [" + event.Name + "]" + p.checkMarker(event.Check))
	case engine.NoHostsMatched:
		p.Print(Cyan, "skipping: no hosts matched")
	case engine.NoHostsLeft:
		p.Banner("NO MORE HOSTS LEFT")
	case engine.TaskStarted:
		if !event.Task.Free {
			p.announced = nil
			if !p.HideOK && !p.HideSkipped {
				p.announce(event.Task)
			}
		}
	case engine.AsyncPolled:
		p.Print(Gray, "ASYNC POLL on "+event.Host+": jid="+event.JobID+" started=True finished=False")
	case engine.AsyncFinished:
		word := "OK"
		if event.Failed {
			word = "FAILED"
		}
		p.Print(Gray, "ASYNC "+word+" on "+event.Host+": jid="+event.JobID)
	case engine.CommandOutput:
		p.announce(event.Task)
		p.common(event)
	case engine.ItemFinished:
		p.showItem(&event)
	case engine.Retrying:
		p.showRetry(&event)
	case engine.TaskFinished:
		p.showTask(&event)
	case engine.Included:
		p.showIncluded(&event)
	case engine.Recap:
		p.showRecap(event.Tallies)
		p.showCustom(event.Custom)
		p.dryRun(event.Check)
	default:
		p.common(event)
	}
}

func (p *Playbook) dryRun(check bool) {
	if check && p.CheckMarkers {
		p.Banner("DRY RUN")
	}
}

func (p *Playbook) checkMarker(check bool) string {
	if check && p.CheckMarkers {
		return " [CHECK MODE]"
	}
	return ""
}

func (p *Playbook) announce(task *engine.TaskInfo) {
	if p.announced == task.Loaded {
		return
	}
	p.announced = task.Loaded
	kind := "TASK"
	if task.Handler {
		kind = "RUNNING HANDLER"
	}
	p.Banner(kind + " [" + task.Name + "]" + p.checkMarker(task.Check))
	if p.Verbosity >= 2 && task.Pos != nil {
		p.Print(Gray, fmt.Sprintf("task path: %s:%d", task.Pos.Source.Name, task.Pos.Line))
	}
}

func hostLabel(o *engine.Outcome) string {
	switch {
	case o.Delegate == "" || o.Delegate == o.Host:
		return o.Host
	case o.Address != "":
		return o.Host + " -> " + o.Delegate + "(" + o.Address + ")"
	}
	return o.Host + " -> " + o.Delegate
}

func itemLabel(label value.Value, noLog bool) string {
	if noLog {
		return "(item=" + censoredItem + ")"
	}
	return "(item=" + value.Text(label) + ")"
}

// dump formats a result after a status line.
func (p *Playbook) dump(o *engine.Outcome) string {
	return " => " + toJSON(shownFields(o, p.Verbosity), o.Result.Loud && !o.NoLog || p.Verbosity >= fullVerbosity)
}

// detail is dump for a result that did not fail, which is shown only when asked for.
func (p *Playbook) detail(o *engine.Outcome) string {
	if o.Result.Quiet || p.Verbosity == 0 && (!o.Result.Loud || o.NoLog) {
		return ""
	}
	return p.dump(o)
}

// begin prints what comes before a result's line, and reports whether it has one.
func (p *Playbook) begin(o *engine.Outcome) bool {
	r := &o.Result
	visible := r.Failed || r.Unreachable || r.Skipped && !p.HideSkipped || !r.Skipped && (r.Changed || !p.HideOK)
	if visible {
		p.announce(o.Task)
	}
	p.showDiff(o, p.DiffContext)
	p.showProblem(o, p.FailuresToStderr)
	return visible
}

func (p *Playbook) printFailure(colour Colour, text string) {
	if p.FailuresToStderr {
		p.write(p.Err, colour, text)
	} else {
		p.Print(colour, text)
	}
}

func (p *Playbook) printSuccess(o *engine.Outcome, item string) {
	status, colour := "ok", Green
	if o.Result.Changed {
		status, colour = "changed", Yellow
	}
	p.Print(colour, status+": ["+hostLabel(o)+"]"+item+p.detail(o))
}

func (p *Playbook) showItem(item *engine.ItemFinished) {
	o, label := &item.Outcome, itemLabel(item.Label, item.NoLog)
	switch {
	case !p.begin(o):
	case o.Result.Failed || o.Result.Unreachable:
		p.printFailure(Red, "failed: ["+hostLabel(o)+"] "+label+p.dump(o))
	case o.Result.Skipped:
		p.Print(Cyan, "skipping: ["+o.Host+"] => "+label+" "+p.detail(o))
	default:
		p.printSuccess(o, " => "+label)
	}
}

func (p *Playbook) showTask(task *engine.TaskFinished) {
	o := &task.Outcome
	// After its items, a loop has a line of its own only in these cases.
	summarised := o.Result.Unreachable || o.Result.Skipped || o.Result.Failed && o.Task.Action == "debug"
	switch {
	case o.Task.Loaded.Outer != nil && !o.Result.Failed && !o.Result.Skipped:
		p.announce(o.Task)
	case task.Looped && !summarised || !p.begin(o):
	case o.Result.Unreachable:
		p.printFailure(BrightRed, "fatal: ["+hostLabel(o)+"]: UNREACHABLE!"+p.dump(o))
	case o.Result.Failed:
		p.printFailure(Red, "fatal: ["+hostLabel(o)+"]: FAILED!"+p.dump(o))
	case o.Result.Skipped:
		p.Print(Cyan, "skipping: ["+o.Host+"]"+p.detail(o))
	default:
		p.printSuccess(o, "")
	}
	if task.Ignored && (o.Result.Failed || o.Result.Unreachable) {
		p.Print(Cyan, "...ignoring")
	}
}

func (p *Playbook) showRetry(r *engine.Retrying) {
	line := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", hostLabel(&r.Outcome), r.Task.Name, r.Left)
	if r.Result.Loud && !r.NoLog || p.Verbosity >= fullVerbosity {
		line += "Result was: " + toJSON(resultFields(&r.Outcome, p.Verbosity).Set("retries", value.NewInt(r.Tries)), true)
	}
	p.Print(Gray, line)
}

func (p *Playbook) showIncluded(in *engine.Included) {
	line := "included: " + in.Name + " for " + strings.Join(in.Hosts, ", ")
	if in.Label != nil && value.Truth(in.Label) {
		line += " => " + itemLabel(in.Label, in.NoLog)
	}
	p.Print(Cyan, line)
}

func (p *Playbook) showRecap(tallies []engine.Tally) {
	p.Banner("PLAY RECAP")
	for _, t := range tallies {
		colour := Green
		if t.Failed+t.Unreachable > 0 {
			colour = Red
		} else if t.Changed > 0 {
			colour = Yellow
		}
		count := func(name string, n int, colour Colour) string {
			if n == 0 {
				colour = Plain
			}
			return " " + p.paint(colour, fmt.Sprintf("%s=%-4d", name, n))
		}
		padding := strings.Repeat(" ", max(26-utf8.RuneCountInString(t.Host), 0))
		p.Print(Plain, p.paint(colour, t.Host)+padding+" :"+count("ok", t.OK, Green)+count("changed", t.Changed, Yellow)+
			count("unreachable", t.Unreachable, BrightRed)+count("failed", t.Failed, Red)+count("skipped", t.Skipped, Cyan)+
			count("rescued", t.Rescued, Green)+count("ignored", t.Ignored, BrightPurple))
	}
	p.Print(Plain, "")
}

func (p *Playbook) showCustom(stats *value.Map) {
	if !p.CustomStats || stats.Len() == 0 {
		return
	}
	oneLine := func(owner string) string {
		data, _ := stats.Get(owner)
		text, _ := value.JSON{SortKeys: true, SortAsText: true, Indent: " "}.Format(data)
		return strings.ReplaceAll(text, "\n", "")
	}
	p.Banner("CUSTOM STATS: ")
	for _, host := range slices.Sorted(slices.Values(stats.Names())) {
		if host != engine.RunStats {
			p.Print(Plain, "\t"+host+": "+oneLine(host))
		}
	}
	if stats.Has(engine.RunStats) {
		p.Print(Plain, "\n\tRUN: "+oneLine(engine.RunStats))
	}
	p.Print(Plain, "")
}
