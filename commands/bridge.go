package commands

import (
	"path/filepath"
	"strings"
	"time"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

// newBridge returns the way to the Python content of a command, which ends with it. playbookDirs
// may hold plugins and collections.
func (inv *invocation) newBridge(cfg *config.Config, s *sources, playbookDirs []string) *bridge.Bridge {
	o := bridge.Options{
		Python: cfg.String(config.BridgePython), Env: inv.proc.Env, Dir: cfg.Dir(), ConfigFile: cfg.File,
		Keys: s.reader.SecretKeys(), Secrets: inv.secrets, Guard: s.guard, Simulated: inv.simulates(),
		ExtraVars: s.extraVars, VarsEnabled: cfg.List(config.VariablePluginsEnabled), FlushCache: inv.Bool("flush-cache"),
		ScanSysPath: cfg.Bool(config.CollectionsScanSysPath), Timeout: time.Duration(cfg.Int(config.BridgeTimeout)) * time.Second,
		Verbosity: inv.console.Verbosity, PluginPaths: map[bridge.Kind][]string{}, Say: inv.sayForPlugin,
	}
	for _, dir := range playbookDirs {
		o.CollectionPaths = append(o.CollectionPaths, filepath.Join(dir, "collections"))
	}
	o.CollectionPaths = append(o.CollectionPaths, cfg.List(config.CollectionsPaths)...)
	for kind, setting := range map[bridge.Kind]config.List{
		bridge.Modules: config.DefaultModulePath, bridge.Actions: config.DefaultActionPluginPath, bridge.Filters: config.DefaultFilterPluginPath,
		bridge.Tests: config.DefaultTestPluginPath, bridge.Lookups: config.DefaultLookupPluginPath, bridge.Inventories: config.DefaultInventoryPluginPath,
		bridge.Connections: config.DefaultConnectionPluginPath, bridge.Vars: config.DefaultVarsPluginPath, bridge.Callbacks: config.DefaultCallbackPluginPath,
	} {
		o.PluginPaths[kind] = cfg.List(setting)
	}
	o.PluginPaths[bridge.Modules] = append(inv.foldersOf(cfg, "module-path"), o.PluginPaths[bridge.Modules]...)
	b := bridge.New(o)
	for _, dir := range playbookDirs {
		b.AddDir(dir)
	}
	inv.closers = append(inv.closers, b.Close)
	return b
}

func (inv *invocation) sayForPlugin(m bridge.Message) {
	switch m.Level {
	case bridge.Warning:
		inv.console.Warnf("%s", m.Text)
	case bridge.Deprecation:
		inv.console.Deprecated(&value.Problem{Summary: m.Text})
	case bridge.Stderr:
		inv.console.Relay(strings.TrimSuffix(m.Text, "\n") + "\n")
	default:
		if m.Verbosity == 0 {
			inv.console.Print(report.Plain, m.Text)
		} else {
			inv.console.Verbose(m.Verbosity, "%s", m.Text)
		}
	}
}

// installation is what is known of the user's ansible-core without starting it.
type installation struct {
	python, dir     string // "" if there is none
	version         string // the one that Shevek claims
	collectionRoots []string
}

func (inv *invocation) installation(cfg *config.Config) installation {
	b := bridge.New(bridge.Options{
		Python: cfg.String(config.BridgePython), Env: inv.proc.Env,
		CollectionPaths: cfg.List(config.CollectionsPaths), ScanSysPath: cfg.Bool(config.CollectionsScanSysPath),
	})
	found := installation{version: b.CompatVersion(cfg), collectionRoots: b.CollectionRoots()}
	if core := b.Core(); core != nil {
		found.python, found.dir = core.Python, core.Dir
	}
	return found
}
