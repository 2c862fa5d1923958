package cmdutil

import (
	"context"
	"slices"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

// Callbacks are the Python callback plugins that a run wants.
type Callbacks struct {
	Requested []report.PluginRequest // by name, in the settings
	Automatic bool                   // the user's own that need no enabling are wanted too
}

// ChosenCallback is a plugin, and the way in which it comes to run.
type ChosenCallback struct {
	bridge.Callback
	way bridge.Way
}

// Find returns the plugins that Ansible would load, but for those that are skipped. A role may
// bring one, so playbooks must have been loaded.
func (want Callbacks) Find(cfg *config.Config, b *bridge.Bridge, console *report.Console) (chosen []ChosenCallback, err error) {
	for _, wanted := range want.Requested {
		switch c, found := b.FindCallback(wanted.Name); {
		case found && wanted.Stdout:
			chosen = append(chosen, ChosenCallback{c, bridge.AsStdout})
		case found:
			chosen = append(chosen, ChosenCallback{c, bridge.AsEnabled})
		case wanted.Stdout:
			return nil, value.Problemf(cfg.Get(config.DefaultStdoutCallback).Origin.Pos, "Could not load '%s' callback plugin.", wanted.Name).WithRemedy(wanted.Remedy)
		default:
			console.Warn(value.Problemf(nil, "Skipping callback plugin '%s', unable to load", wanted.Name).WithRemedy(wanted.Remedy))
		}
	}
	if want.Automatic {
		for _, c := range b.AutomaticCallbacks() {
			if !slices.ContainsFunc(chosen, func(known ChosenCallback) bool { return known.Path == c.Path }) {
				chosen = append(chosen, ChosenCallback{c, bridge.AsAutomatic})
			}
		}
	}
	return slices.DeleteFunc(chosen, func(c ChosenCallback) bool {
		return c.way != bridge.AsStdout && slices.Contains(cfg.List(config.BridgeSkipCallbacks), c.Name)
	}), nil
}

// startCallbacks adds the Python callbacks to the output. They are told the command's operands, and
// give stop the outcome of the command if one of them ends the run.
func (r *Runner) startCallbacks(ctx context.Context, operands []string, stop context.CancelCauseFunc) error {
	console := r.env.Console
	chosen, err := r.output.Find(r.Config, r.Bridge, console)
	if err != nil {
		return err
	}
	for _, c := range chosen {
		plugin := &report.Plugin{
			Console: console, Inventory: r.Inventory, Limit: r.Limit, Files: r.Loader().FilesRead, NoLog: r.Config.Bool(config.DefaultNoLog),
			Stop: func(done *bridge.Interference) { stop(c.outcome(done)) },
		}
		switch err := plugin.Start(ctx, r.Bridge, c.Callback, bridge.CallbackStart{Way: c.way, Options: r.callbackFlags(operands), ExtraVars: r.ExtraVars}); {
		case err != nil && c.way == bridge.AsStdout:
			return value.Because(err, nil, "Could not load '"+c.Name+"' callback plugin.")
		case err != nil:
			console.Warn(value.Because(err, nil, "Skipping callback plugin '"+c.Name+"', unable to load."))
		case plugin.Runs() && c.way == bridge.AsStdout:
			r.output.Formats = slices.Insert(r.output.Formats, 0, report.Format(plugin))
		case plugin.Runs():
			r.output.Formats = append(r.output.Formats, plugin)
		}
	}
	return nil
}

// outcome returns that of a run which the callback has ended, or has tried to change.
func (c ChosenCallback) outcome(done *bridge.Interference) error {
	if done.Changed == "" {
		return Exit(done.Status, nil)
	}
	remedy := "To run without it, set skip_callbacks = " + c.Name + " under [shevek], or SHEVEK_SKIP_CALLBACKS=" + c.Name + "."
	if c.way == bridge.AsStdout {
		remedy = "To run without it, set stdout_callback to another."
	}
	return Exit(ExitOptions, value.Problemf(done.Pos, "The callback plugin '%s' %v. Shevek cannot carry that into the run, and has stopped it.", c.Name, done).WithRemedy(remedy))
}
