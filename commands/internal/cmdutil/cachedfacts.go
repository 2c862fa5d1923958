package cmdutil

import (
	"sync"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/value"
	"shevek/core/vars"
)

// CachedFacts is the fact cache as an inventory sees it. It is opened at its first use, and only read.
type CachedFacts struct {
	// Cache returns nil if there is none.
	Cache func() *vars.Cache
}

func (env *Env) cachedFacts(cfg *config.Config, b *bridge.Bridge) *CachedFacts {
	return &CachedFacts{Cache: sync.OnceValue(func() *vars.Cache {
		cache, err := env.FactCache(cfg, b)
		if err != nil {
			env.Console.Warn(value.Because(err, nil, "The inventory sees no cached facts"))
		}
		if cache != nil {
			cache.ReadOnly = true
		}
		return cache
	})}
}

// Of returns the cached facts of a host that may be variables.
func (c *CachedFacts) Of(host string) (*value.Map, error) {
	if c.Cache() == nil {
		return nil, nil
	}
	return c.Cache().Variables(host)
}
