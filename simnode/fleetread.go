package simnode

import (
	"cmp"
	_ "embed"
	"errors"
	"path"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// FleetSchema is the JSON Schema of a fleet file.
//
//go:embed fleet.schema.json
var FleetSchema string

// fleetVersion is the version of the fleet file's format.
const fleetVersion = 1

// fleetKeys returns the keys of each kind of mapping, by its name in fleet.schema.json.
func fleetKeys() map[string][]string {
	return map[string][]string{
		"fleet": {"version", "seed", "nodes", "faults"},
		"node": {
			"hosts", "groups", "distribution", "python", "systemd", "users", "any_user", "unix_groups", "sudoers", "mounts", "files",
			"repository", "packages", "services", "replies", "faults",
		},
		"user":    {"password", "sudo", "home", "shell"},
		"mount":   {"noexec", "read_only", "free", "free_inodes"},
		"path":    {"content", "directory", "link", "owner", "group", "mode"},
		"package": {"version", "files", "service"},
		"service": {"running", "enabled"},
		"reply":   {"command", "stdout", "stderr", "rc"},
	}
}

// LoadFleet reads a fleet file, which docs/simulator.md describes. An error gives
// the file, line and column.
func LoadFleet(file string) (Fleet, error) {
	data, err := value.Reader{}.File(file)
	if err != nil {
		return Fleet{}, err
	}
	r := &fleetReader{at: &value.Pos{Source: &value.Source{Name: file}}, seen: map[string]bool{}}
	if _, isList := data.(*value.List); isList {
		return Fleet{}, value.Problemf(r.at, "A mapping is needed here, not a list.").WithRemedy("If this is a playbook, put --sim after it.")
	}
	top := r.fields(data, "fleet")
	if !value.Equal(field(top, "version"), value.NewInt(fleetVersion)) {
		r.fail(top.KeyPos("version"), "This Shevek reads fleet files that start with 'version: %d'.", fleetVersion)
	}
	fleet := Fleet{Seed: r.number(top, "seed", 1<<63-1)}
	for _, entry := range list(top, "nodes") {
		fleet.Nodes = append(fleet.Nodes, r.nodes(r.fields(entry, "node"))...)
	}
	if len(fleet.Nodes) == 0 {
		r.fail(nil, "The fleet has no nodes.")
	}
	for _, written := range list(top, "faults") {
		rule, err := ParseFaultRule(r.text(written))
		if err == nil && len(r.errs) == 0 {
			_, err = Fleet{Nodes: fleet.Nodes, Faults: []FaultRule{rule}}.withFaults()
		}
		fleet.Faults = append(fleet.Faults, rule)
		if err != nil {
			r.note(value.PosOf(written), value.AsProblem(err))
		}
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
	problem := value.Problemf(nil, format, args...)
	r.note(pos, problem)
	return value.Noted{Problem: problem}
}

// note records a problem, if there is one.
func (r *fleetReader) note(pos *value.Pos, problem *value.Problem) {
	if problem != nil {
		problem.Pos = cmp.Or(pos, r.at)
		r.errs = append(r.errs, problem)
	}
}

func field(m *value.Map, key string) value.Value {
	v, _ := m.Get(key)
	return v
}

// list returns the items under key. One value stands for a list of it.
func list(m *value.Map, key string) []value.Value {
	v := field(m, key)
	if items, ok := v.(*value.List); ok {
		return items.Items
	} else if value.IsNull(v) {
		return nil
	}
	return []value.Value{v}
}

func (r *fleetReader) mapping(v value.Value) *value.Map {
	m, ok := v.(*value.Map)
	if !ok && !value.IsNull(v) {
		r.fail(value.PosOf(v), "A mapping is needed here, not a %s.", v.Type())
	} else if ok {
		r.at = m.Pos
	}
	return m
}

// fields returns v, a mapping that may have only the keys of its kind.
func (r *fleetReader) fields(v value.Value, kind string) *value.Map {
	m := r.mapping(v)
	keys := fleetKeys()[kind]
	for _, entry := range m.Entries() {
		if key := value.Text(entry.Key); !slices.Contains(keys, key) {
			r.fail(m.KeyPos(key), "'%s' is not a key of a fleet file here.", key).WithRemedy(nearest(key, keys, "keys"))
		}
	}
	return m
}

func (r *fleetReader) text(v value.Value) string {
	text, ok := v.(value.String)
	if !ok && !value.IsNull(v) {
		r.fail(value.PosOf(v), "Text is needed here, not a %s.", v.Type()).WithRemedy("Put quotes around it.")
	}
	return text.Text
}

// textAt is text for the value under key. A number has no place of its own, but its key has.
func (r *fleetReader) textAt(m *value.Map, key string) string {
	r.at = cmp.Or(m.KeyPos(key), r.at)
	return r.text(field(m, key))
}

func (r *fleetReader) texts(m *value.Map, key string) (texts []string) {
	r.at = cmp.Or(m.KeyPos(key), r.at)
	for _, item := range list(m, key) {
		texts = append(texts, r.text(item))
	}
	return texts
}

func (r *fleetReader) flag(m *value.Map, key string) bool {
	v := field(m, key)
	set, ok := v.(value.Bool)
	if !ok && !value.IsNull(v) {
		r.fail(m.KeyPos(key), "%s must be true or false.", key)
	}
	return bool(set)
}

func (r *fleetReader) number(m *value.Map, key string, most int64) int64 {
	v := field(m, key)
	whole, ok := v.(value.Int)
	n, fits := whole.Int64()
	if !value.IsNull(v) && (!ok || !fits || n < 0 || n > most) {
		r.fail(m.KeyPos(key), "%s must be a whole number from 0 to %d.", key, most)
	}
	return n
}

func (r *fleetReader) absolute(v value.Value) string {
	name := r.text(v)
	if !value.IsNull(v) && !path.IsAbs(name) {
		r.fail(value.PosOf(v), "The path of a file must start with '/'.")
	}
	return name
}

// isName reports whether text can name a user, group, package or service.
func isName(text string) bool {
	return text != "" && text[0] != '-' && text[0] != '.' && !strings.ContainsAny(text, ":,/ \t\r\n\x00")
}

func (r *fleetReader) name(v value.Value) string {
	text := value.Text(v)
	if !isName(text) {
		r.fail(value.PosOf(v), "%s cannot be a name here.", value.Repr(v)).WithRemedy("Leave out spaces, colons, commas and slashes.")
	}
	return text
}

func (r *fleetReader) hostNames(pattern value.Value) []string {
	const maxHosts = 1_000_000
	const maxRange = 100_000
	names, err := inventory.ExpandRanges(r.text(pattern), maxRange, value.PosOf(pattern))
	if err != nil {
		r.errs = append(r.errs, err)
	}
	if len(r.seen)+len(names) > maxHosts {
		r.fail(value.PosOf(pattern), "A fleet can have at most %d hosts.", maxHosts)
		return nil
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
