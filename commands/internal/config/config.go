// Package config is the command shevek config, which stands in for ansible-config.
package config

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/configdump"
	"shevek/core/report"
)

// Options are the command's flags and operands.
type Options struct {
	configdump.Options
	Action string // list, dump, view, init or validate
	File   string // "" for the one that a search finds
}

// formats returns those of an action, the default first.
func formats(action string) []string {
	return map[string][]string{
		"list": {"yaml", "json"}, "dump": {"display", "json", "yaml"}, "init": {"ini", "env", "vars"}, "validate": {"ini", "env"},
	}[action]
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	return cmdutil.Command{Name: "config", Program: "ansible-config", Usage: "show settings and where each came from", Subcommands: []cmdutil.Command{
		action("list", "describe every setting", "config list -t connection ssh"),
		action("dump", "show each setting's value and origin", "config dump --only-changed"),
		action("view", "show the configuration file", "config view"),
		action("init", "write a configuration with every default", "config init --disabled"),
		action("validate", "check for keys or environment variables that are not settings", "config validate -t all"),
	}}
}

func action(name, usage, example string) cmdutil.Command {
	opts := Options{Action: name, Options: configdump.Options{Type: "base"}}
	var flags []cli.Flag
	switch name {
	case "dump":
		flags = append(flags, cmdutil.SwitchFlag(&opts.OnlyChanged, "leave out the settings that have their default", "only-changed", "changed-only"))
	case "validate":
		opts.Type = "all"
	case "init":
		flags = append(flags, cmdutil.SwitchFlag(&opts.Disabled, "make each setting a comment", "disabled"))
	}
	flags = append(flags,
		cmdutil.TextFlag(&opts.File, "read `FILE` instead of searching for ansible.cfg", "config", "c"),
		cmdutil.TextFlag(&opts.Type, "the `TYPE` of settings: base, all, shevek or a type of plugin", "type", "t"))
	if choices := formats(name); choices != nil {
		opts.Format = choices[0]
		flags = append(flags, cmdutil.TextFlag(&opts.Format, "the `FORMAT`: "+strings.Join(choices, ", "), "format", "f"))
	}
	return cmdutil.Command{
		Name: name, Usage: usage, Operands: "[PLUGIN...]", Examples: []string{example}, Flags: flags,
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			opts.Plugins = operands
			return Run(ctx, env, opts)
		},
	}
}

// Run does the action.
func Run(_ context.Context, env *cmdutil.Env, opts Options) error {
	if err := cmdutil.NeedChoice("-t/--type", opts.Type, append([]string{"all", "base"}, configdump.PluginTypes()...)); err != nil {
		return err
	}
	if choices := formats(opts.Action); choices != nil {
		if err := cmdutil.NeedChoice("-f/--format", opts.Format, choices); err != nil {
			return err
		}
	}
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{File: opts.File})
	if err != nil {
		return err
	}
	opts.InPython = pythonOptions(env, cfg, opts)
	selection := configdump.Select(cfg, opts.Options, env.Console.Secrets, env.Console.Warnf)
	if opts.Action == "validate" {
		if err := selection.Validate(); err != nil {
			return err
		}
		env.Console.Print(report.OK, "All configurations seem valid!")
		return nil
	}
	text, err := textOf(opts.Action, selection)
	if err == nil {
		env.Page(cfg, text)
	}
	return err
}

// pythonOptions returns those of the named plugins that Shevek has no settings for, or with none named, of the user's own.
func pythonOptions(env *cmdutil.Env, cfg *config.Config, opts Options) (options []config.PluginOption) {
	b := env.NewBridge(cfg, cmdutil.SourceOptions{}, &cmdutil.Sources{}, nil)
	for _, pluginType := range configdump.PluginTypes() {
		if opts.Action == "view" || opts.Type != "all" && opts.Type != pluginType {
			continue
		}
		names := opts.Plugins
		if len(names) == 0 {
			names = b.OwnNames(bridge.Kind(pluginType))
		}
		for _, name := range names {
			short := strings.TrimPrefix(name, "ansible.builtin.")
			if !slices.ContainsFunc(config.Settings(), func(s *config.Setting) bool { return s.PluginType == pluginType && s.Plugin == short }) {
				options = append(options, env.PluginOptions(b, pluginType, short)...)
			}
		}
	}
	return options
}

func textOf(action string, selection *configdump.Selection) (string, error) {
	switch action {
	case "list":
		return selection.List()
	case "init":
		return selection.Init(), nil
	case "dump":
		if err := selection.ServerError(); err != nil {
			return "", cmdutil.Exit(cmdutil.ExitOptions, err)
		}
		return selection.Dump()
	}
	if selection.Config.File == "" {
		return "", errors.New("There is no configuration file.")
	}
	data, err := os.ReadFile(selection.Config.File)
	return string(data), err
}
