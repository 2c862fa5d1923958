package cmdutil

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/doc"
	"shevek/core/report"
	"shevek/core/value"
)

// NewBridge returns the way to the Python content of a command, which ends with it. playbookDirs
// may hold plugins and collections.
func (env *Env) NewBridge(cfg *config.Config, opts SourceOptions, s *Sources, playbookDirs []string) *bridge.Bridge {
	o := bridge.Options{
		Python: cfg.String(config.BridgePython), Env: env.Environ, Dir: cfg.Dir(), ConfigFile: cfg.File,
		Keys: s.Reader.SecretKeys(), Secrets: env.Secrets, Guard: s.guard, Simulated: opts.Simulated,
		ExtraVars: s.ExtraVars, VarsEnabled: cfg.List(config.VariablePluginsEnabled), FlushCache: opts.FlushCache,
		ScanSysPath: cfg.Bool(config.CollectionsScanSysPath), Timeout: time.Duration(cfg.Int(config.BridgeTimeout)) * time.Second,
		Verbosity: env.Console.Verbosity, PluginPaths: map[bridge.Kind][]string{}, Say: env.sayForPlugin,
	}
	for _, dir := range playbookDirs {
		o.CollectionPaths = append(o.CollectionPaths, filepath.Join(dir, "collections"))
	}
	o.CollectionPaths = append(o.CollectionPaths, cfg.List(config.CollectionsPaths)...)
	for kind, setting := range map[bridge.Kind]config.List{
		bridge.Modules: config.DefaultModulePath, bridge.Actions: config.DefaultActionPluginPath, bridge.Filters: config.DefaultFilterPluginPath,
		bridge.Tests: config.DefaultTestPluginPath, bridge.Lookups: config.DefaultLookupPluginPath, bridge.Inventories: config.DefaultInventoryPluginPath,
		bridge.Connections: config.DefaultConnectionPluginPath, bridge.Vars: config.DefaultVarsPluginPath, bridge.Callbacks: config.DefaultCallbackPluginPath,
		bridge.Caches: config.DefaultCachePluginPath,
	} {
		o.PluginPaths[kind] = cfg.List(setting)
	}
	o.PluginPaths[bridge.Modules] = append(ExpandFolders(cfg, opts.ModulePath), o.PluginPaths[bridge.Modules]...)
	b := bridge.New(o)
	for _, dir := range playbookDirs {
		b.AddDir(dir)
	}
	env.closers = append(env.closers, b.Close)
	return b
}

// LookUpDoc answers a query from Shevek's own pages, and from those of the collections that b finds.
func (env *Env) LookUpDoc(cfg *config.Config, b *bridge.Bridge, query doc.Query) (doc.Answer, error) {
	query.CollectionRoots = b.CollectionRoots()
	return doc.Look(query, cfg, func(text string) { env.Console.Warnf("%s", text) })
}

func (env *Env) sayForPlugin(m bridge.Message) {
	switch m.Level {
	case bridge.Warning:
		env.Console.Warnf("%s", m.Text)
	case bridge.Deprecation:
		env.Console.Deprecated(&value.Problem{Summary: m.Text})
	case bridge.Written:
		env.Console.PassOn(m.Text, m.Stderr)
	case bridge.Displayed:
		env.Console.Display(m.Text, m.Stderr)
	case bridge.Stderr:
		env.Console.Relay(strings.TrimSuffix(m.Text, "\n") + "\n")
	default:
		if m.Verbosity == 0 {
			env.Console.Print(report.Plain, m.Text)
		} else {
			env.Console.Verbose(m.Verbosity, "%s", m.Text)
		}
	}
}

// PluginOptions returns the options of a plugin in Python, and warns if they cannot be read.
func (env *Env) PluginOptions(b *bridge.Bridge, pluginType, name string) []config.PluginOption {
	options, err := b.PluginOptions(context.Background(), bridge.Kind(pluginType), name)
	if err != nil {
		env.Console.Warn(value.AsProblem(err))
	}
	return options
}

// Installation is what is known of the user's ansible-core without starting it.
type Installation struct {
	Python, Dir     string // "" if there is none
	Version         string // the one that Shevek claims
	CollectionRoots []string
}

// Installation looks for the user's ansible-core.
func (env *Env) Installation(cfg *config.Config) Installation {
	b := bridge.New(bridge.Options{
		Python: cfg.String(config.BridgePython), Env: env.Environ,
		CollectionPaths: cfg.List(config.CollectionsPaths), ScanSysPath: cfg.Bool(config.CollectionsScanSysPath),
	})
	found := Installation{Version: b.CompatVersion(cfg), CollectionRoots: b.CollectionRoots()}
	if core := b.Core(); core != nil {
		found.Python = core.Python
		found.Dir = core.Dir
	}
	return found
}
