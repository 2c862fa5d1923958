// Package mock gives a run the answers that a fleet file has for URLs, facts and modules.
// docs/mocks.md describes them.
package mock

import (
	"cmp"
	"sync"
	"sync/atomic"

	"shevek/core/form"
	"shevek/core/value"
)

// Set is the mocks of one entry of a fleet file, or of the whole file.
type Set struct {
	Pos     *value.Pos
	written *value.Map
	urls    []*urlMock
	facts   *value.Map
	modules []*moduleMock
}

// entry is what each kind of mock has.
type entry struct {
	name string
	pos  *value.Pos
	used atomic.Bool
}

// Read returns the set that is written as v, or nil for null. Errors go to r, and files are
// looked for beside the one that it reads.
func Read(r *form.Reader, v value.Value) *Set {
	m := r.Fields(v, "urls", "facts", "modules")
	if m.Len() == 0 {
		return nil
	}
	if _, err := (value.JSON{}).Format(m); err != nil {
		r.Fail(m.Pos, "No host could give these answers: %v", err)
	}
	return &Set{
		Pos: m.Pos, written: m,
		urls: readURLs(r, r.MappingAt(m, "urls")), facts: readFacts(r.MappingAt(m, "facts")), modules: readModules(r, r.MappingAt(m, "modules")),
	}
}

// asFromHost returns a copy of m that no template is evaluated in, as if a host had sent it.
func asFromHost(m *value.Map) *value.Map {
	text, _ := value.JSON{}.Format(m.Clone()) // Read has tried that
	parsed, _ := value.ParseJSON(text)
	sent, _ := parsed.(*value.Map)
	return sent.Clone()
}

// Written returns the set as its file had it. s may be nil.
func (s *Set) Written() value.Value {
	if s == nil {
		return value.Null{}
	}
	return s.written
}

// Hosts is the mocks of a fleet, and what they have been asked. A nil one has none. It is safe
// for concurrent use.
type Hosts struct {
	common *Set
	own    map[string]*Set
	all    []*Set

	called sync.Map // of each moduleCall that has been answered
}

// Add returns h with a set for a host, or with "" for every host. h and set may be nil.
func (h *Hosts) Add(host string, set *Set) *Hosts {
	if set == nil {
		return h
	}
	h = cmp.Or(h, &Hosts{own: map[string]*Set{}})
	if host == "" {
		h.common = set
	} else {
		h.own[host] = set
	}
	if len(h.all) == 0 || h.all[len(h.all)-1] != set { // the hosts of an entry come together
		h.all = append(h.all, set)
	}
	return h
}

// of returns the sets of a host, its own first.
func (h *Hosts) of(host string) (sets []*Set) {
	if h == nil {
		return nil
	}
	for _, set := range []*Set{h.own[host], h.common} {
		if set != nil {
			sets = append(sets, set)
		}
	}
	return sets
}

// Unused returns a warning for each URL and module that nothing has asked for.
func (h *Hosts) Unused() (warnings []*value.Problem) {
	if h == nil {
		return nil
	}
	note := func(e *entry) {
		if !e.used.Load() {
			warnings = append(warnings, value.Problemf(e.pos, "No task used the mock of %s.", e.name))
		}
	}
	for _, set := range h.all {
		for _, m := range set.urls {
			note(&m.entry)
		}
		for _, m := range set.modules {
			note(&m.entry)
		}
	}
	return warnings
}
