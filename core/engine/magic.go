package engine

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

// runVariables are the magic variables that hold for a whole run.
func runVariables(o *Options) (*value.Map, error) {
	version, err := versionVariable(o.Bridge.CompatVersion(o.Config))
	if err != nil {
		return nil, err
	}
	tags := o.Flags.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	var file value.Value = value.Null{}
	if o.Config.File != "" {
		file = value.Str(o.Config.File)
	}
	m := value.NewMap(12).
		Set("ansible_version", version).Set("ansible_playbook_python", value.Str(o.Inventory.LocalPython())).
		Set("ansible_check_mode", value.Bool(o.Flags.Check)).Set("ansible_diff_mode", value.Bool(o.Flags.Diff)).
		Set("ansible_forks", value.NewInt(o.Flags.Forks)).Set("ansible_verbosity", value.NewInt(o.Flags.Verbosity)).
		Set("ansible_run_tags", value.Strs(tags)).Set("ansible_skip_tags", value.Strs(o.Flags.SkipTags)).
		Set("ansible_inventory_sources", value.Strs(o.Inventory.Sources())).Set("ansible_config_file", file)
	if o.LimitText != "" {
		m.Set("ansible_limit", value.Str(o.LimitText))
	}
	return m, nil
}

// versionVariable returns ansible_version for MAJOR.MINOR, or MAJOR.MINOR.REVISION.
func versionVariable(text string) (*value.Map, error) {
	if strings.Count(text, ".") == 1 {
		text += ".0"
	}
	var major, minor, revision int
	_, err := fmt.Sscanf(text, "%d.%d.%d", &major, &minor, &revision)
	if err != nil || text != fmt.Sprintf("%d.%d.%d", major, minor, revision) {
		return nil, value.Problemf(nil, "The setting compat_version is not a version: %s", text).WithRemedy("Write it as 2.18 or 2.18.6.")
	}
	return value.NewMap(5).Set("string", value.Str(text)).Set("full", value.Str(text)).
		Set("major", value.NewInt(major)).Set("minor", value.NewInt(minor)).Set("revision", value.NewInt(revision)), nil
}

// hostVariables are the magic variables that list the hosts of the play.
func (b *batch) hostVariables() *value.Map {
	if b.hostMagic != nil {
		return b.hostMagic
	}
	// The play's lists outlive a batch, or serial: 1 would cost the square of its hosts.
	p := b.plan
	if p.everyone == nil {
		p.everyone = b.names(p.listed, func(*host) bool { return true })
	}
	if p.standing == nil || p.removals != b.removals {
		p.standing, p.removals = b.names(p.listed, func(h *host) bool { return !h.removed }), b.removals
	}
	going := p.standing
	if len(b.ended) > 0 {
		going = b.names(p.listed, func(h *host) bool { return !h.removed && !b.ended[h] })
	}
	var inBatch, failed []string
	for _, h := range b.hosts {
		if !h.removed && !b.ended[h] {
			inBatch = append(inBatch, h.Name)
		} else if h.removed && !h.unreachable {
			failed = append(failed, h.Name)
		}
	}
	current := value.Strs(inBatch)
	b.hostMagic = value.NewMap(7).Set("ansible_play_name", value.Str(p.Title)).
		Set("ansible_play_hosts_all", p.everyone).Set("ansible_play_hosts", going).
		Set("ansible_play_batch", current).Set("play_hosts", current).
		Set("ansible_current_hosts", current).Set("ansible_failed_hosts", value.Strs(failed))
	return b.hostMagic
}

func (e *Engine) names(hosts []*inventory.Host, wanted func(*host) bool) *value.List {
	list := &value.List{}
	for _, h := range hosts {
		if wanted(e.host(h)) {
			list.Items = append(list.Items, value.Str(h.Name))
		}
	}
	return list
}

// roleVariables are the magic variables that list the roles of the play.
func (b *batch) roleVariables() *value.Map {
	if b.roleMagic != nil {
		return b.roleMagic
	}
	var roles, dependencies []string
	var addDependencies func(*playbook.Role)
	addDependencies = func(role *playbook.Role) {
		for _, dependency := range role.Dependencies {
			if addDependencies(dependency); !slices.Contains(dependencies, dependency.FullName()) {
				dependencies = append(dependencies, dependency.FullName())
			}
		}
	}
	for _, role := range b.Roles {
		roles = append(roles, role.FullName())
		addDependencies(role)
	}
	b.roleMagic = value.NewMap(4).Set("ansible_play_role_names", value.Strs(roles)).Set("role_names", value.Strs(roles)).
		Set("ansible_dependent_role_names", value.Strs(dependencies)).
		Set("ansible_role_names", value.Strs(slices.Compact(slices.Sorted(slices.Values(slices.Concat(roles, dependencies))))))
	return b.roleMagic
}

// taskVariables are the magic variables that depend on the task.
func taskVariables(c *playbook.Context, paths template.Paths) *value.Map {
	m := value.NewMap(4).Set("ansible_search_path", value.Strs(paths.Search)).Set("environment", value.NewList(c.Environment...))
	role := c.Role
	if role == nil {
		return m
	}
	m.Set("role_name", value.Str(role.Name)).Set("ansible_role_name", value.Str(role.FullName())).
		Set("role_path", value.Str(role.Path)).Set("role_uuid", value.Str(role.UUID)).Set("ansible_collection_name", value.Null{})
	if role.Collection != "" {
		m.Set("ansible_collection_name", value.Str(role.Collection))
	}
	var names, folders []string
	for ; role.Parent != nil; role = role.Parent {
		if !role.Dependency {
			names, folders = append(names, role.Parent.FullName()), append(folders, role.Parent.Path)
		}
	}
	if len(names) > 0 {
		m.Set("ansible_parent_role_names", value.Strs(names)).Set("ansible_parent_role_paths", value.Strs(folders))
	}
	return m
}
