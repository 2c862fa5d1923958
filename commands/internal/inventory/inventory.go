// Package inventory is the command shevek inventory, which stands in for ansible-inventory.
package inventory

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/report"
	"shevek/core/value"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.SourceOptions
	Group      string // for Graph; "" for all
	List       bool
	Host       cmdutil.Optional[string]
	Graph      bool
	Explain    cmdutil.Optional[string]
	Vars       bool
	Export     bool
	YAML, TOML bool
	Output     string

	Resolve bool
	Format  cmdutil.Optional[string]
	Fields  []string // each may be several, with commas
	Port    string   // for file-sd
	Diff    cmdutil.Optional[string]
	Reveal  bool
}

// Command returns the entry for the table of commands.
func Command() cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "inventory", Program: "ansible-inventory", Operands: "[GROUP]",
		Usage: "show an inventory: give one of --list, --host, --graph, --format and --diff",
		Examples: []string{
			"inventory -i inventory.ini --graph",
			"inventory --host web1 --explain ansible_user",
			"inventory --list --resolve",
			"inventory --format csv --fields ansible_host,rack --output hosts.csv",
			"inventory --format ssh-config --limit web",
			"inventory --format file-sd --port 9100 --fields region",
			"inventory --diff yesterday.json",
		},
		Flags: append([]cli.Flag{
			cmdutil.SwitchFlag(&opts.List, "show every group and host, in the format of an inventory script", "list"),
			cmdutil.OptionalTextFlag(&opts.Host, "show the variables of `HOST`", "host"),
			cmdutil.SwitchFlag(&opts.Graph, "show the tree of groups and hosts under GROUP, or under all", "graph"),
			cmdutil.OptionalTextFlag(&opts.Explain, "with --host, show each definition of `VARIABLE` and which one wins", "explain"),
			cmdutil.SwitchFlag(&opts.Vars, "with --graph, show variables too", "vars"),
			cmdutil.SwitchFlag(&opts.Export, "leave variables on the group or host that defines them", "export"),
			cmdutil.SwitchFlag(&opts.YAML, "write YAML instead of JSON", "yaml", "y"),
			cmdutil.SwitchFlag(&opts.TOML, "write TOML instead of JSON", "toml"),
			cmdutil.SwitchFlag(&opts.Resolve, "with --list, --host or --diff, evaluate templates", "resolve"),
			cmdutil.OptionalTextFlag(&opts.Format, "list the hosts in `FORMAT`, with templates evaluated: "+strings.Join(Formats(), ", "), "format"),
			cmdutil.ListFlag(&opts.Fields, "with --resolve or --format, only these `VARIABLES`, with commas between; repeatable", "fields"),
			cmdutil.TextFlag(&opts.Port, "for file-sd, the `PORT` of each target: a number, or a variable that holds it", "port"),
			cmdutil.OptionalTextFlag(&opts.Diff, "say what has changed since --list gave `FILE`, and exit with 6 if anything has", "diff"),
			cmdutil.SwitchFlag(&opts.Reveal, "with --resolve, --format or --diff, show secrets too", "reveal"),
			cmdutil.TextFlag(&opts.Output, "write to `FILE` instead of standard output", "output"),
			cmdutil.SwitchFlag(&opts.FlushCache, "have scripts and plugins ask afresh, and forget the cached facts of every host", "flush-cache"),
			opts.PlaybookDirFlag(),
		}, opts.SourceFlags()...),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Group = cmdutil.Operand(operands, 0)
			return Run(ctx, env, opts)
		},
	}
}

func checkInventoryAction(opts Options) error {
	actions := 0
	for _, given := range []bool{opts.List || opts.Format.Given || opts.Diff.Given, opts.Host.Value != "", opts.Graph} {
		if given {
			actions++
		}
	}
	switch {
	case actions > 1 && (opts.Format.Given || opts.Diff.Given):
		return cmdutil.OptionsErrorf("--format and --diff cannot be used with --host or --graph. Choose hosts with --limit.")
	case actions != 1:
		return cmdutil.OptionsErrorf("Give exactly one of --list, --host and --graph.")
	case opts.Explain.Given && !opts.Host.Given:
		return cmdutil.OptionsErrorf("--explain needs --host.")
	}
	return checkExportOptions(opts)
}

