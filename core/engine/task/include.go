package task

import (
	"shevek/core/action"
	"shevek/core/playbook"
	"shevek/core/value"
)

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
	data := &value.Map{}
	rest := args.Clone()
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
