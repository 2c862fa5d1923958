// Package inventory reads inventory sources into hosts and groups, selects hosts
// by pattern, and gives each host's variables as shared layers.
//
// It is the form that the engine uses, with positions and trust marks on every
// value. Other programs want the plain types of package inventoryfmt.
package inventory

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"shevek/core/config"
	"shevek/core/value"
)

// The groups that every inventory has.
const (
	All       = "all"
	Ungrouped = "ungrouped"
)

const priorityVar = "ansible_group_priority"

// Inventory is hosts in groups. It is safe for concurrent use.
type Inventory struct {
	Options
	given      []string // the sources as Load got them
	sources    []string
	readings   []Reading
	varsDirs   []string // folders beside the sources, for group_vars and host_vars
	files      varsFiles
	precedence []string // the order of the layers of group variables
	mergesDeep bool     // hash_behaviour is merge

	mu         sync.RWMutex
	hosts      []*Host
	groups     []*group
	hostNamed  map[string]*Host
	departed   map[string]*Host // since a Reload; one that comes back keeps its identity
	groupNamed map[string]*group
	all        *group
	ungrouped  *group

	lazy      sync.Mutex // guards what readers fill in
	localhost *Host
	groupsVar *value.Map
}

// Host is one host. Compare hosts by pointer.
type Host struct {
	Name     string
	Implicit bool // the localhost that no source names

	origin *value.Map   // inventory_file and inventory_dir; nil when implicit
	vars   []*value.Map // one layer for each definition
	groups []*group     // those that name it directly
}

type group struct {
	name     string
	depth    int
	priority int
	vars     []*value.Map
	hosts    []*Host
	children []*group
	parents  []*group
}

func newInventory(o Options) *Inventory {
	inv := &Inventory{Options: o, hostNamed: map[string]*Host{}, departed: map[string]*Host{}, groupNamed: map[string]*group{}}
	inv.all = inv.addGroup(All)
	inv.ungrouped = inv.addGroup(Ungrouped)
	link(inv.all, inv.ungrouped)
	return inv
}

// Sources returns the sources, with paths made absolute: ansible_inventory_sources.
func (inv *Inventory) Sources() []string { return inv.sources }

// IsLocalhost reports whether name is one of those that the implicit localhost answers to.
func IsLocalhost(name string) bool {
	return name == "localhost" || name == "127.0.0.1" || name == "::1"
}

// Host returns the host of that name, or nil. Any name of localhost gives the
// inventory's own localhost, or else the implicit one.
func (inv *Inventory) Host(name string) *Host {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.host(name)
}

func (inv *Inventory) host(name string) *Host {
	if h := inv.hostNamed[name]; h != nil || !IsLocalhost(name) {
		return h
	}
	inv.lazy.Lock()
	defer inv.lazy.Unlock()
	if inv.localhost == nil {
		vars := value.NewMap(2).Set("ansible_python_interpreter", value.Str(inv.LocalPython())).Set("ansible_connection", value.Str("local"))
		inv.localhost = &Host{Name: name, Implicit: true, vars: []*value.Map{vars}}
	}
	return inv.localhost
}

// LocalPython is the interpreter that Ansible itself would run on, or one that stands in for it.
func (inv *Inventory) LocalPython() string {
	if inv.PythonPlugins != nil && inv.PythonPlugins.CorePython() != "" {
		return inv.PythonPlugins.CorePython()
	}
	const system = "/usr/bin/python3"
	if _, err := os.Stat(system); err != nil {
		if found, err := exec.LookPath("python3"); err == nil {
			return found
		}
	}
	return system
}

// Hosts returns every host but the implicit localhost, in order of first mention.
func (inv *Inventory) Hosts() []*Host {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return slices.Clone(inv.hosts)
}

// OwnVars returns the variables that the sources give to h itself.
func (inv *Inventory) OwnVars(h *Host) *value.Map {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return h.origin.Clone().Update(inv.Merge(h.vars))
}

// GroupNames returns the groups that h is in, directly or not, sorted and
// without "all": group_names.
func (inv *Inventory) GroupNames(h *Host) []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	return inv.groupNames(h)
}

func (inv *Inventory) groupNames(h *Host) []string {
	names := []string{}
	for _, g := range withAncestors(h.groups) {
		if g != inv.all {
			names = append(names, g.name)
		}
	}
	slices.Sort(names)
	return names
}

