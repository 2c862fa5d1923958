package template

import (
	"sync"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Hosts gives the variables of every host. It must be safe for concurrent use.
type Hosts interface {
	Names() []string
	// Vars returns nil if there is no such host, and fails if its variables cannot be read.
	Vars(host string) (Vars, error)
}

// HostVars returns the value of `hostvars`. Each host's variables are templated
// among themselves, when they are read. The value remembers what h answers, so
// make a new one when a host's variables have been replaced.
func HostVars(h Hosts) value.Value {
	return &hostVars{hosts: h, names: sync.OnceValue(func() []value.Value { return value.Strs(h.Names()).Items })}
}

type hostVars struct {
	hosts Hosts
	names func() []value.Value
	vars  sync.Map // host name to Vars
}

func (*hostVars) Type() string { return "HostVars" }

func (h *hostVars) of(key value.Value) (Vars, error) {
	name, ok := key.(value.String)
	if !ok {
		return nil, nil
	}
	if vars, ok := h.vars.Load(name.Text); ok {
		return vars.(Vars), nil
	}
	vars, err := h.hosts.Vars(name.Text)
	if vars != nil {
		h.vars.Store(name.Text, vars)
	}
	return vars, err
}

// allHosts is hostvars as one evaluation sees it.
type allHosts struct {
	*hostVars
	run *evaluation
}

func (h *allHosts) Keys() []value.Value { return h.names() }

func (h *allHosts) Has(key value.Value) bool {
	vars, err := h.of(key)
	return vars != nil || err != nil
}

func (h *allHosts) Item(key value.Value) (value.Value, bool) {
	vars, err := h.of(key)
	if err != nil {
		return py.FailureOf(err), true
	} else if vars == nil {
		return nil, false
	}
	return &variables{Scope{run: h.run, vars: vars, otherHost: true}}, true
}

func (h *allHosts) Open() *value.Map { return openMap(h) }

// Missing gives Ansible's words for a host that is not in the inventory.
func (h *allHosts) Missing(key value.Value) *py.Marker {
	m := py.Undefined("hostvars[%s]", key)
	m.Owner = h
	m.Name = value.Text(key)
	return m
}

// variables is a scope seen as a mapping: one host of hostvars, or `vars`.
type variables struct{ scope Scope }

func (v *variables) Type() string {
	if !v.scope.otherHost {
		return "dict"
	}
	return "HostVarsVars"
}

func (v *variables) Keys() []value.Value { return value.Strs(v.scope.vars.Names()).Items }

func (v *variables) Has(key value.Value) bool {
	name, ok := key.(value.String)
	if ok {
		_, ok = v.scope.vars.Lookup(name.Text)
	}
	return ok
}

func (v *variables) Item(key value.Value) (value.Value, bool) {
	name, ok := key.(value.String)
	if !ok {
		return nil, false
	}
	found := v.scope.variable(name.Text)
	return found, found != nil
}

func (v *variables) Open() *value.Map { return openMap(v) }

func openMap(lazy py.LazyMap) *value.Map {
	keys := lazy.Keys()
	m := value.NewMap(len(keys))
	for _, key := range keys {
		if v, ok := lazy.Item(key); ok {
			m.Put(key, v)
		}
	}
	return m
}
