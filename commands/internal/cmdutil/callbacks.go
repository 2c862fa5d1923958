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
	way string
}

// Find returns the plugins that Ansible would load, but for those that are skipped. A role may
// bring one, so playbooks must have been loaded.
func (want Callbacks) Find(cfg *config.Config, b *bridge.Bridge, console *report.Console) (chosen []ChosenCallback, err error) {
	for _, wanted := range want.Requested {
		switch c, found := b.FindCallback(wanted.Name); {
		case found && wanted.Stdout:
			chosen = append(chosen, ChosenCallback{c, "stdout"})
		case found:
			chosen = append(chosen, ChosenCallback{c, "enabled"})
		case wanted.Stdout:
			return nil, value.Problemf(cfg.Get(config.DefaultStdoutCallback).Origin.Pos, "Could not load '%s' callback plugin.", wanted.Name).WithRemedy(wanted.Remedy)
		default:
			console.Warn(value.Problemf(nil, "Skipping callback plugin '%s', unable to load", wanted.Name).WithRemedy(wanted.Remedy))
		}
	}
	if want.Automatic {
		for _, c := range b.AutomaticCallbacks() {
			if !slices.ContainsFunc(chosen, func(known ChosenCallback) bool { return known.Path == c.Path }) {
				chosen = append(chosen, ChosenCallback{c, "automatic"})
			}
		}
	}
	return slices.DeleteFunc(chosen, func(c ChosenCallback) bool {
		return c.way != "stdout" && slices.Contains(cfg.List(config.BridgeSkipCallbacks), c.Name)
	}), nil
}

// startCallbacks adds the Python callbacks to the output. They are told the command's operands.
func (r *Runner) startCallbacks(ctx context.Context, operands []string) error {
	chosen, err := r.output.Find(r.Config, r.Bridge, r.env.Console)
	if err != nil {
		return err
	}
	options := value.NewMap(6).Set("check", value.Bool(r.Flags.Check)).Set("diff", value.Bool(r.Flags.Diff)).Set("forks", value.NewInt(r.Flags.Forks)).
		Set("subset", value.Str(r.LimitText)).Set("inventory", value.Strs(r.Inventory.Sources())).Set("args", value.Strs(operands))
	extraVars := value.MaskedMap(r.env.Console.Secrets, r.ExtraVars.Clone())
	for _, c := range chosen {
		if refusal := c.Refusal(); refusal != nil {
			if c.way == "stdout" {
				refusal.Remedy = "To run without it, set stdout_callback to another."
			}
			return Exit(ExitOptions, refusal)
		}
		switch reporter, err := r.Bridge.StartCallback(ctx, c.Name, c.way, options, extraVars); {
		case err != nil && c.way == "stdout":
			return value.Because(err, nil, "Could not load '"+c.Name+"' callback plugin.")
		case err != nil:
			r.env.Console.Warn(value.Because(err, nil, "Skipping callback plugin '"+c.Name+"', unable to load."))
		case reporter != nil && c.way == "stdout":
			r.output.Formats = slices.Insert(r.output.Formats, 0, report.Format(&report.Plugin{Console: r.env.Console, Name: c.Name, Reporter: reporter}))
		case reporter != nil:
			r.output.Formats = append(r.output.Formats, &report.Plugin{Console: r.env.Console, Name: c.Name, Reporter: reporter})
		}
	}
	return nil
}
