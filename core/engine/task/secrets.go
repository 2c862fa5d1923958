package task

import (
	"shevek/core/action"
	"shevek/core/module"
	"shevek/core/value"
)

// takeSecrets learns from the result of a call what a Python module holds to be secret.
func (it *itemRun) takeSecrets(call module.Call, res module.Result) {
	secrets := it.Reader.Secrets
	if named, ok := res.Data.Get(module.NewSecrets); ok {
		value.AddSecrets(secrets, named)
		res.Data.Delete(module.NewSecrets)
	}
	if call.External == nil {
		return
	}
	// Before ansible-core 2.22, a module says so only by hiding the option.
	for name, shown := range res.Invocation.All() {
		if text, ok := shown.(value.String); ok && text.Text == module.HiddenValue {
			given, _ := call.Args.Get(name)
			value.AddSecrets(secrets, given)
		}
	}
}

// keepPasswords stores the passwords that a run under --check has made, once a task with
// check_mode: false may have set one on a real host.
func (it *itemRun) keepPasswords(call *action.Call) error {
	if !it.Flags.Check || call.Check || it.IsSimulated() || it.settings().ServedAt() != "" || !it.Result.Changed && !it.Result.Failed {
		return nil
	}
	return it.Templates.KeepPasswords()
}
