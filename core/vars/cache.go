package vars

import (
	"cmp"
	"errors"

	"shevek/core/value"
)

// Keeper is where facts stay between runs.
type Keeper interface {
	// Read returns nil for a host with no facts, or with expired ones. None of their text is trusted.
	Read(host string) (*value.Map, error)
	Write(host string, facts *value.Map) error
	// Remove does not fail for a host that has none.
	Remove(host string) error
}

// Cache is a run's use of a Keeper.
type Cache struct {
	Keeper   Keeper
	ReadOnly bool // the facts of this run are not to be kept, as those of simulated hosts
	// Through, if set, is given each reading of a host's facts, and says what it found.
	Through func(host string, read func() (*value.Map, error)) (*value.Map, error)
}

type damagedError struct{ path string }

func (e damagedError) Error() string { return "The fact cache file " + e.path + " is not valid." }

func (c *Cache) read(host string) (*value.Map, error) {
	if c.Through != nil {
		return c.Through(host, func() (*value.Map, error) { return c.readKept(host) })
	}
	return c.readKept(host)
}

// Variables returns a host's facts, less those that would say where and how to connect.
func (c *Cache) Variables(host string) (*value.Map, error) {
	facts, err := c.read(host)
	variables := value.NewMap(facts.Len())
	for _, e := range facts.Entries() {
		if !steersController(value.Text(e.Key)) {
			variables.Put(e.Key, e.Value)
		}
	}
	return variables, err
}

// readKept removes a damaged file, so that the next run gathers the facts again.
func (c *Cache) readKept(host string) (*value.Map, error) {
	facts, err := c.Keeper.Read(host)
	damaged, isDamaged := errors.AsType[damagedError](err)
	if !isDamaged {
		return facts, err
	}
	if c.ReadOnly {
		return nil, value.Problemf(nil, "%v", damaged).WithRemedy("Remove it.")
	}
	removed := value.Problemf(nil, "The fact cache file %s was not valid, and has been removed.", damaged.path).WithRemedy("Run the command again.")
	return nil, cmp.Or(c.Keeper.Remove(host), error(removed))
}

func (c *Cache) write(host string, facts *value.Map) error {
	if c.ReadOnly {
		return nil
	}
	return c.Keeper.Write(host, facts)
}

func (c *Cache) remove(host string) error {
	if c.ReadOnly {
		return nil
	}
	return c.Keeper.Remove(host)
}