// Run shows the inventory.
func Run(ctx context.Context, env *cmdutil.Env, opts Options) error {
	if err := checkInventoryAction(opts); err != nil {
		return err
	}
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{JSON: opts.evaluates() || opts.Diff.Given})
	if err != nil {
		return err
	}
	if opts.Format.Given {
		opts.DryRun = "--format"
	} else if opts.Resolve {
		opts.DryRun = "--resolve"
	}
	s, err := env.LoadSources(ctx, cfg, opts.SourceOptions)
	if err != nil {
		return err
	}
	view := inventory.View{
		Inventory: s.Inventory, PlaybookDir: s.PlaybookDir, Limit: s.Limit,
		Export: opts.Export || cfg.Bool(config.InventoryExport) && !opts.evaluates(),
	}
	if cfg.Bool(config.InjectFactsAsVars) {
		view.Facts = s.Facts.Of
	}
	if opts.FlushCache {
		if err := forgetFacts(s); err != nil {
			return err
		}
	}
	path := opts.Output
	if path != "" && len(s.Inventory.Readings()) == 0 {
		return value.Problemf(nil, "No inventory was read, so %s is not written.", path).WithRemedy("Name a source with -i.")
	}
	var text bytes.Buffer
	out := env.Stdout
	if path != "" {
		out = &text
	}
	differs, err := show(ctx, env, opts, view, s.Facts, out)
	if errors.Is(err, inventory.ErrVarsFile) {
		return cmdutil.Exit(cmdutil.ExitSyntax, err)
	}
	if err == nil && path != "" {
		change := cmdutil.FileChange{Path: path, Data: text.Bytes(), NewMode: 0o666, Private: mayHoldSecrets(env, opts, view, s, text.String())}
		if opts.Format.Value == "ssh-config" {
			change.NewMode = 0o644 // ssh refuses a file that the group can write
		}
		err = cmdutil.ReplaceFiles(change)
	}
	if err == nil && differs {
		return cmdutil.Exit(cmdutil.ExitChanged, nil)
	}
	return err
}

// mayHoldSecrets counts facts among them, which have the environment of a host.
func mayHoldSecrets(env *cmdutil.Env, opts Options, view inventory.View, s *cmdutil.Sources, text string) bool {
	switch {
	case opts.Reveal, !opts.Format.Given && view.Facts != nil && !view.Export && s.Facts.Cache() != nil:
		return true
	case opts.evaluates() || opts.Diff.Given:
		return false
	}
	return s.Reader.Keys != nil || strings.Contains(text, "_pass") || env.Secrets.FoundIn(text)
}

func forgetFacts(s *cmdutil.Sources) error {
	cache := s.Facts.Cache()
	if cache == nil {
		return nil
	}
	for _, h := range append(s.Inventory.Hosts(), &inventory.Host{Name: "localhost"}) {
		if err := cache.Keeper.Remove(h.Name); err != nil {
			return value.Because(err, nil, "Cannot flush the fact cache")
		}
	}
	return nil
}

// showInventory writes the result of the chosen action, then end unless the result ends in it.
func showInventory(opts Options, view inventory.View, w io.Writer, end string) error {
	var text string
	var err error
	switch {
	case opts.Graph:
		text, err = view.Graph(cmp.Or(opts.Group, inventory.All), opts.Vars)
		if text == "" {
			return cmdutil.Exit(cmdutil.ExitOptions, value.Problemf(nil, "--graph needs the name of a group, and there is no group '%s'.", opts.Group).
				WithRemedy(value.DidYouMean(opts.Group, view.Groups().Names())))
		}
	case !opts.List:
		text, err = showHost(opts, view)
	case opts.YAML:
		text, err = formatInventory(opts, view.YAMLDocument)
	case opts.TOML:
		text, err = formatInventory(opts, view.TOMLDocument)
	default:
		err = view.WriteJSON(w)
	}
	if err != nil {
		return err
	}
	if opts.Output == "" {
		text = report.Displayed(text)
	}
	_, err = io.WriteString(w, strings.TrimSuffix(text, end)+end)
	return err
}

