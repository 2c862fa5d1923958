// Package check is the command shevek check.
package check

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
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
	Playbooks                     []string // or folders
	JSON                          bool
	Families, Ignore, IgnoreFiles []string
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "check", Usage: "find a project's mistakes, and what in it Shevek cannot run", Operands: "PLAYBOOK|FOLDER...",
		Examples: []string{"check -i inventory.ini site.yml", "check . --ignore roles/old --os-family Debian"},
		Flags: append(opts.SourceFlags(), opts.ModulePathFlag(), cmdutil.SwitchFlag(&opts.JSON, "print JSON", "json"),
			cmdutil.ListFlag(&opts.Ignore, "do not fail for a name, folder, file or FILE:LINE that fits `PATTERN`; repeatable", "ignore"),
			cmdutil.ListFlag(&opts.IgnoreFiles, "read such patterns from `FILE`, one a line", "ignore-file"),
			cmdutil.ListFlag(&opts.Families, "check for hosts of this `FAMILY`, in place of Debian and RedHat; repeatable", "os-family")),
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
	if err := opts.readLists(); err != nil {
		return err
	}
	roles, err := opts.openFolders()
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
	checker.ForFamilies(opts.Families)
	if unread, ok := errors.AsType[*inventory.UnreadError](inventoryErr); ok {
		checker.Add(check.Refused(check.Inventory, unread.Plugin, value.AsProblem(unread.Cause)), &value.Pos{Source: &value.Source{Name: unread.Source}})
	} else {
		checker.Fail(inventoryErr)
	}
	checker.Playbooks(opts.Playbooks)
	checker.Roles(roles)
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
	found.Ignore(opts.Ignore, cfg.Dir())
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

// readLists completes Families and Ignore.
func (opts *Options) readLists() error {
	if opts.Families == nil {
		opts.Families = []string{"Debian", "RedHat"}
	}
	for _, family := range opts.Families {
		if err := cmdutil.NeedChoice("--os-family", family, check.Families()); err != nil {
			return err
		}
	}
	for _, path := range opts.IgnoreFiles {
		patterns, err := check.ReadIgnoreList(path, value.Reader{})
		if err != nil {
			return err
		}
		opts.Ignore = append(opts.Ignore, patterns...)
	}
	return nil
}

// openFolders puts the playbooks of each folder in its place, and returns its roles.
func (opts *Options) openFolders() (roles []string, err error) {
	var playbooks []string
	for _, path := range opts.Playbooks {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			playbooks = append(playbooks, path)
			continue
		}
		found, foundRoles, err := check.PlaybooksIn(path, value.Reader{Warn: func(*value.Problem) {}})
		if err != nil {
			return nil, err
		} else if len(found)+len(foundRoles) == 0 {
			return nil, value.Problemf(nil, "There is no playbook and no role in %s.", path)
		}
		playbooks = append(playbooks, found...)
		roles = append(roles, foundRoles...)
	}
	opts.Playbooks = playbooks
	return roles, nil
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
