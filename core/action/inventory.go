package action

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// InventoryChange is what add_host or group_by asks for. Whether that changes anything
// is known when the engine carries it out.
type InventoryChange struct {
	Host   string // for add_host, with its Vars
	Vars   *value.Map
	Group  string   // for group_by
	Groups []string // that the host or the group goes in
}

func runAddHost(_ context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	name := cmp.Or(o.given("name"), o.given("hostname"), o.given("host"))
	if name == nil {
		return refusalf("name, host or hostname needs to be provided")
	}
	change := &InventoryChange{Vars: c.Args.Clone()}
	var port int
	change.Host, port = inventory.SplitAddress(value.Text(name))
	if change.Host == "" {
		return Result{}, value.Problemf(nil, "Invalid empty host name provided: %s", value.Text(name))
	} else if port > 0 {
		change.Vars.Set("ansible_ssh_port", value.NewInt(port))
	}
	var groups []string
	switch key := cmp.Or(o.key("groupname"), o.key("groups"), "group"); given := o.given(key).(type) {
	case nil:
	case *value.List:
		groups = o.words(key)
	case value.String:
		groups = strings.Split(given.Text, ",")
	default:
		return refusalf("Groups must be specified as a list.")
	}
	for _, group := range groups {
		group = strings.TrimSpace(group)
		if group != "" && !slices.Contains(change.Groups, group) {
			change.Groups = append(change.Groups, group)
		}
	}
	for _, option := range []string{"name", "hostname", "groupname", "groups"} { // Ansible keeps host and group
		change.Vars.Delete(option)
	}
	return Result{Inventory: change, Data: value.NewMap(1).Set("add_host",
		value.NewMap(3).Set("host_name", value.Str(change.Host)).Set("groups", value.Strs(change.Groups)).Set("host_vars", change.Vars))}, nil
}

// key returns name if that option is given.
func (o options) key(name string) string {
	if o.given(name) == nil {
		return ""
	}
	return name
}

func runGroupBy(_ context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	for name := range o.All() {
		if name != "key" && name != "parents" {
			return refusalf("Invalid options for group_by: %s", name)
		}
	}
	if o.given("key") == nil {
		return failure(withMsg(value.Str("the 'key' param is required when using group_by"))), nil
	}
	parents := []string{cmp.Or(o.text("parents"), inventory.All)}
	if _, isList := o.given("parents").(*value.List); isList {
		parents = o.words("parents")
	}
	change := &InventoryChange{Group: strings.ReplaceAll(o.text("key"), " ", "-")}
	for _, parent := range parents {
		change.Groups = append(change.Groups, strings.ReplaceAll(parent, " ", "-"))
	}
	return Result{Inventory: change, Data: value.NewMap(2).Set("add_group", value.Str(change.Group)).Set("parent_groups", value.Strs(change.Groups))}, nil
}

// Apply makes the change that a task has asked for on h.
func (c *InventoryChange) Apply(inv *inventory.Inventory, h *inventory.Host) (changed bool, err error) {
	if c.Host == "" {
		return inv.AddToGroup(h, c.Group, c.Groups)
	}
	_, changed = inv.AddHost(c.Host, c.Groups, c.Vars)
	return changed, nil
}