// Groups maps every group to the names of the hosts in and under it: the variable
// groups. The map is shared until the inventory changes.
func (inv *Inventory) Groups() *value.Map {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	inv.lazy.Lock()
	defer inv.lazy.Unlock()
	if inv.groupsVar == nil {
		inv.groupsVar = value.NewMap(len(inv.groups))
		for _, g := range inv.groups {
			inv.groupsVar.Set(g.name, HostNames(g.members()))
		}
	}
	return inv.groupsVar
}

// Children returns the names of a group's child groups.
func (inv *Inventory) Children(name string) []string {
	inv.mu.RLock()
	defer inv.mu.RUnlock()
	if g := inv.groupNamed[name]; g != nil {
		return namesOf(g.children)
	}
	return nil
}

func namesOf(groups []*group) []string {
	names := make([]string, len(groups))
	for i, g := range groups {
		names[i] = g.name
	}
	return names
}

// HostNames lists the names of hosts, in their order.
func HostNames(hosts []*Host) *value.List {
	items := make([]value.Value, len(hosts))
	for i, h := range hosts {
		items[i] = value.Str(h.Name)
	}
	return value.NewList(items...)
}

func (inv *Inventory) addGroup(name string) *group {
	g := inv.groupNamed[name]
	if g == nil {
		g = &group{name: name, priority: 1}
		inv.groups = append(inv.groups, g)
		inv.groupNamed[name] = g
	}
	return g
}

// addHost returns the host of that name. Only a host that is new takes origin and
// port, which may be nil.
func (inv *Inventory) addHost(name string, origin, port *value.Map) *Host {
	if h := inv.hostNamed[name]; h != nil {
		return h
	}
	h := cmp.Or(inv.departed[name], &Host{Name: name})
	h.origin = origin
	h.vars = nil
	h.groups = nil
	h.addVars(port)
	inv.hosts = append(inv.hosts, h)
	inv.hostNamed[name] = h
	if IsLocalhost(name) && inv.localhost == nil {
		inv.localhost = h
	}
	return h
}

func (h *Host) addVars(vars *value.Map) {
	if vars.Len() > 0 {
		h.vars = append(h.vars, vars)
	}
}

// addVars takes ansible_group_priority as the group's priority, not as a variable.
func (g *group) addVars(vars *value.Map) error {
	if v, ok := vars.Get(priorityVar); ok {
		if f, isFloat := v.(value.Float); isFloat {
			v = value.NewInt(int64(f))
		}
		n, ok := value.ParseInt(strings.TrimSpace(value.Text(v)), 10)
		priority, fits := n.Int64()
		if !ok || !fits {
			return value.Problemf(vars.KeyPos(priorityVar), "%s of the group '%s' must be a whole number.", priorityVar, g.name)
		}
		g.priority = int(priority)
		vars = vars.Clone()
		vars.Delete(priorityVar)
	}
	if vars.Len() > 0 {
		g.vars = append(g.vars, vars)
	}
	return nil
}

// add puts h in the group, and reports whether it was not there before.
func (g *group) add(h *Host) bool {
	if slices.Contains(h.groups, g) {
		return false
	}
	g.hosts = append(g.hosts, h)
	h.groups = append(h.groups, g)
	return true
}

func (g *group) addChild(child *group, pos *value.Pos) error {
	if g == child {
		return value.Problemf(pos, "The group '%s' cannot be its own child.", g.name)
	}
	if len(child.children) > 0 && slices.Contains(withAncestors(g.parents), child) {
		return value.Problemf(pos, "Making '%s' a child of '%s' forms a cycle: '%[2]s' is already inside '%[1]s'.", child.name, g.name).
			WithRemedy("Remove one of the two from the other's children.")
	}
	if !slices.Contains(child.parents, g) {
		link(g, child)
	}
	return nil
}

func link(parent, child *group) {
	parent.children = append(parent.children, child)
	child.parents = append(child.parents, parent)
	child.deepen(parent.depth + 1)
}

func (g *group) deepen(depth int) {
	if depth > g.depth {
		g.depth = depth
		for _, child := range g.children {
			child.deepen(depth + 1)
		}
	}
}

