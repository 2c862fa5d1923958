package playbook

import (
	"os"
	"path/filepath"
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
