// Package check is the command shevek check.
package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"shevek/commands/internal/cmdutil"
	"shevek/core/bridge"
	"shevek/core/check"
	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.SourceOptions
	Playbooks []string
	JSON      bool
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "check", Usage: "list what a project uses, and whether Shevek runs it", Operands: "PLAYBOOK...",
		Examples: []string{"check -i inventory.ini site.yml"},
		Flags:    append(opts.SourceFlags(), opts.ModulePathFlag(), cmdutil.SwitchFlag(&opts.JSON, "print JSON", "json")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, len(operands), "playbook"); err != nil {
				return err
			}
			opts.Playbooks = operands
			return Run(ctx, env, opts)
		},
	}
}

// Run checks the playbooks, and prints the report.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	opts.DryRun = "check"
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{ListsSettings: true, JSON: opts.JSON})
	if err != nil {
		return err
	}
	s, inventoryErr := env.LoadSources(ctx, cfg, opts.SourceOptions, opts.Playbooks...)
	if s == nil {
		return inventoryErr
	} else if inventoryErr != nil { // the playbooks are still worth checking
		if s.Inventory, err = inventory.Load(ctx, []string{""}, inventory.Options{Config: cfg}); err != nil {
			return inventoryErr
		}
	}
	run, err := engine.New(engine.Options{
		Config: cfg, Inventory: s.Inventory, ExtraVars: s.ExtraVars, Reader: s.Reader, Templates: s.Templates, Bridge: s.Bridge,
		Flags: engine.Flags{Listing: true, Forks: cfg.Int(config.DefaultForks)}, Deprecated: env.Console.Deprecated,
		Emit: func(ev event.Event) {
			if warning, ok := ev.(event.Warning); ok {
				env.Console.Warn(warning.Problem)
			}
		},
	})
	if err != nil {
		return cmdutil.Exit(cmdutil.ExitOptions, err)
	}
	checker := check.New(run)
	if unread, ok := errors.AsType[*inventory.UnreadError](inventoryErr); ok {
		checker.Add(check.Refused(check.Inventory, unread.Plugin, value.AsProblem(unread.Cause)), &value.Pos{Source: &value.Source{Name: unread.Source}})
	} else {
		checker.Fail(inventoryErr)
	}
	for _, path := range opts.Playbooks {
		checker.Playbook(path)
	}
	checkCallbacks(env.Console, cfg, s.Bridge, checker)
	cache := cfg.Get(config.CachePlugin)
	if cfg.IsSet(config.CachePlugin) {
		name := playbook.ShortName(value.Text(cache.Value))
		if path, why := cmdutil.FindFactCache(cfg, s.Bridge); path == "" && why == nil {
			checker.Add(check.NativeUnless(check.Cache, name, nil), check.Where(cache.Origin))
		} else {
			checker.Add(check.BridgedUnless(check.Cache, name, path, why), check.Where(cache.Origin))
		}
	}
	found := checker.Report()
	if !opts.JSON {
		env.Console.Check(found, cfg.Dir())
	} else if err := printJSON(env.Stdout, found); err != nil {
		return err
	}
	switch {
	case len(found.Errors) > 0:
		return cmdutil.Exit(cmdutil.ExitSyntax, nil)
	case found.Count(check.Unsupported) > 0:
		return cmdutil.Exit(cmdutil.ExitUnsupported, nil)
	}
	return nil
}

// checkCallbacks lists the callbacks that a run would load. A role may bring one, so playbooks must have been loaded.
func checkCallbacks(console *report.Console, cfg *config.Config, b *bridge.Bridge, checker *check.Checker) {
	places := map[string]*value.Pos{}
	chooser := report.Chooser{Console: console, Config: cfg}
	wanted := cmdutil.Callbacks{Automatic: true}
	for i, written := range slices.Concat([]string{cfg.String(config.DefaultStdoutCallback)}, cfg.List(config.CallbacksEnabled)) {
		at := check.Where(cfg.Get(config.CallbacksEnabled).Origin)
		if i == 0 {
			at = check.Where(cfg.Get(config.DefaultStdoutCallback).Origin)
		}
		if name, native := chooser.Native(written); native {
			checker.Add(check.NativeUnless(check.Callback, name, nil), at)
		} else if _, found := b.FindCallback(written); found {
			places[written] = at
			wanted.Requested = append(wanted.Requested, report.PluginRequest{Name: written, Stdout: i == 0})
		} else {
			checker.Add(check.Refused(check.Callback, written, checker.Absent("callback", written, "")), at)
		}
	}
	chosen, err := wanted.Find(cfg, b, console)
	checker.Fail(err)
	for _, c := range chosen {
		at := cmp.Or(places[c.Name], &value.Pos{Source: &value.Source{Name: c.Path}})
		why := b.WithoutCore("The callback '" + c.Name + "'")
		checker.Add(check.BridgedUnless(check.Callback, c.Name, c.Path, why), at)
	}
}

func printJSON(w io.Writer, found check.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(found)
}
