package cmdutil

import (
	"errors"
	"time"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/value"
	"shevek/core/vars"
)

// FindFactCache returns the file of the cache plugin that the settings name, or "" for one of Shevek's own.
func FindFactCache(cfg *config.Config, b *bridge.Bridge) (path string, why *value.Problem) {
	name := cfg.String(config.CachePlugin)
	if short := playbook.ShortName(name); short == "memory" || short == "jsonfile" {
		return "", nil
	}
	path = b.Find(bridge.Caches, name, nil, bridge.NoneNative).Path
	if path == "" {
		return "", value.Problemf(nil, "The fact cache '%s' is not installed.", name).
			WithRemedy("Install ansible-core and the collection that has it, or set fact_caching to jsonfile or memory.")
	}
	return path, b.WithoutCore("The fact cache '" + name + "'")
}

// FactCache returns nil when facts last only for the run.
func (env *Env) FactCache(cfg *config.Config, b *bridge.Bridge) (*vars.Cache, error) {
	name := cfg.String(config.CachePlugin)
	switch path, why := FindFactCache(cfg, b); {
	case why != nil:
		return nil, Exit(ExitOptions, why)
	case path != "":
		return env.pluginFactCache(b, name)
	case playbook.ShortName(name) == "memory":
		return nil, nil
	}
	dir := cfg.String(config.CachePluginConnection)
	if dir == "" {
		env.Console.Warnf("Facts are not cached, because the jsonfile cache needs the setting fact_caching_connection.")
		return nil, nil
	}
	files := &vars.JSONFiles{Dir: cfg.ExpandPath(dir, cfg.Dir()), Timeout: time.Duration(cfg.Int(config.CachePluginTimeout)) * time.Second}
	if cfg.IsSet(config.CachePluginPrefix) { // its default is not the plugin's
		files.Prefix = cfg.String(config.CachePluginPrefix)
	}
	return &vars.Cache{Keeper: files}, nil
}

// pluginFactCache goes on without a plugin that does not load, as Ansible does.
func (env *Env) pluginFactCache(b *bridge.Bridge, name string) (*vars.Cache, error) {
	plugin, err := b.OpenFactCache(name)
	if _, raised := errors.AsType[*bridge.Failure](err); raised {
		env.Console.Warn(value.Because(err, nil, "Facts are not cached, because the cache plugin '"+name+"' does not load."))
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return &vars.Cache{Keeper: plugin}, nil
}
