package engine

import (
	"slices"

	"shevek/core/action"
	"shevek/core/playbook"
	"shevek/core/value"
)

// inclusion is what a dynamic include names, and the hosts that asked for just that.
type inclusion struct {
	request *part
	hosts   []*host
	steps   []playbook.Step
}

// includedRole returns the role that an include_role task names, as it is written.
func includedRole(task *playbook.Task) (string, bool) {
	if task.Action != playbook.IncludeRole || len(task.Args) == 0 {
		return "", false
	}
	args, _ := task.Args[len(task.Args)-1].(*value.Map)
	name, ok := args.Get("name")
	return value.Text(name), ok
}

// includeResult is what register stores for a dynamic include.
func includeResult(task *playbook.Task, args *value.Map) action.Result {
	data, rest := &value.Map{}, args.Clone()
	if task.Action == playbook.IncludeTasks {
		for _, key := range []string{value.RawParams, "file"} {
			if file, ok := rest.Get(key); ok {
				data.Set("include", file)
				rest.Delete(key)
			}
		}
	}
	rest.Delete("apply")
	return action.Result{NeverRan: true, Quiet: true, Data: data.Set("include_args", rest)}
}

// loadIncludes loads what the hosts of an include task asked for. Hosts that asked
// for the same run it together.
func (t *taskRun) loadIncludes(results []*hostResult) []*inclusion {
	if t.task.Outer == nil {
		return nil
	}
	var wanted []*inclusion
	for _, r := range results {
		for _, p := range r.parts {
			if p.includeArgs == nil || r.host.out() {
				continue
			}
			at := slices.IndexFunc(wanted, func(in *inclusion) bool {
				return in.hosts[len(in.hosts)-1] != r.host &&
					value.Equal(in.request.includeArgs, p.includeArgs) && value.Equal(in.request.loopVars, p.loopVars)
			})
			if at < 0 {
				at, wanted = len(wanted), append(wanted, &inclusion{request: p})
			}
			wanted[at].hosts = append(wanted[at].hosts, r.host)
		}
	}
	for _, in := range wanted {
		t.loadInclude(in)
	}
	return wanted
}

func (t *taskRun) loadInclude(in *inclusion) {
	loaded, err := t.loader.Include(t.plan.Play, t.task, in.request.includeArgs, in.request.loopVars)
	var names []string
	for _, h := range in.hosts {
		if names = append(names, h.Name); err == nil {
			h.tally.OK++
			continue
		}
		problem := value.AsProblem(err)
		result := action.Result{Failed: true, Problem: problem, Data: value.NewMap(1).Set("reason", value.Str(problem.Message()))}
		t.Notify(TaskFinished{Outcome: Outcome{Task: t.info, Host: h.Name, Result: result}})
		h.tally.Failed++
	}
	if err != nil {
		t.setFailed(in.hosts, true)
		return
	}
	in.steps = loaded.Steps
	t.Handlers, t.Roles, t.magic = append(t.Handlers, loaded.Handlers...), append(t.Roles, loaded.Roles...), nil
	t.Notify(Included{Name: loaded.Name, Hosts: names, Label: in.request.label, NoLog: in.request.NoLog})
}
