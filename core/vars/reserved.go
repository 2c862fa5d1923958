package vars

import (
	"strings"
	"sync"

	"shevek/core/value"
)

// reserved are the names that Ansible keeps for itself: keywords, and the functions of templates.
var reserved = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(`
		action always any_errors_fatal args async async_val become become_exe become_flags become_method become_user block
		changed_when check_mode collections connection debugger delay delegate_facts delegate_to diff environment fact_path
		failed_when force_handlers gather_facts gather_timeout handlers hosts ignore_errors ignore_unreachable local_action
		loop loop_control loop_with max_fail_percentage module_defaults name no_log notify order poll port post_tasks pre_tasks
		register remote_user rescue retries roles run_once serial strategy tags tasks throttle timeout until validate_argspec vars_files
		vars_prompt when with_
		cycler dict joiner lipsum lookup namespace now omit q query range undef`) {
		names[name] = true
	}
	return names
})

// ReservedIn returns a warning for each variable that has such a name. It does not quote the
// source, since the lines around a variable may hold a password.
func ReservedIn(variables *value.Map) (warnings []*value.Problem) {
	for name := range variables.All() {
		if !reserved()[name] {
			continue
		}
		remedy := "Give it another name."
		if at := variables.KeyPos(name).String(); at != "" {
			remedy = "Origin: " + at + "\n" + remedy
		}
		warnings = append(warnings, value.Problemf(nil, "Found variable using reserved name '%s'.", name).WithRemedy(remedy))
	}
	return warnings
}
