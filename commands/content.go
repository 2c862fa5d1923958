package commands

import (
	"path/filepath"
	"sync"
	"time"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// collectionRoots returns where collections are looked for: beside the playbooks, on
// collections_path, and where a package of Ansible's puts them.
func (inv *invocation) collectionRoots(cfg *config.Config, playbookDirs []string) func() []string {
	return sync.OnceValue(func() []string {
		var roots []string
		for _, dir := range playbookDirs {
			roots = append(roots, filepath.Join(dir, "collections"))
		}
		roots = append(roots, cfg.List(config.CollectionsPaths)...)
		if !cfg.Bool(config.CollectionsScanSysPath) {
			return roots
		}
		for _, prefix := range []string{inv.proc.Getenv("VIRTUAL_ENV"), cfg.ExpandPath("~/.local", cfg.Dir()), "/usr/local", "/usr"} {
			if found, _ := filepath.Glob(prefix + "/lib/python3*/*-packages"); prefix != "" {
				roots = append(roots, found...)
			}
		}
		return roots
	})
}

// factCache returns nil when facts last only for the run.
func (inv *invocation) factCache(cfg *config.Config) (*vars.Cache, error) {
	dir := cfg.String(config.CachePluginConnection)
	switch plugin := cfg.String(config.CachePlugin); playbook.ShortName(plugin) {
	case "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, exitWith(exitOptions, value.Problemf(nil, "The fact cache '%s' is not supported.", plugin).WithRemedy("Set fact_caching to jsonfile or memory."))
	}
	if dir == "" {
		inv.console.Warnf("Facts are not cached, because the jsonfile cache needs the setting fact_caching_connection.")
		return nil, nil
	}
	cache := &vars.Cache{Dir: cfg.ExpandPath(dir, cfg.Dir()), Timeout: time.Duration(cfg.Int(config.CachePluginTimeout)) * time.Second}
	if cfg.IsSet(config.CachePluginPrefix) { // its default is not the plugin's
		cache.Prefix = cfg.String(config.CachePluginPrefix)
	}
	return cache, nil
}
