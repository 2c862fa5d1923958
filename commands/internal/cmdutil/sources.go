package cmdutil

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/confine"
	"shevek/core/inventory"
	"shevek/core/template"
	"shevek/core/value"
)

// SourceOptions say where hosts and variables come from.
type SourceOptions struct {
	KeyOptions
	Inventory []string
	Limit     Optional[string]
	ExtraVars []string

	// The rest are not among SourceFlags.
	PlaybookDir   string
	ModulePath    []string
	Slice         Optional[string]
	FlushCache    bool
	FailOnNoHosts bool
	DryRun        string // the command or flag that promises to change nothing, if one does
	Simulated     bool
	Fallback      []inventory.Member // the hosts if no inventory is given
}

// SourceFlags returns the flags of every command that reads an inventory.
func (opts *SourceOptions) SourceFlags() []cli.Flag {
	return append([]cli.Flag{
		ListFlag(&opts.Inventory, "an inventory `SOURCE`: a file, folder, script or comma-separated hosts; repeatable", "inventory", "i", "inventory-file"),
		OptionalTextFlag(&opts.Limit, "keep only the hosts that match `PATTERN`, or are listed in @FILE", "limit", "l"),
		ListFlag(&opts.ExtraVars, "`VARIABLES` as key=value, YAML, JSON or @FILE; repeatable", "extra-vars", "e"),
	}, opts.KeyFlags()...)
}

// PlaybookDirFlag is for commands that have no playbook.
func (opts *SourceOptions) PlaybookDirFlag() cli.Flag {
	return TextFlag(&opts.PlaybookDir, "look for group_vars, host_vars and roles in `DIR`, as if a playbook were there", "playbook-dir")
}

// ModulePathFlag is for commands that look for modules.
func (opts *SourceOptions) ModulePathFlag() cli.Flag {
	return ListFlag(&opts.ModulePath, "`FOLDERS` of your own modules", "module-path", "M")
}

// Sources is what SourceOptions name.
type Sources struct {
	ofPlaybooks bool // and not of an ad-hoc run

	Reader      value.Reader // gives trusted strings, and opens vaults; its Keys is nil without a password
	ExtraVars   *value.Map
	Templates   *template.Engine
	Bridge      *bridge.Bridge
	Facts       *CachedFacts
	Inventory   *inventory.Inventory
	Limit       inventory.Pattern
	PlaybookDir string // from --playbook-dir or its setting, absolute; otherwise ""

	guard *confine.Guard
}

// LoadSources reads vault passwords, extra variables and the inventory, in that
// order. Errors have their exit status. playbooks are those that the command names.
func (env *Env) LoadSources(ctx context.Context, cfg *config.Config, opts SourceOptions, playbooks ...string) (*Sources, error) {
	s := &Sources{Reader: value.Reader{Marks: value.Trusted, Secrets: env.Secrets}, PlaybookDir: cfg.String(config.PlaybookDir), ofPlaybooks: playbooks != nil}
	switch cfg.String(config.DuplicateYAMLDictKey) {
	case "warn":
		s.Reader.Warn = env.Console.Warn
	case "error":
		s.Reader.RefuseDuplicates = true
	}
	if dir := opts.PlaybookDir; dir != "" {
		s.PlaybookDir = cfg.ExpandPath(dir, cfg.Dir())
	}
	keys, err := env.LoadKeys(ctx, cfg, opts.KeyOptions, KeyRequest{})
	if err != nil {
		return nil, err
	}
	if len(keys.Keys) > 0 {
		s.Reader.Keys = keys
	}
	if s.ExtraVars, err = loadExtraVars(cfg, s.Reader, opts.ExtraVars); err != nil {
		return nil, err
	}
	if opts.Limit.Given {
		if s.Limit, err = inventory.ParseLimit(opts.Limit.Value); err != nil {
			return nil, err
		}
	}
	var beside []string
	for _, path := range playbooks {
		beside = append(beside, filepath.Dir(cfg.ExpandPath(path, cfg.Dir())))
	}
	if playbooks == nil && s.PlaybookDir != "" {
		beside = []string{s.PlaybookDir}
	}
	s.guard = env.newGuard(cfg, opts.DryRun)
	s.Bridge = env.NewBridge(cfg, opts, s, beside)
	var slice inventory.Slice
	if opts.Slice.Given {
		if slice, err = inventory.ParseSlice(opts.Slice.Value); err != nil {
			return nil, Exit(ExitOptions, err)
		}
	}
	s.Templates = env.newTemplates(cfg, s)
	s.Facts = env.cachedFacts(cfg, s.Bridge)
	s.Inventory, err = inventory.Load(ctx, opts.Inventory, inventory.Options{
		Config: cfg, Reader: s.Reader, ExtraVars: s.ExtraVars, Warn: env.Console.Warn, Verbose: env.Console.Verbose, SkipScripts: env.Completing,
		Templates: s.Templates, PythonPlugins: s.Bridge, Slice: slice, MustMatch: opts.FailOnNoHosts, Fallback: opts.Fallback,
		CachedFacts: s.Facts.Of, AskAfresh: opts.FlushCache,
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
			return nil, OptionsErrorf("Please prepend extra_vars filename '%s' with '@'", option)
		}
		v, err := readExtraVars(cfg, reader, option)
		if err != nil {
			return nil, err
		}
		vars, ok := v.(*value.Map)
		if !ok {
			return nil, Exit(ExitOptions, value.Problemf(value.PosOf(v), "Extra variables must be a mapping, not a %s.", v.Type()))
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
		return nil, Exit(ExitSyntax, err)
	}
	return v, nil
}
