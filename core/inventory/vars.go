package inventory

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// Layers returns the maps that hold a host's variables, lowest precedence first:
// its groups', then its own, each from the sources and then from group_vars and
// host_vars beside the sources and in playbookDirs. inventory_file and
// inventory_dir are among them. The maps are shared, and must not be changed.
func (inv *Inventory) Layers(h *Host, playbookDirs ...string) ([]*value.Map, error) {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	s := inv.newStack()
	s.groupsOf(h, playbookDirs)
	s.host(h, inv.varsDirs, playbookDirs)
	return s.layers, s.err
}

// stack gathers layers, and keeps the first error.
type stack struct {
	inv    *Inventory
	layers []*value.Map
	err    error

	owners     []owner                   // of each layer, unless nil
	hideOrigin bool                      // leave out inventory_file and inventory_dir
	copies     map[*value.Map]*value.Map // unless nil, layers from sources are copied: a group's once, a host's each time
}

// owner is the host or group that a layer belongs to.
type owner struct{ kind, name string }

func (o owner) String() string { return strings.TrimSpace(o.kind + " " + o.name) }

func (inv *Inventory) newStack() stack { return stack{inv: inv, layers: make([]*value.Map, 0, 12)} }

func (s *stack) push(o owner, layers ...*value.Map) {
	s.layers = append(s.layers, layers...)
	for s.owners != nil && len(s.owners) < len(s.layers) {
		s.owners = append(s.owners, o)
	}
}

func (s *stack) pushFromSource(o owner, layers []*value.Map) {
	for _, layer := range layers {
		if s.copies != nil {
			if s.copies[layer] == nil || o.kind == "host" {
				s.copies[layer] = MapStrings(layer, func(s value.String) value.Value { return s }).(*value.Map)
			}
			layer = s.copies[layer]
		}
		s.push(o, layer)
	}
}

func (s *stack) groupsOf(h *Host, playbookDirs []string) {
	all := []*group{s.inv.all}
	groups := slices.DeleteFunc(h.byPrecedence(), func(g *group) bool { return g == s.inv.all })
	for _, step := range s.inv.precedence {
		switch step {
		case "all_inventory":
			s.inline(all)
		case "groups_inventory":
			s.inline(groups)
		case "all_plugins_inventory":
			s.groupFiles(s.inv.varsDirs, all)
		case "all_plugins_play":
			s.groupFiles(playbookDirs, all)
		case "groups_plugins_inventory":
			s.groupFiles(s.inv.varsDirs, groups)
		case "groups_plugins_play":
			s.groupFiles(playbookDirs, groups)
		}
	}
}

func (s *stack) inline(groups []*group) {
	for _, g := range groups {
		s.pushFromSource(owner{"group", g.name}, g.vars)
	}
}

func (s *stack) groupFiles(dirs []string, groups []*group) {
	for _, dir := range dirs {
		s.plugins(dir, groups, nil, func() {
			for _, g := range groups {
				s.file(dir, "group_vars", owner{"group", g.name})
			}
		})
	}
}

func (s *stack) host(h *Host, sourceDirs, playbookDirs []string) {
	o := owner{"host", h.Name}
	if h.origin != nil && !s.hideOrigin {
		s.push(o, h.origin)
	}
	s.pushFromSource(o, h.vars)
	for _, dirs := range [][]string{sourceDirs, playbookDirs} {
		for _, dir := range dirs {
			s.plugins(dir, nil, h, func() { s.file(dir, "host_vars", o) })
		}
	}
}

func (s *stack) file(dir, folder string, o owner) {
	if s.err == nil {
		var layers []*value.Map
		layers, s.err = s.inv.files.layers(dir, folder, o.name)
		s.push(o, layers...)
	}
}

func originLayer(file, dir value.Value) *value.Map {
	return value.NewMap(2).Set("inventory_file", file).Set("inventory_dir", dir)
}

// ShortName is inventory_hostname_short: the name up to its first dot, unless it is an address.
func (h *Host) ShortName() string {
	if isIPv4(h.Name) || isIPv6(h.Name) {
		return h.Name
	}
	short, _, _ := strings.Cut(h.Name, ".")
	return short
}

// Merge flattens layers into a new map, as hash_behaviour says.
func (inv *Inventory) Merge(layers []*value.Map) *value.Map {
	return Merge(layers, inv.mergesDeep)
}

// Merge flattens layers into a new map. With deep, a mapping is merged into the
// one below it instead of replacing it.
func Merge(layers []*value.Map, deep bool) *value.Map {
	size := 0
	for _, layer := range layers {
		size += layer.Len()
	}
	merged := value.NewMap(size)
	for _, layer := range layers {
		for _, e := range layer.Entries() {
			if above, ok := e.Value.(*value.Map); ok && deep {
				old, _ := merged.Lookup(e.Key)
				if below, ok := old.(*value.Map); ok {
					e.Value = Merge([]*value.Map{below, above}, true)
				}
			}
			merged.Put(e.Key, e.Value)
		}
	}
	return merged
}
