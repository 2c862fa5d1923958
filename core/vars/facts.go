package vars

import (
	"strings"

	"shevek/core/config"
	"shevek/core/inventory"
	"shevek/core/value"
)

const factsName = "ansible_facts"

func noFacts() *value.Map { return value.NewMap(1).Set(factsName, &value.Map{}) }

// AddFacts stores the facts that a module returned for a host. It fails if they
// cannot also be cached.
func (s *Store) AddFacts(h *inventory.Host, facts *value.Map) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.host(h)
	record.facts = s.withFacts(record.facts, facts)
	s.hostvars = nil
	record.gathered = record.gathered || facts.Has(GatheredFact)
	if s.Cache == nil {
		return nil
	}
	record.reported = record.reported.Clone().Update(facts)
	if err := s.Cache.write(h.Name, record.reported); err != nil {
		return value.Because(err, nil, "Cannot write the fact cache.")
	}
	return nil
}

// WithFacts returns a view that has these facts too, for the rest of a task.
func (v View) WithFacts(facts *value.Map) View {
	known, _ := v.Lookup(factsName)
	return v.With(v.store.withFacts(value.NewMap(1).Set(factsName, known), facts))
}

func (s *Store) withFacts(layer, facts *value.Map) *value.Map {
	old, _ := layer.Get(factsName)
	known, _ := old.(*value.Map)
	layer = withRoom(layer, facts)
	known = withRoom(known, facts)
	for name, fact := range facts.All() {
		if name == GatheredFact {
			continue
		}
		keys := s.keysOf(name)
		known.Put(keys.known, fact)
		if keys.injected != nil {
			layer.Put(keys.injected, fact)
		}
	}
	return layer.Set(factsName, known)
}

// factKeys are the names of a fact within ansible_facts, and as a variable if it is one.
type factKeys struct{ known, injected value.Value }

// keysOf gives all hosts the same keys, or these would be a tenth of their memory.
func (s *Store) keysOf(name string) factKeys {
	if keys, ok := s.factKeys.Load(name); ok {
		return keys.(factKeys)
	}
	name = strings.Clone(name) // it may be part of a long message
	keys := factKeys{known: value.Str(strings.TrimPrefix(name, "ansible_"))}
	if name == "ansible_local" {
		keys.known = value.Str(name)
	}
	if (s.InjectFacts || name == "ansible_local") && !steersController(name) {
		keys.injected = value.Str(name)
	}
	s.factKeys.Store(name, keys)
	return keys
}

// withRoom returns a copy of old that takes more without growing.
func withRoom(old, more *value.Map) *value.Map {
	if old.Len() > more.Len() {
		return old.Clone()
	}
	return value.NewMap(old.Len() + more.Len()).Update(old)
}

// steersController is true for the variables that a node may not set through its facts: those of
// the settings table, and those that say where and how to connect in Ansible's other plugins.
func steersController(name string) bool {
	rest, ok := strings.CutPrefix(name, "ansible_")
	switch {
	case config.IsVariable(name):
		return true
	case !ok:
		return strings.HasPrefix(name, "shevek_") || strings.HasPrefix(name, "inventory_") || name == "group_names"
	case strings.HasPrefix(rest, "ssh_host_key_"):
		return false
	}
	switch rest {
	case "connection", "timeout", "shell_type":
		return true
	case "rsync_path", "playbook_python": // programs that run on the controller
		return true
	}
	for _, prefix := range []string{"ssh_", "become", "sudo_", "su_", "doas_", "private_key", "scp_", "sftp_"} {
		if strings.HasPrefix(rest, prefix) {
			return true
		}
	}
	return strings.HasSuffix(rest, "_interpreter") || strings.HasSuffix(rest, "_extra_args") || strings.HasSuffix(rest, "_executable")
}

// GatheredFact is among the facts that gather_facts gives, and not among those of setup.
const GatheredFact = "_ansible_facts_gathered"

// Gathered reports whether facts have been gathered from a host.
func (s *Store) Gathered(h *inventory.Host) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.host(h).gathered
}

// ClearFacts forgets a host's facts. What set_fact gave it stays.
func (s *Store) ClearFacts(h *inventory.Host) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	record := s.host(h)
	record.facts = noFacts()
	record.reported = nil
	record.gathered = false
	record.cacheErr = nil
	s.hostvars = nil
	if s.Cache == nil {
		return nil
	}
	return s.Cache.remove(h.Name)
}
