package bridge

import (
	"context"
	"sync"

	"shevek/core/value"
)

// FactCache is a cache plugin at work. It implements vars.Keeper, and is safe for concurrent use.
type FactCache struct {
	bridge *Bridge
	name   string

	mu     sync.Mutex
	worker *worker
}

// OpenFactCache loads a cache plugin. One that raises, as for want of its library, gives a *Failure.
func (b *Bridge) OpenFactCache(name string) (*FactCache, error) {
	c := &FactCache{bridge: b, name: name}
	_, err := c.send("caches.load", value.NewMap(1).Set("name", value.Str(name)))
	return c, err
}

// Read returns nil for a host with no facts.
func (c *FactCache) Read(host string) (*value.Map, error) {
	found, err := c.send("caches.read", value.NewMap(1).Set("host", value.Str(host)))
	if err != nil {
		return nil, value.Because(err, nil, "Cannot read the fact cache '"+c.name+"'.")
	}
	facts, _ := found.(*value.Map)
	return facts, nil
}

// Write replaces a host's facts.
func (c *FactCache) Write(host string, facts *value.Map) error {
	_, err := c.send("caches.write", value.NewMap(2).Set("host", value.Str(host)).Set("facts", facts))
	return err
}

// Remove forgets a host.
func (c *FactCache) Remove(host string) error {
	_, err := c.send("caches.remove", value.NewMap(1).Set("host", value.Str(host)))
	return err
}

func (c *FactCache) send(op string, args *value.Map) (value.Value, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bridge.call(context.Background(), request{op: op, what: "The cache plugin '" + c.name + "'", args: args, kept: &c.worker})
}
