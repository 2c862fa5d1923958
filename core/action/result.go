package action

import (
	"strings"

	"shevek/core/module"
	"shevek/core/value"
)

// Result is the outcome of a task for one host, or for one item of its loop.
type Result struct {
	Changed, Failed, Skipped, Unreachable bool

	Data         *value.Map // every other key of what register stores; never nil
	Invocation   *value.Map // a module's arguments
	Warnings     []string
	Deprecations []module.Deprecation
	Problem      *value.Problem   // why it failed
	Job          *module.JobState // of the async job that the task has started or asked about

	Facts       *value.Map // that the node reported
	Variables   *value.Map // that set_fact defined
	Loaded      *value.Map // that include_vars read
	Inventory   *InventoryChange
	Stats       *Stats
	AlwaysShown bool // shown in full at any verbosity
	Secret      bool // hidden as by no_log
	Quiet       bool // shown in full at none
	// NeverRan marks a result that no action gave, such as a skip. It has no
	// "failed" key unless it failed.
	NeverRan bool
	// PassedFailedWhen says that the task has failed_when, and that it found no fault.
	PassedFailedWhen bool
	// Final marks a failure that neither failed_when nor a retry can change.
	Final bool
	// FailureOverridden marks a result that says it failed, and does not count as a failure.
	FailureOverridden bool
	// RegistersInvocation puts Invocation in what register stores, as it always is in a loop's results.
	RegistersInvocation bool
	// NoChangedKey marks the failure of a loop as a whole, which has no "changed" key.
	NoChangedKey bool
}

// Msg returns the result's msg as text, or "".
func (r *Result) Msg() string {
	if msg, ok := r.Data.Get("msg"); ok {
		return value.Text(msg)
	}
	return ""
}

// noTraceback is what Ansible's failed results hold under "exception".
const noTraceback = "(traceback unavailable)"

// Fields returns the result as register stores it.
func (r *Result) Fields() *value.Map {
	m := value.NewMap(r.Data.Len()+3).Set("changed", value.Bool(r.Changed)).Update(r.Data)
	if r.NoChangedKey {
		m.Delete("changed")
	}
	if r.Skipped {
		m.Set("skipped", value.Bool(true))
	}
	if r.Unreachable {
		m.Set("unreachable", value.Bool(true))
	} else if r.Failed || r.FailureOverridden || !r.NeverRan {
		m.Set("failed", value.Bool(r.Failed || r.FailureOverridden))
	}
	if r.Problem != nil {
		m.Set("exception", value.Str(noTraceback))
	}
	if len(r.Warnings) > 0 {
		m.Set("warnings", value.Strs(r.Warnings))
	}
	if len(r.Deprecations) > 0 {
		m.Set("deprecations", module.DeprecationList(r.Deprecations))
	}
	if r.RegistersInvocation {
		r.addInvocation(m)
	}
	return m
}

// ItemFields returns the result as a loop's results hold it.
func (r *Result) ItemFields() *value.Map {
	m := r.Fields()
	r.addInvocation(m)
	return m
}

func (r *Result) addInvocation(fields *value.Map) {
	if r.Invocation != nil {
		fields.Set("invocation", value.NewMap(1).Set("module_args", r.Invocation))
	}
}

// NoteSuppressed says in the result that a keyword is about to replace the cause of its failure, if it has one.
func (r *Result) NoteSuppressed(keyword string) {
	if r.Problem != nil {
		r.Data.Set(keyword+"_suppressed_exception", value.Str(noTraceback))
	}
}

// Forgive turns a failure into a success, as failed_when can.
func (r *Result) Forgive() {
	r.NoteSuppressed("failed_when")
	r.Failed = false
	r.Problem = nil
}

func withMsg(msg value.Value) *value.Map { return value.NewMap(2).Set("msg", msg) }

// Refusal is the result of an action whose arguments make no sense.
func Refusal(p *value.Problem) Result {
	return Result{Failed: true, Final: true, Data: withMsg(value.Str(p.Message())), Problem: p}
}

func refusalf(format string, args ...any) (Result, error) {
	return Refusal(value.Problemf(nil, format, args...)), nil
}

// failure is the result of an action that ran and failed.
func failure(data *value.Map) Result {
	r := Result{Failed: true, Data: data}
	r.Problem = value.Problemf(nil, "Action failed: %s", r.Msg())
	return r
}

// FromModule returns the result of a task that is one call of a module.
func FromModule(res module.Result) Result {
	r := Result{
		Changed: res.Changed, Failed: res.Failed, Skipped: res.Skipped,
		Data: res.Data, Invocation: res.Invocation, Warnings: res.Warnings, Deprecations: res.Deprecations, Job: res.Job,
	}
	if r.Data == nil {
		r.Data = &value.Map{}
	}
	facts, _ := r.Data.Get("ansible_facts")
	r.Facts, _ = facts.(*value.Map)
	if !r.Failed {
		return r
	}
	summary := "Module failed: " + r.Msg()
	if res.Aborted {
		summary = strings.TrimPrefix(r.Msg(), module.AbortedPrefix)
	}
	r.Problem = &value.Problem{Summary: summary}
	if res.Cause != "" {
		r.Problem.Cause = &value.Problem{Summary: res.Cause}
	}
	return r
}
