package cmdutil

import (
	"time"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// FactCache returns nil when facts last only for the run.
func (env *Env) FactCache(cfg *config.Config) (*vars.Cache, error) {
	dir := cfg.String(config.CachePluginConnection)
	switch plugin := cfg.String(config.CachePlugin); playbook.ShortName(plugin) {
	case "memory":
		return nil, nil
	case "jsonfile":
	default:
		return nil, Exit(ExitOptions, value.Problemf(nil, "The fact cache '%s' is not supported.", plugin).WithRemedy("Set fact_caching to jsonfile or memory."))
	}
	if dir == "" {
		env.Console.Warnf("Facts are not cached, because the jsonfile cache needs the setting fact_caching_connection.")
		return nil, nil
	}
	cache := &vars.Cache{Dir: cfg.ExpandPath(dir, cfg.Dir()), Timeout: time.Duration(cfg.Int(config.CachePluginTimeout)) * time.Second}
	if cfg.IsSet(config.CachePluginPrefix) { // its default is not the plugin's
		cache.Prefix = cfg.String(config.CachePluginPrefix)
	}
	return cache, nil
}
