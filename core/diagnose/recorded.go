package diagnose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/diagnose/finding"
	"shevek/core/recording"
	"shevek/core/value"
)

// failure is the visits that failed one task for one cause.
type failure struct {
	task   recording.TaskID
	visits []*visit
}

// failures returns them with the most hosts first, and among equals the earliest.
func (h *History) failures() (found []*failure) {
	type key struct {
		task  recording.TaskID
		cause string
	}
	index := map[key]*failure{}
	for _, host := range h.hosts {
		for _, v := range host.visits {
			if !v.failed() {
				continue
			}
			summary := hiddenByNoLog
			if !v.NoLog {
				result, _ := h.resultOf(v)
				summary = summaryOf(h.rec.Text(v.Message), result, h.privacy.secrets)
			}
			k := key{v.Task, causeKey(summary, v.Host)}
			f := index[k]
			if f == nil {
				f = &failure{task: v.Task}
				index[k] = f
				found = append(found, f)
			}
			if len(f.visits) == 0 || f.visits[len(f.visits)-1].host != host {
				f.visits = append(f.visits, v)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b *failure) int { return cmp.Or(len(b.visits)-len(a.visits), cmp.Compare(a.task, b.task)) })
	return found
}

// resultOf returns the result and the arguments of the call that failed, or nil.
func (h *History) resultOf(v *visit) (result, args *value.Map) {
	at := h.failedCall(v)
	if at < 0 {
		return nil, nil
	}
	return h.rec.Map(v.calls[at].Data), h.rec.Map(v.calls[at].Args)
}

// passers returns, for each host that never failed the task of a visit, its visit of the same turn.
// Those that skipped it count only if no host ran it, as with a fail that has a condition.
func (h *History) passers(failed *visit) []*visit {
	turn := 0
	for _, v := range failed.host.visits[:failed.index] {
		if v.Task == failed.Task {
			turn++
		}
	}
	var ran, skipped []*visit
	for _, host := range h.hosts {
		var same []*visit
		for _, v := range host.visits {
			if v.Task == failed.Task {
				same = append(same, v)
			}
		}
		if len(same) == 0 || slices.ContainsFunc(same, func(v *visit) bool { return v.Status.IsFailure() }) {
			continue
		}
		v := same[min(turn, len(same)-1)]
		if asked := slices.IndexFunc(same, (*visit).wasAsked); asked >= 0 && !v.wasAsked() {
			v = same[asked]
		}
		if v.Status == recording.Skipped {
			skipped = append(skipped, v)
		} else {
			ran = append(ran, v)
		}
	}
	if ran == nil {
		return skipped
	}
	return ran
}

// maxExplained bounds the failures that are compared with the hosts that passed.
const maxExplained = 100

// Explain compares the hosts of each failure with those that passed the same task.
func (h *History) Explain() Report {
	r := Report{Recording: h.rec.Path, CutShort: !h.rec.Complete, Working: []string{}, Failing: []Outcome{}, Warnings: []Outcome{}, Hosts: []HostReport{}}
	causes := map[string]Cause{}
	for i, f := range h.failures() {
		o := h.outcome(f)
		if i < maxExplained {
			h.compare(f, &o)
		}
		o.Message = h.shownMessage(f)
		for _, host := range o.Hosts {
			causes[host] = cmp.Or(causes[host], o.Cause)
		}
		r.Failing = append(r.Failing, o)
	}
	separating := map[string]bool{}
	for _, o := range r.Failing {
		for _, t := range o.Separators {
			separating[t.Name] = true
		}
	}
	for _, host := range h.hosts {
		report := HostReport{Name: host.Name, Groups: append([]string{}, host.Groups...), Cause: causes[host.Name], Checks: h.checks(host, separating)}
		if report.Cause == "" && r.CutShort {
			r.Unfinished = append(r.Unfinished, host.Name)
		} else if report.Cause == "" {
			r.Working = append(r.Working, host.Name)
		}
		r.Hosts = append(r.Hosts, report)
	}
	return r
}

// shownMessage returns what the first host of a failure said.
func (h *History) shownMessage(f *failure) string {
	first := f.visits[0]
	if first.NoLog {
		return hiddenByNoLog
	}
	h.findExposures(first.host)
	result, _ := h.resultOf(first)
	return accountOf(h.rec.Text(first.Message), result, h.privacy.mask)
}

// checks returns those of a host's findings that are wanted.
func (h *History) checks(host *recordedHost, wanted map[string]bool) []Check {
	checks := []Check{}
	for name, answer := range h.allAnswers(host).All() {
		if t, _ := finding.Split(name); wanted[name] && t != finding.AboutContent {
			check := Check{Name: name, Value: h.privacy.mask(value.Text(answer)), Level: Neutral}
			if t.Alarms(check.Value) {
				check.Level = Bad
			}
			checks = append(checks, check)
		}
	}
	return checks
}

// allAnswers returns a host's findings of every task, the first of each.
func (h *History) allAnswers(host *recordedHost) *value.Map {
	all := &value.Map{}
	for _, v := range slices.Backward(host.visits) {
		if v.wasAsked() && !v.wasDelegated() {
			all.Update(h.answers(v))
		}
	}
	return all
}

// spokesman returns the visit of which most is known.
func (f *failure) spokesman() *visit {
	return f.visits[max(0, slices.IndexFunc(f.visits, (*visit).wasAsked))]
}

func (h *History) outcome(f *failure) Outcome {
	first := f.visits[0]
	o := Outcome{
		Cause: TaskFailed, Task: h.privacy.mask(h.labels[f.task]), Unreachable: first.Status == recording.Unreachable,
		Separators: []Trait{}, Edits: []Edit{},
	}
	o.Title = "task [" + o.Task + "]"
	for _, v := range f.visits {
		o.Hosts = append(o.Hosts, v.Host)
	}
	if o.Unreachable {
		o.Cause = Unreachable
	}
	answers := h.answers(f.spokesman())
	for name, answer := range answers.All() {
		t, _ := finding.Split(name)
		cause := Cause(value.Text(answer))
		if t == finding.AboutBecome && strings.HasPrefix(value.Field[value.String](answers, string(finding.AboutSudo)).Text, finding.OnlyCommands) {
			cause = SudoersList
		}
		if about := cause.about(); (t == finding.AboutConnection || t == finding.AboutBecome || t == finding.AboutTmp) && about.title != "" && o.Remedy == "" {
			o.Cause = cause
			o.Title += ": " + about.title
			o.Remedy = about.remedy
		}
	}
	if t := h.rec.Tasks[f.task]; t.Line > 0 {
		o.Effect = fmt.Sprintf("The task is at %s:%d.", t.File, t.Line)
	}
	if first.index+1 < len(first.host.visits) {
		o.Effect = strings.TrimSpace(o.Effect + " Other tasks followed, as after a rescue.")
	}
	return o
}

func (h *History) compare(f *failure, o *Outcome) {
	spokesman := f.spokesman()
	at := h.failedCall(spokesman)
	var failing, passed []*evidence
	for _, v := range sample(f.visits, (*visit).wasAsked) {
		failing = append(failing, h.evidence(v, counterpart(v, v, h.failedCall(v))))
	}
	for _, v := range sample(h.passers(spokesman), (*visit).wasAsked) {
		passed = append(passed, h.evidence(v, counterpart(v, spokesman, at)))
	}
	var said complaint
	if !spokesman.NoLog {
		result, args := h.resultOf(spokesman)
		said = newComplaint(h.rec.Text(spokesman.Message), result, args)
		said.facts = strings.Fields(value.Field[value.String](h.answers(spokesman), string(finding.AboutFacts)).Text)
		said.unreached = o.Cause != TaskFailed
	}
	if at >= 0 {
		o.program = h.failedProgram(spokesman.calls[at])
	}
	o.Separators = explain(said, failing, newSide(passed), h.privacy)
	if len(passed) == 0 {
		o.Effect = strings.TrimSpace(o.Effect + " No host passed it, so there is none to compare with.")
	}
}

// failedProgram returns the last program that has failed in a call, or "".
func (h *History) failedProgram(c *recording.Call) string {
	for _, step := range slices.Backward(h.observed(c).Steps) {
		if cmd := step.Command; cmd != nil && len(cmd.Argv) > 0 && !cmd.Probe && (cmd.Code != 0 || cmd.Err != nil) {
			return cmd.Argv[0]
		}
	}
	if request, err := h.rec.Request(c); err == nil && request.Kind == recording.RawCall {
		return "its command"
	}
	return ""
}
