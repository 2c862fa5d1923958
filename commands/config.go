package commands

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

// configRun is one call of a config command.
type configRun struct {
	*invocation
	cfg      *config.Config
	kind     string // of settings: base, all or a type of plugin
	format   string
	settings []*config.Setting
}

// pluginTypes are those that --type takes, in the order of the output. Ours comes last.
func pluginTypes() []string {
	return strings.Fields("become cache callback cliconf connection httpapi inventory lookup netconf shell vars shevek")
}

func configCommand() command {
	action := func(name, usage, formats string, run func(*configRun) error, flags ...cli.Flag) command {
		flags = append(flags,
			&cli.StringFlag{Name: "config", Aliases: []string{"c"}, Usage: "read `FILE` instead of searching for ansible.cfg"},
			&cli.StringFlag{Name: "type", Aliases: []string{"t"}, Value: "base", Usage: "the `TYPE` of settings: base, all, shevek or a type of plugin"})
		choices := strings.Fields(formats)
		if len(choices) > 0 {
			flags = append(flags, &cli.StringFlag{Name: "format", Aliases: []string{"f"}, Value: choices[0], Usage: "the `FORMAT`: " + strings.Join(choices, ", ")})
		}
		return command{name: name, usage: usage, operands: "[PLUGIN...]", flags: flags, run: func(inv *invocation) error { return runConfig(inv, choices, run) }}
	}
	return command{name: "config", program: "ansible-config", usage: "show settings and where each came from", subcommands: []command{
		action("list", "describe every setting", "yaml json", (*configRun).list),
		action("dump", "show each setting's value and origin", "display json yaml", (*configRun).dump,
			switchFlag("leave out the settings that have their default", "only-changed", "changed-only")),
		action("view", "show the configuration file", "", (*configRun).view),
		action("init", "write a configuration with every default", "ini env vars", (*configRun).initial,
			switchFlag("make each setting a comment", "disabled")),
		action("validate", "check for keys or environment variables that are not settings", "ini env", (*configRun).validate),
	}}
}

func runConfig(inv *invocation, formats []string, run func(*configRun) error) (err error) {
	r := &configRun{invocation: inv, kind: inv.String("type"), format: inv.String("format")}
	if err := needChoice("-t/--type", r.kind, append([]string{"all", "base"}, pluginTypes()...)); err != nil {
		return err
	}
	if err := needChoice("-f/--format", r.format, formats); err != nil && len(formats) > 0 {
		return err
	}
	if r.cfg, err = inv.loadConfigFile(inv.String("config")); err != nil {
		return err
	}
	r.choose()
	return run(r)
}

func (r *configRun) hasBase() bool { return r.kind == "base" || r.kind == "all" }

// choose picks the settings that --type and the operands name.
func (r *configRun) choose() {
	var plugins []string
	for _, name := range r.Args().Slice() {
		plugins = append(plugins, strings.TrimPrefix(name, "ansible.builtin."))
	}
	for _, s := range config.Settings() {
		if r.kind == "all" || r.kind == cmp.Or(s.PluginType, "base") && (r.hasBase() || plugins == nil || slices.Contains(plugins, s.Plugin)) {
			r.settings = append(r.settings, s)
		}
	}
	for _, name := range plugins {
		if !slices.ContainsFunc(r.settings, func(s *config.Setting) bool { return s.Plugin == name }) {
			r.console.Warnf("Shevek has no settings for a %s plugin '%s'.", r.kind, name)
		}
	}
}

func (r *configRun) show(v value.Value) error {
	text, err := value.YAML{SortKeys: true, ASCII: true}.Format(v)
	if r.format == "json" {
		text, err = value.JSON{Indent: "    ", SortKeys: true, ASCII: true}.Format(v)
	}
	if err == nil {
		r.page(r.cfg, text)
	}
	return err
}

func (r *configRun) view() error {
	if r.cfg.File == "" {
		return errors.New("There is no configuration file.")
	}
	data, err := os.ReadFile(r.cfg.File)
	if err == nil {
		r.page(r.cfg, string(data))
	}
	return err
}

func (r *configRun) validate() error {
	var known []string
	for _, s := range config.Settings() {
		if s.Plugin == "" || s.Plugin == "shevek" || slices.Contains(r.settings, s) {
			known = slices.Concat(known, s.IniKeys(), s.EnvNames())
		}
	}
	for _, s := range r.cfg.GalaxyServers() {
		known = slices.Concat(known, s.Setting.IniKeys(), s.Setting.EnvNames())
	}
	var faults []error
	for _, e := range r.cfg.IniEntries() {
		if name := e.Section + "." + e.Key; r.format == "ini" && !slices.Contains(known, name) {
			faults = append(faults, value.Problemf(e.Pos, "'%s' in [%s] is not a setting of --type %s.", e.Key, e.Section, r.kind).WithRemedy(value.DidYouMean(name, known)))
		}
	}
	for _, pair := range r.proc.Env {
		name, _, _ := strings.Cut(pair, "=")
		ours := strings.HasPrefix(name, "ANSIBLE_") || strings.HasPrefix(name, "SHEVEK_")
		if r.format == "env" && ours && name != "ANSIBLE_CONFIG" && !slices.Contains(known, name) {
			faults = append(faults, value.Problemf(nil, "The environment variable %s is not a setting of --type %s.", name, r.kind).WithRemedy(value.DidYouMean(name, known)))
		}
	}
	if len(faults) == 0 {
		r.console.Print(report.OK, "All configurations seem valid!")
	}
	return errors.Join(faults...)
}
