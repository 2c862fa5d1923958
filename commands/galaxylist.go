package commands

import (
	"cmp"
	"errors"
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
	return exitWith(exitOptions, errors.New("- None of the provided paths were usable. Please specify a valid path with "+flag))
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
	given := inv.foldersOf(cfg, "collections-path")
	byFolder, widths := map[string][]galaxy.Installed{}, [2]int{len("Collection"), len("Version")}
	var folders []string
	for _, path := range inv.existingFolders(append(given, inv.installation(cfg).collectionRoots...), func(path string) bool { return slices.Contains(given, path) }) {
		folder := galaxy.CollectionsFolder(path)
		found := slices.DeleteFunc(galaxy.ListCollections(folder), func(c galaxy.Installed) bool {
			return name != "" && !strings.HasSuffix(c.Dir, "/"+strings.Replace(name, ".", "/", 1))
		})
		if len(found) == 0 || byFolder[folder] != nil {
			continue
		}
		slices.SortStableFunc(found, func(a, b galaxy.Installed) int { return cmp.Compare(a.Name, b.Name) })
		folders, byFolder[folder] = append(folders, folder), found
		for _, c := range found {
			if widths = [2]int{max(widths[0], len(c.Name)), max(widths[1], len(c.Version))}; c.Fault != nil {
				inv.console.Warnf("Cannot detect the version of the collection at '%s': %s", c.Dir, c.Fault)
			}
		}
	}
	var text string
	data := value.NewMap(len(folders))
	row := func(name, version string) { text += fmt.Sprintf("%-*s %-*s\n", widths[0], name, widths[1], version) }
	for _, folder := range folders {
		text += "\n# " + folder + "\n"
		row("Collection", "Version")
		row(strings.Repeat("-", widths[0]), strings.Repeat("-", widths[1]))
		versions := value.NewMap(0)
		for _, c := range byFolder[folder] {
			row(c.Name, c.Version)
			versions.Set(c.Name, value.NewMap(1).Set("version", value.Str(c.Version)))
		}
		data.Set(folder, versions)
	}
	switch format {
	case "json":
		text, err = value.JSON{ASCII: true}.Format(data)
	case "yaml":
		text, err = value.YAML{SortKeys: true, ASCII: true}.Format(data)
	}
	if text != "" {
		inv.console.Print(report.Plain, text)
	}
	return err
}
