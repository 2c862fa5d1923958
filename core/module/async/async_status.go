package async

import (
	_ "embed"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed async_status.yml
var asyncStatusDoc string

// Status is the async_status module.
func Status() module.Definition { return module.Define(asyncStatusDoc, runJobStatus) }

type jobStatusArgs struct {
	ID   string `arg:"jid"`
	Mode string `arg:"mode"`
	Dir  string `arg:"_async_dir"`
}

func runJobStatus(t *module.Context, a jobStatusArgs) (module.Result, error) {
	if strings.Contains(a.ID, "/") || strings.Trim(a.ID, ".") == "" {
		return module.Result{}, module.Failf("'%s' is not the id of a job", a.ID)
	}
	file, err := jobFile(t, a.Dir, a.ID)
	if err != nil {
		return module.Result{}, err
	}
	f, err := t.Inspect(system.PathQuery{Path: file, Content: true})
	if err != nil {
		return module.Result{}, err
	}
	data := module.Fields("started", true, "finished", true, "stdout", "", "stderr", "", "stdout_lines", value.NewList(), "stderr_lines", value.NewList(),
		"ansible_job_id", a.ID, "results_file", file)
	over := &module.JobState{ID: a.ID, Finished: true}
	if f.Err != nil {
		return module.Result{Failed: true, Job: over, Data: data.Set("msg", value.Str("could not find job"))}, nil
	}
	if a.Mode == "cleanup" {
		if !t.Check {
			err = t.Write(system.Remove{Path: file})
		}
		data.Delete("results_file")
		return module.Result{Job: &module.JobState{ID: a.ID}, Data: data.Update(module.Fields("started", false, "finished", false, "erased", file))}, err
	}
	parsed, _ := value.ParseJSON(string(f.Data))
	state, ok := parsed.(*value.Map)
	if !ok {
		return module.Result{Failed: true, Job: over, Data: data.Set("msg", value.Str("Could not parse job output: "+string(f.Data)))}, nil
	}
	if raw, ok := argspec.Get(state, rawOutcome).(*value.Map); ok {
		state = storedResult(commandOutcome(raw))
	}
	res := module.Result{Changed: value.Truth(argspec.Get(state, "changed")), Failed: value.Truth(argspec.Get(state, "failed")), Skipped: value.Truth(argspec.Get(state, "skipped")), Data: data.Update(state)}
	res.Aborted = module.SaysAborted(state)
	res.Job = &module.JobState{
		ID: a.ID, Finished: value.Truth(argspec.Get(data, "finished")),
		TimedOut: res.Failed && value.Field[value.String](state, "msg").Text == timeoutMsg,
	}
	t.Warnings = append(t.Warnings, value.Texts(argspec.Get(state, "warnings"))...)
	t.Deprecations = module.ParseDeprecations(argspec.Get(state, "deprecations"))
	for _, own := range []string{"changed", "failed", "warnings", "deprecations"} {
		data.Delete(own)
	}
	return res, nil
}
