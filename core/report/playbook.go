package report

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Playbook is the output of ansible-playbook: Ansible's "default" callback.
type Playbook struct {
	*Console
	Style                             Style
	DiffContext                       int
	HideOK, HideSkipped, HideIncluded bool
	FailuresToStderr                  bool
	CheckMarkers                      bool
	CustomStats                       bool
	Arguments                         bool // banners have the task's arguments
	HostStarts                        bool
	PathOnFailure                     bool

	announced *playbook.Task // the task of the last banner
}

// Show implements Format.
func (p *Playbook) Show(ev event.Event) {
	switch ev := ev.(type) {
	case event.PlaybookStarted:
		if p.Verbosity >= 2 {
			p.Banner("PLAYBOOK: " + filepath.Base(ev.Path))
		}
		p.dryRun(ev.Check)
		p.Verbose(2, "%d plays in %s", ev.Plays, ev.Path)
	case event.PlayStarted:
		p.Banner("PLAY [" + strings.TrimSpace(ev.Name) + "]" + p.checkMarker(ev.Check))
	case event.NoHostsMatched:
		p.Print(Skipped, "skipping: no hosts matched")
	case event.NoHostsLeft:
		p.Banner("NO MORE HOSTS LEFT")
	case event.TaskStarted:
		p.startTask(ev.Task)
	case event.HostStarted:
		p.showStart(&ev)
	case event.AsyncPolled:
		p.Print(Aside, "ASYNC POLL on "+ev.Host+": jid="+ev.JobID+" started=True finished=False")
	case event.AsyncFinished:
		p.showJobEnd(&ev)
	case event.CommandOutput:
		p.announce(ev.Task)
		p.Print(Plain, streamed(&ev))
	case event.ItemFinished:
		p.showItem(&ev)
	case event.Retrying:
		p.showRetry(&ev)
	case event.TaskFinished:
		p.showTask(&ev)
	case event.Included:
		p.showIncluded(&ev)
	case event.Recap:
		p.showRecap(ev.Tallies)
		p.showCustom(ev.Custom)
		p.dryRun(ev.Check)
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

// startTask prints the banner, unless that must wait for a result to show.
func (p *Playbook) startTask(task *event.TaskInfo) {
	if task.Free {
		return
	}
	p.announced = nil
	if !p.HideOK && !p.HideSkipped {
		p.announce(task)
	}
}

func (p *Playbook) announce(task *event.TaskInfo) {
	if p.announced == task.Loaded {
		return
	}
	p.announced = task.Loaded
	kind := "TASK"
	title := strings.TrimSpace(task.Name)
	if task.Handler {
		kind = "RUNNING HANDLER"
	}
	if p.Arguments && !task.NoLog {
		title += " " + writtenArgs(task)
	}
	p.Banner(kind + " [" + title + "]" + p.checkMarker(task.Check))
	if p.Verbosity >= 2 {
		p.showPath(task)
	}
}

func (p *Playbook) showPath(task *event.TaskInfo) {
	if path := pathOf(task.Pos); path != "" {
		p.Print(Aside, "task path: "+path)
	}
}

func (p *Playbook) showStart(start *event.HostStarted) {
	if !p.HostStarts {
		return
	}
	kind := "TASK"
	if start.Task.Handler {
		kind = "HANDLER"
	}
	p.Print(OK, fmt.Sprintf(" [started %s: %s on %s]", kind, start.Task.Name, start.Host))
}

func (p *Playbook) showJobEnd(job *event.AsyncFinished) {
	word := "OK"
	if job.Failed {
		word = "FAILED"
	}
	p.Print(Aside, "ASYNC "+word+" on "+job.Host+": jid="+job.JobID)
}

func hostLabel(o *event.Outcome) string {
	switch {
	case o.Delegate == "" || o.Delegate == o.Host:
		return o.Host
	case o.Address != "":
		return o.Host + " -> " + o.Delegate + "(" + o.Address + ")"
	}
	return o.Host + " -> " + o.Delegate
}

func (c *Console) itemLabel(label value.Value, noLog bool) string {
	if noLog {
		return "(item=" + censoredItem + ")"
	}
	return "(item=" + value.Text(value.Masked(c.Secrets, label)) + ")"
}

// dump formats a result after a status line.
func (p *Playbook) dump(o *event.Outcome) string {
	fields := shownFields(o, p.Verbosity)
	if o.Task.Loaded.Loop != nil && o.Result.Skipped && o.Result.NeverRan {
		fields.Delete("results")
	}
	return " => " + p.formatResult(p.Style, fields, oneLine.expanded(isAlwaysShown(o), p.Verbosity))
}

// detail is dump for a result that did not fail, which is shown only when asked for.
func (p *Playbook) detail(o *event.Outcome) string {
	if o.Result.Quiet && (!o.NoLog || isInclusion(o)) || p.Verbosity == 0 && !isAlwaysShown(o) {
		return ""
	}
	return p.dump(o)
}

// isInclusion is true for the result of an include that will be loaded, which has
// no line of its own.
func isInclusion(o *event.Outcome) bool {
	return o.Task.Loaded.Outer != nil && !o.Result.Failed && !o.Result.Skipped
}

// begin prints what comes before a result's line, and reports whether it has one.
func (p *Playbook) begin(o *event.Outcome) bool {
	r := &o.Result
	visible := len(o.Doubts) > 0 || r.Failed || r.Unreachable || r.Skipped && !p.HideSkipped || !r.Skipped && (r.Changed || !p.HideOK)
	if visible {
		p.announce(o.Task)
	}
	p.showDiff(o, p.Style, p.DiffContext)
	p.showProblem(o, p.failures())
	return visible
}

func (p *Playbook) failures() io.Writer {
	if p.FailuresToStderr {
		return p.Err
	}
	return p.Out
}

func (p *Playbook) printSuccess(o *event.Outcome, item string) {
	status := "ok"
	colour := OK
	if o.Result.Changed {
		status = "changed"
		colour = Changed
	}
	p.Print(colour, status+": ["+hostLabel(o)+"]"+item+doubtMark(o)+p.detail(o))
}

func (p *Playbook) showItem(item *event.ItemFinished) {
	o := &item.Outcome
	label := p.itemLabel(item.Label, item.NoLog)
	switch {
	case isInclusion(o) || !p.begin(o):
	case o.Result.Failed || o.Result.Unreachable:
		p.print(p.failures(), Failed, "failed: ["+hostLabel(o)+"] "+label+doubtMark(o)+p.dump(o))
	case o.Result.Skipped:
		p.Print(Skipped, "skipping: ["+o.Host+"] => "+label+doubtMark(o)+" "+p.detail(o))
	default:
		p.printSuccess(o, " => "+label)
	}
}

func (p *Playbook) showTask(task *event.TaskFinished) {
	o := &task.Outcome
	// After its items, a loop has a line of its own only in these cases.
	summarised := o.Result.Unreachable || o.Result.Skipped || o.Result.Failed && action.TraitsOf(o.Task.Action).ShowsMessage && !o.NoLog
	switch {
	case isInclusion(o):
		p.announce(o.Task)
	case task.Looped && !summarised || !p.begin(o):
	case o.Result.Unreachable:
		p.print(p.failures(), Unreachable, "fatal: ["+hostLabel(o)+"]: UNREACHABLE!"+doubtMark(o)+p.dump(o))
	case o.Result.Failed:
		if p.PathOnFailure && p.Verbosity < 2 {
			p.showPath(o.Task)
		}
		p.print(p.failures(), Failed, "fatal: ["+hostLabel(o)+"]: FAILED!"+doubtMark(o)+p.dump(o))
	case o.Result.Skipped:
		p.Print(Skipped, "skipping: ["+o.Host+"]"+doubtMark(o)+p.detail(o))
	default:
		p.printSuccess(o, "")
	}
	if task.Ignored && (o.Result.Failed || o.Result.Unreachable) {
		p.Print(Skipped, "...ignoring")
	}
}

func (p *Playbook) showRetry(r *event.Retrying) {
	line := fmt.Sprintf("FAILED - RETRYING: [%s]: %s (%d retries left).", hostLabel(&r.Outcome), r.Task.Name, r.Left)
	if isAlwaysShown(&r.Outcome) || p.Verbosity >= fullVerbosity {
		line += "Result was: " + p.formatResult(p.Style, resultFields(&r.Outcome, p.Verbosity).Set("retries", value.NewInt(r.Tries)), indented)
	}
	p.Print(Aside, line)
}

func (p *Playbook) showIncluded(in *event.Included) {
	if p.HideIncluded {
		return
	}
	line := "included: " + in.Name + " for " + strings.Join(in.Hosts, ", ")
	if in.Label != nil && value.Truth(in.Label) {
		line += " => " + p.itemLabel(in.Label, in.NoLog)
	}
	p.Print(Included, line)
}
