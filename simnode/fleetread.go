package simnode

import (
	_ "embed"
	"path"
	"strings"

	"shevek/core/form"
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
		"fleet": {"version", "seed", "nodes", "faults", "mocks"},
		"node": {
			"hosts", "groups", "distribution", "python", "systemd", "users", "any_user", "unix_groups", "sudoers", "mounts", "files",
			"repository", "packages", "services", "replies", "faults", "mocks",
			"image", "engine", "pull", "network", "command", "own_command", "env", "run_args",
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
	return ReadFleet(file, data)
}

// ReadFleet is LoadFleet for what has been parsed from a file.
func ReadFleet(file string, data value.Value) (Fleet, error) {
	r := &fleetReader{Reader: form.NewReader("a fleet file", file), seen: map[string]bool{}}
	if _, isList := data.(*value.List); isList {
		return Fleet{}, value.Problemf(r.At, "A mapping is needed here, not a list.").WithRemedy("If this is a playbook, put --sim after it.")
	}
	top := r.fields(data, "fleet")
	if !value.Equal(form.Field(top, "version"), value.NewInt(fleetVersion)) {
		r.Fail(top.KeyPos("version"), "This Shevek reads fleet files that start with 'version: %d'.", fleetVersion)
	}
	fleet := Fleet{Seed: r.Number(top, "seed", 1<<63-1), Mocks: r.mocks(top)}
	for _, entry := range form.List(top, "nodes") {
		fleet.Nodes = append(fleet.Nodes, r.nodes(r.fields(entry, "node"))...)
	}
	if len(fleet.Nodes) == 0 {
		r.Fail(nil, "The fleet has no nodes.")
	}
	for _, written := range form.List(top, "faults") {
		rule, err := ParseFaultRule(r.Text(written))
		if err == nil && r.Err() == nil {
			_, err = Fleet{Nodes: fleet.Nodes, Faults: []FaultRule{rule}}.withFaults()
		}
		fleet.Faults = append(fleet.Faults, rule)
		if err != nil {
			r.Note(value.PosOf(written), value.AsProblem(err))
		}
	}
	return fleet, r.Err()
}

// fleetReader gathers every error in a file.
type fleetReader struct {
	*form.Reader
	seen map[string]bool
}

// fields returns v, a mapping that may have only the keys of its kind.
func (r *fleetReader) fields(v value.Value, kind string) *value.Map {
	return r.Fields(v, fleetKeys()[kind]...)
}

func (r *fleetReader) absolute(v value.Value) string {
	name := r.Text(v)
	if !value.IsNull(v) && !path.IsAbs(name) {
		r.Fail(value.PosOf(v), "The path of a file must start with '/'.")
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
		r.Fail(value.PosOf(v), "%s cannot be a name here.", value.Repr(v)).WithRemedy("Leave out spaces, colons, commas and slashes.")
	}
	return text
}

func (r *fleetReader) hostNames(pattern value.Value) []string {
	const maxHosts = 1_000_000
	const maxRange = 100_000
	names, err := inventory.ExpandRanges(r.Text(pattern), maxRange, value.PosOf(pattern))
	r.Add(err)
	if len(r.seen)+len(names) > maxHosts {
		r.Fail(value.PosOf(pattern), "A fleet can have at most %d hosts.", maxHosts)
		return nil
	}
	for _, name := range names {
		if r.seen[name] {
			r.Fail(value.PosOf(pattern), "The host %s is described twice.", name)
			break
		}
		r.seen[name] = true
	}
	return names
}
