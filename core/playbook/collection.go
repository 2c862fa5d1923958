package playbook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

var collectionName = value.LazyRegexp(`^(\w+\.\w+)\.(\w[\w.]*)$`)

// splitCollection parts NAMESPACE.COLLECTION.REST. collection is "" for any other name.
func splitCollection(name string) (collection, rest string) {
	if strings.Count(name, ".") >= 2 {
		if parts := collectionName().FindStringSubmatch(name); parts != nil {
			return parts[1], parts[2]
		}
	}
	return "", name
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// inCollections returns the first file or folder that name means under folder of a
// collection: the one that name starts with, or else one of search.
func (l *Loader) inCollections(name string, search []string, folder string, extensions ...string) (path, collection string) {
	if own, rest := splitCollection(name); own != "" {
		name = rest
		search = []string{own}
	}
	if strings.Contains(name, "/") {
		return "", ""
	}
	for _, collection := range search {
		dir := l.Plugins.CollectionDir(collection)
		for _, extension := range extensions {
			path := filepath.Join(dir, folder, strings.ReplaceAll(strings.TrimSuffix(name, extension), ".", "/")+extension)
			if _, err := os.Stat(path); dir != "" && err == nil {
				return path, collection
			}
		}
	}
	return "", ""
}

// findPlaybook returns the path of a playbook that is named from dir, and the context
// of its plays. Within a collection, that collection is searched for short names.
func (l *Loader) findPlaybook(dir, name string, c Context) (string, Context) {
	path, _ := l.inCollections(name, nil, "playbooks", ".yml", ".yaml")
	if path == "" {
		path = under(dir, name)
	}
	c.Collections = nil
	c.DefaultCollection = ""
	if _, inside, ok := strings.Cut(path, "/ansible_collections/"); ok {
		if parts := strings.Split(inside, "/"); len(parts) > 3 && parts[2] == "playbooks" {
			c.DefaultCollection = parts[0] + "." + parts[1]
			c.Collections = []string{c.DefaultCollection}
		}
	}
	return path, c
}

// collections reads the keyword of that name.
func (f *fields) collections() []string {
	var names []string
	for _, name := range asList(f.take("collections")) {
		names = append(names, value.Text(name))
	}
	return names
}

// actionGroup returns the actions in a group that a collection's meta/runtime.yml
// defines. seen are the groups that extend it.
func (l *Loader) actionGroup(group string, seen ...string) (actions []string, found bool) {
	collection, name := splitCollection(group)
	if collection == "" || collection == "ansible.builtin" || collection == "ansible.legacy" {
		return l.builtinGroup(group[strings.LastIndexByte(group, '.')+1:])
	}
	dir := l.Plugins.CollectionDir(collection)
	if dir == "" || slices.Contains(seen, group) {
		return nil, dir != ""
	}
	runtime, _ := l.readVariables(filepath.Join(dir, "meta", "runtime.yml"), nil) // without it, no group is found
	members, found := value.Field[*value.Map](runtime, "action_groups").Get(name)
	qualified := func(v value.Value) string {
		if own, _ := splitCollection(value.Text(v)); own != "" {
			return value.Text(v)
		}
		return collection + "." + value.Text(v)
	}
	for _, member := range asList(members) {
		entry, isMetadata := member.(*value.Map)
		if !isMetadata {
			actions = append(actions, l.defaultsName(qualified(member)))
		}
		extended, _ := value.Field[*value.Map](entry, "metadata").Get("extend_group")
		for _, other := range asList(extended) {
			more, _ := l.actionGroup(qualified(other), extend(seen, group)...)
			actions = append(actions, more...)
		}
	}
	return actions, found
}

// builtinGroup returns the actions in a group of ansible.builtin. Each stands for one of a collection.
func (l *Loader) builtinGroup(name string) (actions []string, found bool) {
	collections, found := map[string][]string{
		"aws": {"amazon.aws", "community.aws"}, "azure": {"azure.azcollection"}, "docker": {"community.docker"}, "gcp": {"google.cloud"},
		"k8s": {"kubernetes.core"}, "os": {"openstack.cloud"}, "ovirt": {"ovirt.ovirt"}, "vmware": {"community.vmware"}, "acme": {"community.crypto"},
		"cpm": {"wti.remote"}, "testgroup": {"testns.testcoll", "testns.anothercoll"},
	}[name]
	for _, collection := range collections {
		more, _ := l.actionGroup(collection + "." + name)
		actions = append(actions, more...)
	}
	return actions, found
}
