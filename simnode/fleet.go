// Package simnode serves simulated Debian hosts over SSH on loopback. A node is a
// file system, users, sudo, packages and services in memory. It never runs a real
// process or opens a real file.
package simnode

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
	"shevek/simnode/internal/machine"
)

// Fleet describes some nodes.
type Fleet struct {
	Nodes []Node
}

// Node describes one host.
type Node struct {
	Name     string
	Users    []User            // who can log in; root can only if it is listed
	Packages []string          // installed from the start
	Files    map[string]string // content by absolute path; owned by root, mode 0644
}

// User is an account. Every one takes the key of the Server.
type User struct {
	Name     string
	Password string // for login and for sudo; "" allows only the key
	Sudo     Sudo
}

// Sudo is what sudoers allows a user.
type Sudo string

// The sudo policies.
const (
	SudoNever        Sudo = ""
	SudoNoPassword   Sudo = "nopasswd"
	SudoWithPassword Sudo = "password"
)

// fleetVersion is the version of the fleet file's format.
const fleetVersion = 1

// LoadFleet reads a fleet file, which docs/simulator.md describes. An error gives
// the file, line and column.
func LoadFleet(file string) (Fleet, error) {
	data, err := value.Reader{}.File(file)
	if err != nil {
		return Fleet{}, err
	}
	var fleet Fleet
	r := &fleetReader{at: &value.Pos{Source: &value.Source{Name: file}}}
	top := r.mapping(data, "version", "nodes")
	if version, _ := top.Get("version"); !value.Equal(version, value.NewInt(fleetVersion)) {
		r.fail(top.KeyPos("version"), "This Shevek reads fleet files that start with 'version: %d'.", fleetVersion)
	}
	for _, entry := range r.list(top, "nodes") {
		fleet.Nodes = append(fleet.Nodes, r.nodes(r.mapping(entry, "hosts", "users", "packages", "files"))...)
	}
	if len(fleet.Nodes) == 0 {
		r.fail(nil, "The fleet has no nodes.")
	}
	return fleet, errors.Join(r.errs...)
}

// fleetReader gathers every error in a file.
type fleetReader struct {
	at   *value.Pos // the nearest place known, for a value that has none
	seen map[string]bool
	errs []error
}

func (r *fleetReader) fail(pos *value.Pos, format string, args ...any) value.Noted {
	problem := value.Problemf(cmp.Or(pos, r.at), format, args...)
	r.errs = append(r.errs, problem)
	return value.Noted{Problem: problem}
}

// mapping returns v, which may have only the given keys, or any if none is given.
func (r *fleetReader) mapping(v value.Value, keys ...string) *value.Map {
	m, ok := v.(*value.Map)
	if !ok && !value.IsNull(v) {
		r.fail(value.PosOf(v), "A mapping is needed here, not a %s.", v.Type())
	} else if ok {
		r.at = m.Pos
	}
	for _, key := range m.Names() {
		if len(keys) > 0 && !slices.Contains(keys, key) {
			r.fail(m.KeyPos(key), "'%s' is not a key of a fleet file here.", key).
				WithRemedy(cmp.Or(value.DidYouMean(key, keys), "The keys are "+strings.Join(keys, ", ")+"."))
		}
	}
	return m
}

// list returns the items under key. One value stands for a list of it.
func (r *fleetReader) list(m *value.Map, key string) []value.Value {
	v, _ := m.Get(key)
	if list, ok := v.(*value.List); ok {
		return list.Items
	} else if value.IsNull(v) {
		return nil
	}
	return []value.Value{v}
}

func (r *fleetReader) text(v value.Value) string {
	text, ok := v.(value.String)
	if !ok && !value.IsNull(v) {
		r.fail(value.PosOf(v), "Text is needed here, not a %s.", v.Type()).WithRemedy("Put quotes around it.")
	}
	return text.Text
}

func (r *fleetReader) nodes(m *value.Map) []Node {
	hosts, node := r.list(m, "hosts"), Node{Files: map[string]string{}}
	if len(hosts) == 0 {
		r.fail(nil, "Each entry of nodes needs hosts.")
	}
	for _, name := range r.list(m, "packages") {
		if node.Packages = append(node.Packages, r.text(name)); !slices.Contains(machine.Packages(), value.Text(name)) {
			r.fail(value.PosOf(name), "The simulator has no package %s.", value.Repr(name)).WithRemedy("It has " + strings.Join(machine.Packages(), ", ") + ".")
		}
	}
	files, _ := m.Get("files")
	for _, file := range r.mapping(files).Entries() {
		if node.Files[r.text(file.Key)] = r.text(file.Value); !path.IsAbs(value.Text(file.Key)) {
			r.fail(value.PosOf(file.Key), "The path of a file must start with '/'.")
		}
	}
	users, _ := m.Get("users")
	for name, settings := range r.mapping(users).All() {
		node.Users = append(node.Users, r.user(name, r.mapping(settings, "password", "sudo")))
	}
	var nodes []Node
	for _, pattern := range hosts {
		for _, node.Name = range r.hostNames(pattern) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (r *fleetReader) hostNames(pattern value.Value) []string {
	const maxRange = 100_000
	names, err := inventory.ExpandRanges(r.text(pattern), maxRange, value.PosOf(pattern))
	if err != nil {
		r.errs = append(r.errs, err)
	}
	if r.seen == nil {
		r.seen = map[string]bool{}
	}
	for _, name := range names {
		if r.seen[name] {
			r.fail(value.PosOf(pattern), "The host %s is described twice.", name)
			break
		}
		r.seen[name] = true
	}
	return names
}

func (r *fleetReader) user(name string, m *value.Map) User {
	password, _ := m.Get("password")
	sudo, _ := m.Get("sudo")
	user := User{Name: name, Password: r.text(password), Sudo: Sudo(r.text(sudo))}
	switch {
	case user.Sudo == SudoWithPassword && user.Password == "":
		r.fail(m.KeyPos("sudo"), "The user %s needs a password to give to sudo.", name)
	case user.Sudo != SudoNever && user.Sudo != SudoNoPassword && user.Sudo != SudoWithPassword:
		r.fail(value.PosOf(sudo), "sudo must be '%s' or '%s', or be left out.", SudoNoPassword, SudoWithPassword)
	}
	return user
}
