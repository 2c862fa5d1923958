package scenario

import (
	"path/filepath"

	"shevek/core/form"
	"shevek/core/value"
)

// Paths under a scenario's Work.
const (
	inventoryFolder = "inventory"
	inventoryFile   = inventoryFolder + "/ansible_inventory.yml"
)

// Inventory returns the source that WriteFiles makes.
func (s *Scenario) Inventory() string { return filepath.Join(s.Work, inventoryFolder) }

// groupTree is an inventory in the YAML format.
type groupTree struct{ *value.Map }

// at returns the mapping under some keys, which it makes if need be.
func (t groupTree) at(keys ...string) *value.Map {
	m := t.Map
	for _, key := range keys {
		if !m.Has(key) {
			m.Set(key, &value.Map{})
		}
		m = value.Field[*value.Map](m, key)
	}
	return m
}

// newInventory gives the scenario an inventory of its nodes, each with these variables.
func (s *Scenario) newInventory(hostVars *value.Map) groupTree {
	tree := groupTree{&value.Map{}}
	for _, node := range s.Fleet.Nodes {
		tree.at("all", "hosts", node.Name).Update(hostVars)
		for _, group := range node.Groups {
			tree.at(group, "hosts", node.Name)
		}
	}
	s.files[inventoryFile] = tree.Map
	return tree
}

func (m *molecule) readInventory(provisioner *value.Map) {
	connection := "community.docker.docker"
	if m.driver == "podman" {
		connection = "containers.podman.podman"
	}
	tree := m.newInventory(value.NewMap(1).Set("ansible_connection", value.Str(connection)).Update(m.MappingAt(provisioner, "connection_options")))
	for _, entry := range form.List(m.top, "platforms") {
		platform, _ := entry.(*value.Map)
		for _, group := range m.Texts(platform, "groups") {
			for _, child := range m.Texts(platform, "children") {
				tree.at(group, "children", child, "hosts", value.Text(form.Field(platform, "name")))
			}
		}
	}
	tree.at("all", "vars").
		Set("molecule_file", value.Str(filepath.Join(m.Work, moleculeFile))).
		Set("molecule_ephemeral_directory", value.Str(m.Work)).
		Set("molecule_scenario_directory", value.Str(m.dir)).
		Set("molecule_instance_config", value.Str(filepath.Join(m.Work, "instance_config.yml"))).
		Set("molecule_yml", value.Str("{{ lookup('file', molecule_file) | from_yaml }}")).
		Set("molecule_no_log", value.Bool(!m.FlagOr(provisioner, "log", true)))

	inventory := m.Fields(m.MappingAt(provisioner, "inventory"), "hosts", "host_vars", "group_vars", "links")
	links := m.Fields(m.MappingAt(inventory, "links"), "hosts", "host_vars", "group_vars")
	for _, name := range links.Names() {
		target := under(m.dir, m.TextAt(links, name))
		m.links[filepath.Join(inventoryFolder, name)] = target
		if !exists(target) {
			m.Fail(links.KeyPos(name), "There is no %s to link to.", target)
		}
	}
	if links.Len() > 0 {
		m.withoutEffect(inventory, "hosts", "host_vars", "group_vars")
		return
	}
	if hosts := m.MappingAt(inventory, "hosts"); hosts.Len() > 0 {
		m.files[filepath.Join(inventoryFolder, "hosts")] = hosts
	}
	for _, folder := range []string{"host_vars", "group_vars"} {
		owners := m.MappingAt(inventory, folder)
		for _, name := range owners.Names() {
			if !filepath.IsLocal(name) || filepath.Base(name) != name {
				m.Fail(owners.KeyPos(name), "'%s' cannot be the name of a host or a group.", name)
			}
			m.files[filepath.Join(inventoryFolder, folder, name)] = m.MappingAt(owners, name).Clone()
		}
	}
}
