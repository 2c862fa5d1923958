package simnode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/value"
)

// Marshal returns a fleet file that LoadFleet reads as f. Nodes that differ only in
// their names share an entry, so their order may change.
func (f Fleet) Marshal() ([]byte, error) {
	format := value.YAML{Width: 160, Literal: func(text string) (string, bool) { return text, strings.Contains(text, "\n") }}
	entries := value.NewList()
	hosts := map[string]*value.List{}
	for _, node := range f.Nodes {
		settings := node.settings()
		text, err := value.JSON{}.Format(settings)
		if err != nil {
			return nil, err
		}
		if hosts[text] == nil {
			hosts[text] = value.NewList()
			entries.Items = append(entries.Items, value.NewMap(1).Set("hosts", hosts[text]).Update(settings))
		}
		hosts[text].Items = append(hosts[text].Items, value.Str(node.Name))
	}
	top := newFields().set("version", value.NewInt(fleetVersion)).set("seed", value.NewInt(f.Seed)).set("nodes", entries).
		set("faults", listOf(f.Faults, func(rule FaultRule) value.Value { return value.Str(rule.String()) })).set("mocks", f.Mocks.Written())
	text, err := format.Format(top.Map)
	return []byte(text), err
}

// fields is a mapping that leaves out what is empty, since that is each key's default.
type fields struct{ *value.Map }

func newFields() fields { return fields{value.NewMap(4)} }

func (f fields) set(key string, v value.Value) fields {
	if value.Truth(v) {
		f.Set(key, v)
	}
	return f
}

func (f fields) text(key, text string) fields { return f.set(key, value.Str(text)) }

func (f fields) flag(key string, set bool) fields { return f.set(key, value.Bool(set)) }

func (f fields) amount(key string, n *int64) fields {
	if n != nil {
		f.Set(key, value.NewInt(*n))
	}
	return f
}

func listOf[T any](items []T, convert func(T) value.Value) *value.List {
	converted := value.NewList()
	for _, item := range items {
		converted.Items = append(converted.Items, convert(item))
	}
	return converted
}

func mapOf[T any](items []T, convert func(T) (string, fields)) *value.Map {
	m := value.NewMap(len(items))
	for _, item := range items {
		name, settings := convert(item)
		m.Set(name, settings.Map)
	}
	return m
}

func sortedMap[T any, V value.Value](items map[string]T, convert func(T) V) *value.Map {
	m := value.NewMap(len(items))
	for _, name := range slices.Sorted(maps.Keys(items)) {
		m.Set(name, convert(items[name]))
	}
	return m
}

// settings returns all of a node's entry but its hosts.
func (n Node) settings() *value.Map {
	return fields{n.Container.settings()}.set("groups", value.Strs(n.Groups)).text("distribution", n.Distribution).text("python", n.Python).flag("systemd", n.Systemd).
		set("users", mapOf(n.Users, func(u User) (string, fields) {
			return u.Name, newFields().text("sudo", string(u.Sudo)).text("password", u.Password).text("home", u.Home).text("shell", u.Shell)
		})).
		flag("any_user", n.AnyUser).set("unix_groups", sortedMap(n.UnixGroups, value.Strs)).text("sudoers", n.Sudoers).
		set("mounts", mapOf(n.Mounts, func(m Mount) (string, fields) {
			return m.Path, newFields().flag("noexec", m.NoExec).flag("read_only", m.ReadOnly).amount("free", m.Free).amount("free_inodes", m.FreeInodes)
		})).
		set("files", sortedMap(n.Files, value.Str).Update(sortedMap(n.Paths, Path.settings))).
		set("repository", mapOf(n.Repository, func(p Package) (string, fields) {
			return p.Name, newFields().text("version", p.Version).set("files", sortedMap(p.Files, value.Str)).flag("service", p.Service)
		})).
		set("packages", value.Strs(n.Packages)).
		set("services", mapOf(n.Services, func(s Service) (string, fields) {
			return s.Name, newFields().flag("running", s.Running).flag("enabled", s.Enabled)
		})).
		set("replies", listOf(n.Replies, func(r Reply) value.Value {
			return newFields().text("command", r.Command).text("stdout", r.Stdout).text("stderr", r.Stderr).set("rc", value.NewInt(r.Status)).Map
		})).
		set("faults", listOf(n.Faults, func(f Fault) value.Value { return value.Str(string(f)) })).set("mocks", n.Mocks.Written()).Map
}

func (p Path) settings() *value.Map {
	f := newFields().text("content", p.Content).flag("directory", p.Directory).text("link", p.Link).text("owner", p.Owner).text("group", p.Group)
	if p.Mode != 0 {
		f.text("mode", fmt.Sprintf("%04o", uint32(p.Mode)))
	}
	return f.Map
}

// KnownDistribution reports whether a Node can have this Distribution.
func KnownDistribution(name string) bool { return checkDistribution(name) == nil }
