package commands

import (
	"context"
	"slices"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

// foreignCallback is a name in the settings that is none of Shevek's formats.
type foreignCallback struct {
	name   string
	stdout bool
	remedy string // if there is no such plugin either
}

// chosenCallback is a plugin, and the way in which it comes to run.
type chosenCallback struct {
	bridge.Callback
	way string
}

// pythonCallbacks returns the plugins that Ansible would load, but for those that are skipped. A role may
// bring one, so playbooks must have been loaded.
func (r *runner) pythonCallbacks() (chosen []chosenCallback, err error) {
	for _, wanted := range r.inv.foreignCallbacks {
		switch c, found := r.Bridge.FindCallback(wanted.name); {
		case found && wanted.stdout:
			chosen = append(chosen, chosenCallback{c, "stdout"})
		case found:
			chosen = append(chosen, chosenCallback{c, "enabled"})
		case wanted.stdout:
			return nil, value.Problemf(r.Config.Get(config.DefaultStdoutCallback).Origin.Pos, "Could not load '%s' callback plugin.", wanted.name).WithRemedy(wanted.remedy)
		default:
			r.inv.console.Warn(value.Problemf(nil, "Skipping callback plugin '%s', unable to load", wanted.name).WithRemedy(wanted.remedy))
		}
	}
	if r.inv.automaticCallbacks {
		for _, c := range r.Bridge.AutomaticCallbacks() {
			if !slices.ContainsFunc(chosen, func(known chosenCallback) bool { return known.Path == c.Path }) {
				chosen = append(chosen, chosenCallback{c, "automatic"})
			}
		}
	}
	return slices.DeleteFunc(chosen, func(c chosenCallback) bool {
		return c.way != "stdout" && slices.Contains(r.Config.List(config.BridgeSkipCallbacks), c.Name)
	}), nil
}

// startCallbacks adds the Python callbacks to the output.
func (r *runner) startCallbacks(ctx context.Context) error {
	chosen, err := r.pythonCallbacks()
	if err != nil {
		return err
	}
	options := value.NewMap(6).Set("check", value.Bool(r.Flags.Check)).Set("diff", value.Bool(r.Flags.Diff)).Set("forks", value.NewInt(r.Flags.Forks)).
		Set("subset", value.Str(r.LimitText)).Set("inventory", value.Strs(r.Inventory.Sources())).Set("args", value.Strs(r.inv.Args().Slice()))
	extraVars := value.MaskedMap(r.inv.console.Secrets, r.ExtraVars.Clone())
	for _, c := range chosen {
		if refusal := c.Refusal(); refusal != nil {
			if c.way == "stdout" {
				refusal.Remedy = "To run without it, set stdout_callback to another."
			}
			return exitWith(exitOptions, refusal)
		}
		switch reporter, err := r.Bridge.StartCallback(ctx, c.Name, c.way, options, extraVars); {
		case err != nil && c.way == "stdout":
			return value.Because(err, nil, "Could not load '"+c.Name+"' callback plugin.")
		case err != nil:
			r.inv.console.Warn(value.Because(err, nil, "Skipping callback plugin '"+c.Name+"', unable to load."))
		case reporter != nil && c.way == "stdout":
			r.output.Formats = slices.Insert(r.output.Formats, 0, report.Format(&report.Plugin{Console: r.inv.console, Name: c.Name, Reporter: reporter}))
		case reporter != nil:
			r.output.Formats = append(r.output.Formats, &report.Plugin{Console: r.inv.console, Name: c.Name, Reporter: reporter})
		}
	}
	return nil
}