// reach returns start and all that next leads to, a level at a time, each once.
func reach(start []*group, next func(*group) []*group) []*group {
	const searchUpTo = 32 // beyond this a set is faster
	found := append(make([]*group, 0, len(start)+4), start...)
	var seen map[*group]bool
	for i := 0; i < len(found); i++ {
		for _, g := range next(found[i]) {
			if seen == nil && len(found) > searchUpTo {
				seen = map[*group]bool{}
				for _, old := range found {
					seen[old] = true
				}
			}
			if seen[g] || seen == nil && slices.Contains(found, g) {
				continue
			}
			found = append(found, g)
			if seen != nil {
				seen[g] = true
			}
		}
	}
	return found
}

func withAncestors(groups []*group) []*group {
	return reach(groups, func(g *group) []*group { return g.parents })
}

// byPrecedence returns a host's groups in the order in which their variables apply.
func (h *Host) byPrecedence() []*group {
	groups := withAncestors(h.groups)
	slices.SortFunc(groups, func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.depth, b.depth), cmp.Compare(a.priority, b.priority), strings.Compare(a.name, b.name))
	})
	return groups
}

// members returns the group's own hosts, then those of its children, then of theirs.
// The caller must not change the slice.
func (g *group) members() []*Host {
	if len(g.children) == 0 {
		return g.hosts
	}
	var set hostSet
	for _, under := range reach([]*group{g}, func(g *group) []*group { return g.children }) {
		set.add(under.hosts...)
	}
	return set.order
}

// hostSet keeps the order in which hosts were first added.
type hostSet struct {
	order []*Host
	has   map[*Host]bool
}

func (s *hostSet) add(hosts ...*Host) {
	if s.has == nil {
		s.has = make(map[*Host]bool, len(hosts))
	}
	for _, h := range hosts {
		if !s.has[h] {
			s.order = append(s.order, h)
			s.has[h] = true
		}
	}
}

// reconcile puts every top-level group under all, and leaves in ungrouped exactly
// the hosts that have no other group.
func (inv *Inventory) reconcile() error {
	for _, g := range inv.groups {
		if g != inv.all && len(g.parents) == 0 {
			if err := inv.all.addChild(g, nil); err != nil {
				return err
			}
		}
		if inv.hostNamed[g.name] != nil {
			inv.warnf(nil, "Found both group and host with same name: %s", g.name)
		}
	}
	inv.sortOutUngrouped(inv.hosts)
	return nil
}

func (inv *Inventory) sortOutUngrouped(hosts []*Host) {
	left := false
	for _, h := range hosts {
		grouped := slices.ContainsFunc(h.groups, func(g *group) bool { return g != inv.all && g != inv.ungrouped })
		if !grouped {
			inv.ungrouped.add(h)
		} else if i := slices.Index(h.groups, inv.ungrouped); i >= 0 {
			h.groups = slices.Delete(h.groups, i, i+1)
			left = true
		}
	}
	if left && len(hosts) == 1 { // as for each host of a group_by
		if i := slices.Index(inv.ungrouped.hosts, hosts[0]); i >= 0 {
			inv.ungrouped.hosts = slices.Delete(inv.ungrouped.hosts, i, i+1)
		}
	} else if left {
		inv.ungrouped.hosts = slices.DeleteFunc(inv.ungrouped.hosts, func(h *Host) bool { return !slices.Contains(h.groups, inv.ungrouped) })
	}
}

func (inv *Inventory) warnf(pos *value.Pos, format string, args ...any) {
	inv.Warn(value.Problemf(pos, format, args...))
}

// groupName applies force_valid_group_names.
func (inv *Inventory) groupName(name string) string {
	safe := SafeGroupName(name)
	if safe == name {
		return name
	}
	switch inv.Config.String(config.TransformInvalidGroupChars) {
	case "always":
		inv.warnf(nil, "Invalid characters were found in group names and automatically replaced, use -vvvv to see details")
		inv.Verbose(4, "Replacing the invalid characters of the group name %s", name)
		return safe
	case "silently":
		return safe
	case "never":
		inv.warnf(nil, "Invalid characters were found in group names but not replaced, use -vvvv to see details")
		inv.Verbose(4, "Not replacing the invalid characters of the group name %s", name)
	}
	return name
}
