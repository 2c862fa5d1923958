package engine

import (
	"cmp"
	"context"

	"shevek/core/action"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/value"
)

// inventoryChange is what an add_host or group_by did.
type inventoryChange struct {
	host    *inventory.Host // the one that the task ran for
	request *action.InventoryChange
}

// keepInventoryChange notes a change for refreshInventory to repeat. A new host counts
// among those of the play, though it runs none of it.
func (b *batch) keepInventoryChange(c inventoryChange) {
	b.inventoryChanges = append(b.inventoryChanges, c)
	b.store.InventoryChanged()
	if added := b.Inventory.Host(c.request.Host); added != nil && b.plan.playHosts.add(b.host(added)) {
		b.hostMagic = nil
	}
}

// refreshInventory reads the sources again. Hosts that are gone from them leave the play.
func (b *batch) refreshInventory(ctx context.Context) error {
	if err := b.Inventory.Reload(ctx); err != nil {
		return err
	}
	exists := func(h *inventory.Host) bool { return b.Inventory.Host(h.Name) == h }
	for _, c := range b.inventoryChanges {
		if c.request.Host == "" && !exists(c.host) {
			continue
		}
		if _, err := c.request.Apply(b.Inventory, c.host); err != nil {
			return err
		}
	}
	b.store.InventoryChanged()
	b.end(keep(b.hosts, func(h *host) bool { return !exists(h.Host) }))
	hosts, err := b.Inventory.Select(inventory.ParsePattern(b.plan.Patterns...), b.Limit)
	b.plan.playHosts = b.newPlayHosts(hosts)
	b.hostMagic = nil
	return err
}

// addStats gathers what set_stats gave on a host.
func (e *Engine) addStats(h *host, stats *action.Stats) {
	owner := event.RunStats
	if stats.PerHost {
		owner = h.Name
	}
	e.stats = cmp.Or(e.stats, &value.Map{})
	if !e.stats.Has(owner) {
		e.stats.Set(owner, &value.Map{})
	}
	known, _ := e.stats.Get(owner)
	stats.AddTo(known.(*value.Map))
}
