package commands

import (
	"errors"
	"slices"

	"shevek/core/check"
	"shevek/core/config"
	"shevek/core/engine"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

func checkCommand() command {
	return command{
		name: "check", usage: "list what a project uses, and whether Shevek runs it", operands: "PLAYBOOK...",
		flags: append(sourceFlags(),
			listFlag("`FOLDERS` of your own modules", "module-path", "M"),
			switchFlag("print JSON", "json"),
		),
		run: runCheck,
	}
}

func runCheck(inv *invocation) error {
	if err := inv.needOperands(inv.NArg(), "playbook"); err != nil {
		return err
	}
	inv.listsSettings, inv.ownJSON = true, true
	inv.dryRun = "check"
	cfg, err := inv.loadConfig()
	if err != nil {
		return err
	}
	s, inventoryErr := inv.loadSources(cfg, inv.Args().Slice()...)
	if s == nil {
		return inventoryErr
	} else if inventoryErr != nil { // the playbooks are still worth checking
		if s.inventory, err = inventory.Load(inv.Context.Context, []string{""}, inventory.Options{Config: cfg}); err != nil {
			return inventoryErr
		}
	}
	r := &runner{inv: inv, sources: s}
	r.Engine, err = engine.New(engine.Options{
		Config: cfg, Inventory: s.inventory, ExtraVars: s.extraVars, Reader: s.reader, Templates: s.templates, Bridge: s.bridge,
		Flags: engine.Flags{Listing: true, Forks: cfg.Int(config.DefaultForks)}, Deprecated: inv.console.Deprecated,
		Emit: func(ev event.Event) {
			if warning, ok := ev.(event.Warning); ok {
				inv.console.Warn(warning.Problem)
			}
		},
	})
	if err != nil {
		return exitWith(exitOptions, err)
	}
	checker := check.New(r.Engine)
	if unread, ok := errors.AsType[*inventory.UnreadError](inventoryErr); ok {
		checker.Add(check.Refused(check.Inventory, unread.Plugin, value.AsProblem(unread.Cause)), &value.Pos{Source: &value.Source{Name: unread.Source}})
	} else {
		checker.Fail(inventoryErr)
	}
	for _, path := range inv.Args().Slice() {
		checker.Playbook(path)
	}
	r.checkCallbacks(checker)
	if cache := cfg.Get(config.CachePlugin); cfg.IsSet(config.CachePlugin) {
		_, err := inv.factCache(cfg)
		checker.Add(check.NativeUnless(check.Cache, playbook.ShortName(value.Text(cache.Value)), err), check.Where(cache.Origin))
	}
	found := checker.Report()
	if err := inv.printCheck(found, cfg.Dir()); err != nil {
		return err
	}
	switch {
	case len(found.Errors) > 0:
		return exitWith(exitSyntax, nil)
	case found.Count(check.Unsupported) > 0:
		return exitWith(exitUnsupported, nil)
	}
	return nil
}

// checkCallbacks lists the callbacks that a run would load. A role may bring one, so playbooks must have been loaded.
func (r *runner) checkCallbacks(checker *check.Checker) {
	cfg, places := r.Config, map[string]*value.Pos{}
	natives := r.inv.formatChooser(cfg).callbacks()
	for i, written := range slices.Concat([]string{cfg.String(config.DefaultStdoutCallback)}, cfg.List(config.CallbacksEnabled)) {
		at := check.Where(cfg.Get(config.CallbacksEnabled).Origin)
		if i == 0 {
			at = check.Where(cfg.Get(config.DefaultStdoutCallback).Origin)
		}
		if name, native := nativeCallback(natives, written); native {
			checker.Add(check.NativeUnless(check.Callback, name, nil), at)
		} else if _, found := r.Bridge.FindCallback(written); found {
			places[written], r.inv.foreignCallbacks = at, append(r.inv.foreignCallbacks, foreignCallback{name: written, stdout: i == 0})
		} else {
			checker.Add(check.Refused(check.Callback, written, checker.Absent("callback", written, "")), at)
		}
	}
	r.inv.automaticCallbacks = true
	chosen, err := r.pythonCallbacks()
	checker.Fail(err)
	for _, c := range chosen {
		at, why := places[c.Name], c.Refusal()
		if why != nil {
			at = why.Pos
		} else if why = r.Bridge.WithoutCore("The callback '" + c.Name + "'"); at == nil {
			at = &value.Pos{Source: &value.Source{Name: c.Path}}
		}
		checker.Add(check.BridgedUnless(check.Callback, c.Name, c.Path, why), at)
	}
}
