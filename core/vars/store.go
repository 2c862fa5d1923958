package vars

import (
	"slices"
	"sync"

	"shevek/core/inventory"
	"shevek/core/template"
	"shevek/core/value"
)

// Store holds what a run knows of its hosts. It is safe for concurrent use once its
// fields are set.
type Store struct {
	Inventory   *inventory.Inventory
	Extra       *value.Map // from the command line
	Run         *value.Map // magic variables that hold for the whole run
	Cache       *Cache     // nil if facts last only for the run
	InjectFacts bool       // facts are also variables of their own
	MergeMaps   bool       // hash_behaviour = merge
	// Filter, if set, says what is seen of each layer of the inventory's variables.
	Filter func(*value.Map) *value.Map

	factKeys sync.Map // by the name that a module gave

	mu       sync.Mutex
	dir      string
	common   *value.Map // Run, with playbook_dir; nil until needed
	edition  int        // counts the changes of dir and of the inventory
	hosts    map[*inventory.Host]*host
	hostvars value.Value // nil after a change
}

// host is what is known of one host. Its maps are replaced, never changed, so that
// a view can keep them.
type host struct {
	written  Layers     // by the inventory; nil until needed
	edition  int        // of the store, when written was made
	reported *value.Map // the facts as modules gave them, for the cache
	gathered bool
	cacheErr error      // why they could not be read from the cache
	included *value.Map // by include_vars
	facts    *value.Map // holds ansible_facts, and each fact if they are injected
	set      *Pile      // by set_fact and register
}

// SetPlaybookDir says beside which playbook group_vars and host_vars are found.
func (s *Store) SetPlaybookDir(dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if dir != s.dir {
		s.dir = dir
		s.hostvars = nil
		s.common = nil
		s.edition++
	}
}

// InventoryChanged says that hosts, groups or their variables are not what they were.
func (s *Store) InventoryChanged() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hostvars = nil
	s.edition++
}

// host returns the record of h. s.mu must be held.
func (s *Store) host(h *inventory.Host) *host {
	record := s.hosts[h]
	if record == nil {
		if s.hosts == nil {
			s.hosts = map[*inventory.Host]*host{}
		}
		record = &host{facts: noFacts()}
		s.hosts[h] = record
		if s.Cache != nil {
			record.reported, record.cacheErr = s.Cache.read(h.Name)
			record.facts = s.withFacts(record.facts, record.reported)
			record.gathered = record.reported.Has(GatheredFact)
		}
	}
	return record
}

// View returns the variables of h within f. With a nil host it gives those that are
// known before any host is. It fails when a file of group_vars or host_vars is bad.
func (s *Store) View(h *inventory.Host, f *Frame) (View, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := &host{}
	if h != nil {
		record = s.host(h)
	}
	if record.cacheErr != nil {
		return View{}, record.cacheErr
	}
	if s.common == nil {
		s.common = s.Run.Clone().Set("playbook_dir", value.Str(s.dir))
	}
	if h != nil && (record.written == nil || record.edition != s.edition) {
		written, err := s.Inventory.Layers(h, s.dir)
		if err != nil {
			return View{}, err
		}
		for i := 0; s.Filter != nil && i < len(written); i++ {
			written[i] = s.Filter(written[i])
		}
		record.edition = s.edition
		record.written = append(slices.Clip(written), value.NewMap(3).Set("inventory_hostname", value.Str(h.Name)).
			Set("inventory_hostname_short", value.Str(h.ShortName())).Set("group_names", value.Strs(s.Inventory.GroupNames(h))))
	}
	layers := make([]layer, 0, 8+len(f.Defaults)+len(record.written)+len(f.Play)+len(f.Task)+len(f.Params))
	for _, part := range []Layers{f.Defaults, record.written, {record.facts}, f.Play, f.Task, {record.included}} {
		layers = appendUsed(layers, part)
	}
	layers = append(layers, record.set)
	for _, part := range []Layers{f.Params, {s.Extra, s.common}, f.Magic} {
		layers = appendUsed(layers, part)
	}
	for _, lists := range f.Lists {
		layers = append(layers, lists)
	}
	return View{store: s, fallback: f.Fallback, groups: f.Groups, layers: layers}, nil
}

// Written returns the inventory's layers of a host's variables, as its last View had them.
func (s *Store) Written(h *inventory.Host) []*value.Map {
	s.mu.Lock()
	defer s.mu.Unlock()
	if record := s.hosts[h]; record != nil && len(record.written) > 0 {
		return record.written[:len(record.written)-1] // the last has its name and groups
	}
	return nil
}

// Set gives a host variables, as set_fact and register do. They must not be changed afterwards.
func (s *Store) Set(h *inventory.Host, variables *value.Map) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.host(h)
	record.set = record.set.With(variables)
	s.hostvars = nil
}

// Include gives a host variables, as include_vars does.
func (s *Store) Include(h *inventory.Host, variables *value.Map) {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.host(h)
	record.included = s.combine(record.included, variables)
	s.hostvars = nil
}

// combine returns the variables of old and more, as hash_behaviour says.
func (s *Store) combine(old, more *value.Map) *value.Map {
	if s.MergeMaps {
		return inventory.Merge([]*value.Map{old, more}, true)
	}
	return old.Clone().Update(more)
}

func (s *Store) hostVars() value.Value {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hostvars == nil {
		s.hostvars = template.HostVars(allHosts{s})
	}
	return s.hostvars
}

// allHosts is what hostvars shows: each host outside any play.
type allHosts struct{ store *Store }

func (a allHosts) Names() []string {
	hosts := a.store.Inventory.Hosts()
	names := make([]string, len(hosts))
	for i, h := range hosts {
		names[i] = h.Name
	}
	return names
}

func (a allHosts) Vars(name string) (template.Vars, error) {
	h := a.store.Inventory.Host(name)
	if h == nil {
		return nil, nil
	}
	view, err := a.store.View(h, &Frame{})
	if err != nil {
		return nil, err
	}
	view.inHostVars = true
	return view, nil
}