func formatInventory(opts Options, build func() (*value.Map, error)) (string, error) {
	switch document, err := build(); {
	case err != nil:
		return "", err
	case opts.YAML:
		return inventory.FormatYAML(document)
	case opts.TOML && document.Len() == 0:
		return "", errors.New("There is nothing to write as TOML.")
	case opts.TOML:
		return inventory.FormatTOML(document)
	default:
		return inventory.FormatJSON(document)
	}
}

func oneHost(opts Options, view inventory.View) ([]*inventory.Host, error) {
	hosts, err := view.Select(inventory.ParsePattern(opts.Host.Value), nil)
	if err == nil && len(hosts) != 1 {
		err = cmdutil.OptionsErrorf("--host needs one host, but '%s' matches %d.", opts.Host.Value, len(hosts))
	}
	return hosts, err
}

func showHost(opts Options, view inventory.View) (string, error) {
	hosts, err := oneHost(opts, view)
	if err != nil {
		return "", err
	}
	if opts.Explain.Given {
		return explainVariable(view, hosts[0], opts.Explain.Value)
	}
	return formatInventory(opts, func() (*value.Map, error) { return view.HostVars(hosts[0]) })
}

func explainVariable(view inventory.View, h *inventory.Host, name string) (string, error) {
	definitions, err := view.Explain(h, name)
	if err != nil {
		return "", err
	}
	if len(definitions) == 0 {
		vars, _ := view.HostVars(h) // its files have just been read
		return "", value.Problemf(nil, "Nothing defines '%s' for %s.", name, h.Name).WithRemedy(value.DidYouMean(name, vars.Names()))
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s for %s, lowest precedence first:\n", name, h.Name)
	table := report.NewTable(&b)
	for i, d := range definitions {
		verdict := "overridden"
		place := "-"
		if i == len(definitions)-1 {
			verdict = "wins"
		} else if d.Applies {
			verdict = "merged"
		}
		shown, _ := value.JSON{KeepMarks: true}.Format(d.Value) // what was read from a file has a form in JSON
		if d.Pos != nil {
			file := strings.TrimPrefix(d.Pos.Source.Name, view.Config.Dir()+"/")
			place = (&value.Pos{Source: &value.Source{Name: file}, Line: d.Pos.Line}).String()
		}
		if _, sealed := d.Value.(*value.Encrypted); sealed || d.Pos != nil && d.Pos.Source.Secret {
			shown = "(vaulted)"
		}
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n", verdict, d.Owner, place, shown)
	}
	err = table.Flush()
	return b.String(), err
}

// Variables returns the names of the variables in an inventory, for completion.
func Variables(ctx context.Context, env *cmdutil.Env, opts Options) (names []string, err error) {
	s, err := load(ctx, env, opts)
	if err != nil {
		return nil, err
	}
	view := inventory.View{Inventory: s.Inventory, PlaybookDir: s.PlaybookDir}
	for _, h := range s.Inventory.Hosts() {
		own, _ := view.Names(h) // a vault that stays shut hides only its own
		names = append(names, own...)
	}
	return names, nil
}

func load(ctx context.Context, env *cmdutil.Env, opts Options) (*cmdutil.Sources, error) {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return nil, err
	}
	return env.LoadSources(ctx, cfg, opts.SourceOptions)
}

// HostsAndGroups returns the names in an inventory, for completion.
func HostsAndGroups(ctx context.Context, env *cmdutil.Env, opts Options) ([]string, error) {
	s, err := load(ctx, env, opts)
	if err != nil {
		return nil, err
	}
	names := s.Inventory.Groups().Names()
	for _, h := range s.Inventory.Hosts() {
		names = append(names, h.Name)
	}
	return names, nil
}
