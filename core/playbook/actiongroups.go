package playbook

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/value"
)

// actionGroup returns the actions in a group of module_defaults. seen are the groups that extend it.
func (l *Loader) actionGroup(group string, seen ...string) (actions []string, found bool) {
	collection, name := splitCollection(group)
	if collection == "" || collection == "ansible.legacy" {
		collection = "ansible.builtin"
	}
	group = collection + "." + name
	file := l.Plugins.RuntimeFile(collection)
	if file == "" { // no module in these groups can run without an installed ansible-core
		return nil, collection == "ansible.builtin" && slices.Contains(strings.Fields("acme aws azure cpm docker gcp k8s os ovirt vmware"), name)
	} else if slices.Contains(seen, group) {
		return nil, true
	}
	runtime, _ := l.readVariables(file, nil) // without it, no group is found
	members, found := value.Field[*value.Map](runtime, "action_groups").Get(name)
	qualified := func(v value.Value) string {
		if own, _ := splitCollection(value.Text(v)); own != "" {
			return value.Text(v)
		}
		return collection + "." + value.Text(v)
	}
	hasMetadata := false
	for _, member := range asList(members) {
		entry, isMetadata := member.(*value.Map)
		if !isMetadata {
			action, _ := l.findAction(qualified(member), nil)
			actions = append(actions, cmp.Or(action, qualified(member)))
			continue
		}
		if fault := metadataFault(entry, hasMetadata); fault != "" && !l.LenientGroups {
			l.Warn(value.Problemf(entry.Pos, "Invalid metadata was found for action_group %s while loading module_defaults. %s", group, fault))
		}
		hasMetadata = true
		extended, _ := value.Field[*value.Map](entry, "metadata").Get("extend_group")
		for _, other := range asList(extended) {
			more, _ := l.actionGroup(qualified(other), extend(seen, group)...)
			actions = append(actions, more...)
		}
	}
	return actions, found
}

// metadataFault says what is wrong with a mapping among the members of a group, or returns "".
func metadataFault(entry *value.Map, isSecond bool) string {
	written, _ := entry.Get("metadata")
	metadata, isMap := written.(*value.Map)
	others := slices.DeleteFunc(metadata.Names(), func(key string) bool { return key == "extend_group" })
	extended, _ := metadata.Get("extend_group")
	switch {
	case written == nil || entry.Len() > 1:
		return "The only expected key is metadata, but got keys: " + strings.Join(slices.Sorted(slices.Values(entry.Names())), ", ")
	case isSecond:
		return "The group contains multiple metadata entries."
	case !isMap:
		return "The metadata is not a dictionary. Got " + value.Repr(written)
	case len(others) > 0:
		return "The metadata contains unexpected keys: " + strings.Join(others, ", ")
	case extended != nil && extended.Type() != "list" && extended.Type() != "str":
		return "The metadata contains unexpected key types: extend_group is " + value.Repr(extended) + " (expected type list)"
	}
	return ""
}
