package galaxy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/galaxy"
	"shevek/core/report"
	"shevek/core/value"
)

// ListOptions are the flags and the operand of list.
type ListOptions struct {
	ServerOptions          // have no effect
	Name          string   // "" for all
	Folders       []string // to look in before those of the settings
	Format        string   // of collections
}

func listRolesCommand(example string) cmdutil.Command {
	var opts ListOptions
	return cmdutil.Command{
		Name: "list", Usage: "list the installed roles", Operands: "[ROLE]", Examples: []string{example},
		Flags: append(opts.serverFlags(), rolesPathFlag(&opts.Folders)),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Name = cmdutil.Operand(operands, 0)
			return ListRoles(ctx, env, opts)
		},
	}
}

func listCollectionsCommand() cmdutil.Command {
	var opts ListOptions
	return cmdutil.Command{
		Name: "list", Usage: "list the installed collections", Operands: "[COLLECTION]", Examples: []string{"galaxy collection list --format json"},
		Flags: append(opts.serverFlags(),
			cmdutil.ListFlag(&opts.Folders, "more `FOLDERS` to look in", "collections-path", "p"),
			cmdutil.TextFlag(&opts.Format, "print in this `FORMAT`: human, yaml or json", "format")),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedChoice("--format", cmp.Or(opts.Format, "human"), []string{"human", "yaml", "json"}); err != nil {
				return err
			}
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Name = cmdutil.Operand(operands, 0)
			return ListCollections(ctx, env, opts)
		},
	}
}

// existingFolders drops repeats, and warns of the paths that are not folders if expected says that they should be.
func existingFolders(env *cmdutil.Env, paths []string, expected func(string) bool) (folders []string) {
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir() && !slices.Contains(folders, path):
			folders = append(folders, path)
		case err == nil && !info.IsDir():
			env.Console.Warnf("- the configured path %s, exists, but it is not a directory.", path)
		case err != nil && expected(path):
			env.Console.Warnf("- the configured path %s does not exist.", path)
		}
	}
	return folders
}

func noUsablePath(flag string) error {
	return cmdutil.OptionsErrorf("- None of the provided paths were usable. Please specify a valid path with %s", flag)
}

// ListRoles lists the installed roles.
func ListRoles(_ context.Context, env *cmdutil.Env, opts ListOptions) error {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return err
	}
	name := opts.Name
	folders := existingFolders(env, append(cmdutil.ExpandFolders(cfg, opts.Folders), cfg.List(config.DefaultRolesPath)...), func(string) bool { return true })
	if folders == nil {
		return noUsablePath("--roles-path")
	}
	show := func(folder string, roles ...galaxy.Installed) {
		env.Console.Print(report.Plain, "# "+folder)
		for _, role := range roles {
			env.Console.Print(report.Plain, "- "+role.Name+", "+cmp.Or(role.Version, "(unknown version)"))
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
		env.Console.Warnf("- the role %s was not found", name)
	}
	return nil
}

// ListCollections lists the installed collections.
func ListCollections(_ context.Context, env *cmdutil.Env, opts ListOptions) error {
	name := opts.Name
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{})
	if err != nil {
		return err
	}
	if name != "" && !galaxy.IsCollectionName(name) {
		return value.Problemf(nil, "Invalid collection name '%s', name must be in the format <namespace>.<collection>.", name)
	}
	var text string
	folders := findCollections(env, opts, cfg, name)
	switch opts.Format {
	case "json":
		text, err = value.JSON{ASCII: true}.Format(collectionData(folders))
	case "yaml":
		text, err = value.YAML{SortKeys: true, ASCII: true}.Format(collectionData(folders))
	default:
		text = collectionTables(folders)
	}
	if text != "" {
		env.Console.Print(report.Plain, text)
	}
	return err
}

// collectionFolder is a folder ansible_collections, and what is to be listed of it.
type collectionFolder struct {
	path  string
	found []galaxy.Installed
}

// findCollections returns the folders that have the named collection, or with "" any.
func findCollections(env *cmdutil.Env, opts ListOptions, cfg *config.Config, name string) (folders []collectionFolder) {
	given := cmdutil.ExpandFolders(cfg, opts.Folders)
	for _, path := range existingFolders(env, append(given, env.Installation(cfg).CollectionRoots...), func(path string) bool { return slices.Contains(given, path) }) {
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
				env.Console.Warnf("Cannot detect the version of the collection at '%s': %s", c.Dir, c.Fault)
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
	nameWidth := len("Collection")
	versionWidth := len("Version")
	for _, folder := range folders {
		for _, c := range folder.found {
			nameWidth = max(nameWidth, len(c.Name))
			versionWidth = max(versionWidth, len(c.Version))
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
