package commands

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/report"
	"shevek/core/value"
)

// listConfig is loadConfig for a command that takes at most one name.
func (inv *invocation) listConfig() (*config.Config, error) {
	if err := inv.needOperands(1); err != nil {
		return nil, err
	}
	return inv.loadConfig()
}

// existingFolders drops repeats, and warns of the paths that are not folders if expected says that they should be.
func (inv *invocation) existingFolders(paths []string, expected func(string) bool) (folders []string) {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir() && !slices.Contains(folders, path):
			folders = append(folders, path)
		case err == nil && !info.IsDir():
			inv.console.Warnf("- the configured path %s, exists, but it is not a directory.", path)
		case err != nil && expected(path):
			inv.console.Warnf("- the configured path %s does not exist.", path)
		}
	}
	return folders
}

func noUsablePath(flag string) error {
	return optionsErrorf("- None of the provided paths were usable. Please specify a valid path with %s", flag)
}

func listRoles(inv *invocation) error {
	cfg, err := inv.listConfig()
	if err != nil {
		return err
	}
	name := inv.Args().First()
	folders := inv.existingFolders(append(inv.foldersOf(cfg, "roles-path"), cfg.List(config.DefaultRolesPath)...), func(string) bool { return true })
	if folders == nil {
		return noUsablePath("--roles-path")
	}
	show := func(folder string, roles ...galaxy.Installed) {
		inv.console.Print(report.Plain, "# "+folder)
		for _, role := range roles {
			inv.console.Print(report.Plain, "- "+role.Name+", "+cmp.Or(role.Version, "(unknown version)"))
		}
	}
	for _, folder := range folders {
		if name == "" {
			show(folder, galaxy.ListRoles(folder)...)
		} else if role, found := galaxy.FindRole(folder, name); found {
			show(folder, role)
			return nil
		}
	}
	if name != "" {
		inv.console.Warnf("- the role %s was not found", name)
	}
	return nil
}

func listCollections(inv *invocation) error {
	format, name := cmp.Or(inv.String("format"), "human"), inv.Args().First()
	if err := needChoice("--format", format, []string{"human", "yaml", "json"}); err != nil {
		return err
	}
	cfg, err := inv.listConfig()
	if err != nil {
		return err
	}
	if name != "" && !galaxy.IsCollectionName(name) {
		return value.Problemf(nil, "Invalid collection name '%s', name must be in the format <namespace>.<collection>.", name)
	}
	var text string
	switch folders := inv.findCollections(cfg, name); format {
	case "json":
		text, err = value.JSON{ASCII: true}.Format(collectionData(folders))
	case "yaml":
		text, err = value.YAML{SortKeys: true, ASCII: true}.Format(collectionData(folders))
	default:
		text = collectionTables(folders)
	}
	if text != "" {
		inv.console.Print(report.Plain, text)
	}
	return err
}

// collectionFolder is a folder ansible_collections, and what is to be listed of it.
type collectionFolder struct {
	path  string
	found []galaxy.Installed
}

// findCollections returns the folders that have the named collection, or with "" any.
func (inv *invocation) findCollections(cfg *config.Config, name string) (folders []collectionFolder) {
	given := inv.foldersOf(cfg, "collections-path")
	for _, path := range inv.existingFolders(append(given, inv.installation(cfg).collectionRoots...), func(path string) bool { return slices.Contains(given, path) }) {
		path = galaxy.CollectionsFolder(path)
		found := slices.DeleteFunc(galaxy.ListCollections(path), func(c galaxy.Installed) bool {
			return name != "" && !strings.HasSuffix(c.Dir, "/"+strings.Replace(name, ".", "/", 1))
		})
		if len(found) == 0 || slices.ContainsFunc(folders, func(f collectionFolder) bool { return f.path == path }) {
			continue
		}
		slices.SortStableFunc(found, func(a, b galaxy.Installed) int { return cmp.Compare(a.Name, b.Name) })
		folders = append(folders, collectionFolder{path, found})
		for _, c := range found {
			if c.Fault != nil {
				inv.console.Warnf("Cannot detect the version of the collection at '%s': %s", c.Dir, c.Fault)
			}
		}
	}
	return folders
}

func collectionData(folders []collectionFolder) *value.Map {
	data := value.NewMap(len(folders))
	for _, folder := range folders {
		versions := value.NewMap(len(folder.found))
		for _, c := range folder.found {
			versions.Set(c.Name, value.NewMap(1).Set("version", value.Str(c.Version)))
		}
		data.Set(folder.path, versions)
	}
	return data
}

// collectionTables gives the tables of all the folders the same widths.
func collectionTables(folders []collectionFolder) string {
	nameWidth, versionWidth := len("Collection"), len("Version")
	for _, folder := range folders {
		for _, c := range folder.found {
			nameWidth, versionWidth = max(nameWidth, len(c.Name)), max(versionWidth, len(c.Version))
		}
	}
	var b strings.Builder
	row := func(name, version string) { fmt.Fprintf(&b, "%-*s %-*s\n", nameWidth, name, versionWidth, version) }
	for _, folder := range folders {
		fmt.Fprintf(&b, "\n# %s\n", folder.path)
		row("Collection", "Version")
		row(strings.Repeat("-", nameWidth), strings.Repeat("-", versionWidth))
		for _, c := range folder.found {
			row(c.Name, c.Version)
		}
	}
	return b.String()
}
