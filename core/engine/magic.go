package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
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

// roleVariables are the magic variables that list the roles of the play. Most tasks read none,
// and every include_role changes them.
func (b *batch) roleVariables() vars.Lazy {
	if b.roleMagic == nil {
		roles := b.Roles
		lists := sync.OnceValue(func() *value.Map { return roleLists(roles) })
		b.roleMagic = vars.Lazy{}
		for name := range roleLists(nil).All() {
			b.roleMagic[name] = func() value.Value { return value.Field[value.Value](lists(), name) }
		}
	}
	return b.roleMagic
}

func roleLists(roles []*playbook.Role) *value.Map {
	var names, dependencies []string
	seen := map[*playbook.Role]bool{}
	var addDependencies func(*playbook.Role)
	addDependencies = func(role *playbook.Role) {
		if seen[role] {
			return
		}
		seen[role] = true
		for _, dependency := range role.Dependencies {
			addDependencies(dependency)
			if !slices.Contains(dependencies, dependency.FullName()) {
				dependencies = append(dependencies, dependency.FullName())
			}
		}
	}
	for _, role := range roles {
		names = append(names, role.FullName())
		addDependencies(role)
	}
	return value.NewMap(4).Set("ansible_play_role_names", value.Strs(names)).Set("role_names", value.Strs(names)).
		Set("ansible_dependent_role_names", value.Strs(dependencies)).
		Set("ansible_role_names", value.Strs(slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, dependencies))))))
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
			names = append(names, role.Parent.FullName())
			folders = append(folders, role.Parent.Path)
		}
	}
	if len(names) > 0 {
		m.Set("ansible_parent_role_names", value.Strs(names)).Set("ansible_parent_role_paths", value.Strs(folders))
	}
	return m
}
