package inventory

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"shevek/core/value"
)

// View is an inventory as ansible-inventory shows it.
type View struct {
	*Inventory
	PlaybookDir string // "" for none
	Limit       Pattern
	// Export leaves each variable on its group or host, instead of giving each host all of its own.
	Export bool
	// Facts may give a host's cached facts, which are shown among its variables except under Export.
	Facts func(host string) (*value.Map, error)
	// Resolved may have the variables to show for a host, in place of all that are written for it.
	Resolved map[*Host]*value.Map
}

// isRunVar reports whether a run sets the variable, in which case it is not shown.
func isRunVar(name string) bool {
	switch name {
	case "_ansible_facts_gathered", "ansible_async_path", "ansible_collection_name", "ansible_config_file", "ansible_dependent_role_names",
		"ansible_diff_mode", "ansible_facts", "ansible_forks", "ansible_inventory_sources", "ansible_limit",
		"ansible_play_batch", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_role_names",
		"ansible_playbook_python", "ansible_role_name", "ansible_role_names", "ansible_run_tags", "ansible_skip_tags",
		"ansible_verbosity", "ansible_version", "group_names", "groups", "hostvars", "inventory_dir", "inventory_file",
		"inventory_hostname", "inventory_hostname_short", "play_hosts", "playbook_dir",
		"role_name", "role_names", "role_path", "role_uuid":
		return true
	}
	return false
}

func (v View) playbookDirs() []string {
	switch {
	case v.PlaybookDir != "":
		return []string{v.PlaybookDir}
	case v.Export:
		return nil
	}
	return []string{v.Config.Dir()}
}

// fillHost adds the layers that are shown for a host.
func (v View) fillHost(s *stack, h *Host) {
	if resolved, ok := v.Resolved[h]; ok {
		s.push(owner{"host", h.Name}, resolved)
		return
	}
	dirs := v.playbookDirs()
	if !v.Export {
		s.groupsOf(h, dirs)
	}
	s.host(h, v.varsDirs, dirs)
	if !v.Export && v.Facts != nil && s.err == nil {
		var facts *value.Map
		if facts, s.err = v.Facts(h.Name); facts.Len() > 0 {
			s.push(owner{"facts of", h.Name}, markUntrusted(facts).(*value.Map))
		}
	}
	if !v.Export && v.ExtraVars.Len() > 0 {
		s.push(owner{kind: "extra variables"}, v.ExtraVars)
	}
}

func (v View) fillGroup(s *stack, g *group) {
	s.inline([]*group{g})
	s.groupFiles(v.varsDirs, []*group{g})
	if v.PlaybookDir != "" {
		s.groupFiles([]string{v.PlaybookDir}, []*group{g})
	}
	if g.priority != 1 {
		s.push(owner{}, value.NewMap(1).Set(priorityVar, value.NewInt(g.priority)))
	}
}

// flatten merges layers and drops the variables of a run.
func (v View) flatten(layers []*value.Map) *value.Map {
	merged := v.Merge(layers)
	for _, name := range slices.DeleteFunc(merged.Names(), func(name string) bool { return !isRunVar(name) }) {
		merged.Delete(name)
	}
	return merged
}

// shownStack gathers layers for output. With shared, which is for YAML, values
// are as distinct as they are in Ansible, where only the same object gets an anchor.
func (v View) shownStack(shared map[*value.Map]*value.Map) stack {
	s := v.newStack()
	s.hideOrigin = true
	s.copies = shared
	return s
}

func (v View) hostVars(h *Host, shared map[*value.Map]*value.Map) (*value.Map, error) {
	s := v.shownStack(shared)
	v.fillHost(&s, h)
	return v.flatten(s.layers), s.err
}

func (v View) groupVars(g *group, shared map[*value.Map]*value.Map) (*value.Map, error) {
	s := v.shownStack(shared)
	v.fillGroup(&s, g)
	return v.flatten(s.layers), s.err
}

// HostVars returns what --host shows, in which !unsafe text is only untrusted.
func (v View) HostVars(h *Host) (*value.Map, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	vars, err := v.hostVars(h, map[*value.Map]*value.Map{})
	for _, e := range vars.Entries() {
		if hasUnsafe(e.Value) {
			vars.Put(e.Key, MapStrings(e.Value, func(s value.String) value.Value {
				s.Marks &^= value.Unsafe
				return s
			}))
		}
	}
	return vars, err
}

// HostLayers returns the layers of what is shown of a host, lowest precedence first. They must not be changed.
func (v View) HostLayers(h *Host) ([]*value.Map, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	s := v.shownStack(nil)
	v.fillHost(&s, h)
	return s.layers, s.err
}

// GroupLayers is HostLayers for what Export shows of a group.
func (v View) GroupLayers(name string) ([]*value.Map, error) {
	v.mu.RLock()
	defer v.mu.RUnlock()
	s := v.shownStack(nil)
	v.fillGroup(&s, v.groupNamed[name])
	return s.layers, s.err
}

// Names returns the names of the variables that are shown of a host, sorted.
func (v View) Names(h *Host) (names []string, err error) {
	layers, err := v.HostLayers(h)
	for _, layer := range layers {
		names = append(names, layer.Names()...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), isRunVar), err
}

func hasUnsafe(v value.Value) bool {
	switch v := v.(type) {
	case value.String:
		return v.Is(value.Unsafe)
	case *value.List:
		return slices.ContainsFunc(v.Items, hasUnsafe)
	case *value.Map:
		return slices.ContainsFunc(v.Entries(), func(e value.Entry) bool { return hasUnsafe(e.Value) })
	}
	return false
}

// listing is a View with its hosts chosen and their files read.
type listing struct {
	View
	hostSet
}

// list returns the listing with the inventory locked for reading, unless it fails.
func (v View) list() (*listing, error) {
	hosts, err := v.Select(Pattern{All}, v.Limit)
	if err != nil {
		return nil, err
	}
	l := &listing{View: v}
	l.add(hosts...)
	v.mu.RLock()
	if err = l.readFiles(); err != nil {
		v.mu.RUnlock()
	}
	return l, err
}

// readFiles reads every variables file that will be shown, on all processors, so
// that a fault is found before there is any output.
func (l *listing) readFiles() error {
	const batch = 256
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	failures := make([]error, (len(l.order)+batch-1)/batch) // by batch, so that the first fault is always the same one
	for i := range failures {
		readers.Go(func() error {
			s := l.newStack()
			for _, h := range l.order[i*batch : min((i+1)*batch, len(l.order))] {
				s.layers = s.layers[:0]
				l.fillHost(&s, h)
			}
			failures[i] = s.err
			return nil
		})
	}
	_ = readers.Wait() // each returns nil
	if i := slices.IndexFunc(failures, func(err error) bool { return err != nil }); i >= 0 {
		return failures[i]
	}
	return nil
}

// hostsOf returns the listed hosts that are shown directly under g.
func (l *listing) hostsOf(g *group) []*Host {
	if g == l.all {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(g.hosts), func(h *Host) bool { return !l.has[h] })
}

// setExported adds a group's variables to body under --export.
func (l *listing) setExported(body *value.Map, g *group, shared map[*value.Map]*value.Map) error {
	if !l.Export {
		return nil
	}
	vars, err := l.groupVars(g, shared)
	setIfAny(body, "vars", vars)
	return err
}

func setIfAny(m *value.Map, name string, v value.Value) {
	if value.Truth(v) {
		m.Set(name, v)
	}
}
