package inventory

import (
	"cmp"
	"context"
	"slices"

	"shevek/core/value"
)

// AddHost adds a host, or adds to one, as the add_host action does, and reports
// whether anything changed. vars may be nil. Layers given out before are not changed.
func (inv *Inventory) AddHost(name string, groups []string, vars *value.Map) (h *Host, changed bool) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	changed = inv.hostNamed[name] == nil
	h = inv.addHost(name, originLayer(value.Null{}, value.Null{}), nil)
	if changed {
		inv.all.add(h)
	}
	if !value.Equal(inv.Merge(h.vars), inv.Merge(append(slices.Clone(h.vars), vars))) {
		h.addVars(vars)
		changed = true
	}
	for _, name := range groups {
		changed = inv.addGroup(inv.groupName(name)).add(h) || changed
	}
	inv.settle(h, h.groups)
	return h, changed
}

// AddToGroup puts h in a group, which it makes if need be, under the given
// parents, as the group_by action does. It reports whether anything changed.
func (inv *Inventory) AddToGroup(h *Host, name string, parents []string) (changed bool, err error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	g := inv.addGroup(inv.groupName(name))
	defer inv.settle(h, []*group{g})
	for _, parentName := range parents {
		parent := inv.addGroup(inv.groupName(parentName))
		changed = changed || !slices.Contains(g.parents, parent)
		if err := parent.addChild(g, nil); err != nil {
			return false, err
		}
	}
	return g.add(h) || changed, nil
}

// settle is reconcile for one host and the groups that changed with it.
func (inv *Inventory) settle(h *Host, groups []*group) {
	for _, g := range withAncestors(groups) {
		if g != inv.all && len(g.parents) == 0 {
			link(inv.all, g)
		}
	}
	if !h.Implicit {
		inv.sortOutUngrouped([]*Host{h})
	}
	inv.groupsVar = nil
}

// Reload reads the sources again, as refresh_inventory does. A host that is still there
// keeps its identity. What AddHost and AddToGroup did is gone.
func (inv *Inventory) Reload(ctx context.Context) error {
	options := inv.Options
	options.AskAfresh = true
	fresh, err := Load(ctx, inv.given, options)
	if err != nil {
		return err
	}
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.files.folders.Clear()
	inv.files.contents.Clear()
	for i, h := range fresh.hosts {
		if old := cmp.Or(inv.hostNamed[h.Name], inv.departed[h.Name]); old != nil {
			old.origin = h.origin
			old.vars = h.vars
			old.groups = h.groups
			fresh.hosts[i] = old
			fresh.hostNamed[h.Name] = old
		}
	}
	for _, g := range fresh.groups {
		for i, h := range g.hosts {
			g.hosts[i] = fresh.hostNamed[h.Name]
		}
	}
	for _, old := range inv.hosts {
		if fresh.hostNamed[old.Name] == nil {
			inv.departed[old.Name] = old
		}
	}
	if fresh.localhost != nil && !fresh.localhost.Implicit {
		inv.localhost = fresh.hostNamed[fresh.localhost.Name]
	}
	inv.hosts = fresh.hosts
	inv.groups = fresh.groups
	inv.hostNamed = fresh.hostNamed
	inv.groupNamed = fresh.groupNamed
	inv.all = fresh.all
	inv.ungrouped = fresh.ungrouped
	inv.groupsVar = nil
	return nil
}
