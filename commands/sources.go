package commands

import (
	"path/filepath"

	"github.com/urfave/cli/v2"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/confine"
	"shevek/core/inventory"
	"shevek/core/template"
	"shevek/core/value"
)

// sourceFlags are the flags that loadSources reads, but for playbookDirFlag.
func sourceFlags() []cli.Flag {
	return append([]cli.Flag{
		listFlag("an inventory `SOURCE`: a file, folder, script or comma-separated hosts; repeatable", "inventory", "i", "inventory-file"),
		&cli.StringFlag{Name: "limit", Aliases: []string{"l"}, Usage: "keep only the hosts that match `PATTERN`, or are listed in @FILE"},
		listFlag("`VARIABLES` as key=value, YAML, JSON or @FILE; repeatable", "extra-vars", "e"),
	}, vaultKeyFlags()...)
}

// playbookDirFlag is for commands that have no playbook.
func playbookDirFlag() cli.Flag {
	return &cli.StringFlag{Name: "playbook-dir", Usage: "look for group_vars, host_vars and roles in `DIR`, as if a playbook were there"}
}

// sources is what the flags of sourceFlags name.
type sources struct {
	reader      value.Reader // gives trusted strings, and opens vaults; its Keys is nil without a password
	extraVars   *value.Map
	templates   *template.Engine
	bridge      *bridge.Bridge
	guard       *confine.Guard
	inventory   *inventory.Inventory
	limit       inventory.Pattern
	playbookDir string // from --playbook-dir or its setting, absolute; otherwise ""
}

// loadSources reads vault passwords, extra variables and the inventory, in that
// order. Errors have their exit status. playbooks are those that the command names.
func (inv *invocation) loadSources(cfg *config.Config, playbooks ...string) (*sources, error) {
	s := &sources{reader: value.Reader{Marks: value.Trusted, Secrets: inv.secrets}, playbookDir: cfg.String(config.PlaybookDir)}
	switch cfg.String(config.DuplicateYAMLDictKey) {
	case "warn":
		s.reader.Warn = inv.console.Warn
	case "error":
		s.reader.RefuseDuplicates = true
	}
	if dir := inv.String("playbook-dir"); dir != "" {
		s.playbookDir = cfg.ExpandPath(dir, cfg.Dir())
	}
	keys, err := inv.loadKeys(cfg, keyRequest{})
	if err != nil {
		return nil, err
	}
	if len(keys.Keys) > 0 {
		s.reader.Keys = keys
	}
	if s.extraVars, err = loadExtraVars(cfg, s.reader, inv.StringSlice("extra-vars")); err != nil {
		return nil, err
	}
	if inv.IsSet("limit") {
		if s.limit, err = inventory.ParseLimit(inv.String("limit")); err != nil {
			return nil, err
		}
	}
	var beside []string
	for _, path := range playbooks {
		beside = append(beside, filepath.Dir(cfg.ExpandPath(path, cfg.Dir())))
	}
	if playbooks == nil && s.playbookDir != "" {
		beside = []string{s.playbookDir}
	}
	s.guard = inv.newGuard(cfg)
	s.bridge = inv.newBridge(cfg, s, beside)
	var slice inventory.Slice
	if inv.IsSet("slice") {
		if slice, err = inventory.ParseSlice(inv.String("slice")); err != nil {
			return nil, exitWith(exitOptions, err)
		}
	}
	s.templates = inv.newTemplates(cfg, s)
	s.inventory, err = inventory.Load(inv.Context.Context, inv.StringSlice("inventory"), inventory.Options{
		Config: cfg, Reader: s.reader, ExtraVars: s.extraVars, Warn: inv.console.Warn, Verbose: inv.console.Verbose, SkipScripts: inv.completing,
		Templates: s.templates, Foreign: s.bridge, Slice: slice, MustMatch: inv.Bool("fail-on-no-hosts"),
	})
	return s, err
}

func loadExtraVars(cfg *config.Config, reader value.Reader, options []string) (*value.Map, error) {
	var layers []*value.Map
	for _, option := range options {
		if option == "" {
			continue
		}
		if option[0] == '/' || option[0] == '.' {
			return nil, optionsErrorf("Please prepend extra_vars filename '%s' with '@'", option)
		}
		v, err := readExtraVars(cfg, reader, option)
		if err != nil {
			return nil, err
		}
		vars, ok := v.(*value.Map)
		if !ok {
			return nil, exitWith(exitOptions, value.Problemf(value.PosOf(v), "Extra variables must be a mapping, not a %s.", v.Type()))
		}
		layers = append(layers, vars)
	}
	return inventory.Merge(layers, cfg.String(config.DefaultHashBehaviour) == "merge"), nil
}

func readExtraVars(cfg *config.Config, reader value.Reader, option string) (v value.Value, err error) {
	src := &value.Source{Name: "<CLI option '-e'>", Text: option}
	switch option[0] {
	case '@':
		if src, err = reader.Open(cfg.ExpandPath(option[1:], cfg.Dir())); err != nil {
			return nil, value.Because(err, nil, "Cannot read the extra variables")
		}
		v, err = reader.Data(src)
	case '{', '[':
		v, err = reader.Data(src)
	default:
		v, err = value.ParseKeyValues(value.String{Text: option, Marks: value.Trusted, Pos: &value.Pos{Source: src}}, nil)
	}
	if err != nil {
		return nil, exitWith(exitSyntax, err)
	}
	return v, nil
}
