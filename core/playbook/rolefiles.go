package playbook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

func (b *builder) findRole(req roleRequest) (string, error) {
	dirs := append([]string{filepath.Join(b.play.Dir, "roles")}, b.RolesPath...)
	if req.parent != nil {
		dirs = append(dirs, filepath.Dir(req.parent.Path))
	}
	dirs = append(dirs, b.play.Dir)
	for _, dir := range append(slices.Clip(dirs), ".") {
		if info, err := os.Stat(under(dir, req.name)); err == nil && info.IsDir() {
			return filepath.Abs(under(dir, req.name))
		}
	}
	return "", missing(req.at, "the role '%s' was not found in %s", req.name, strings.Join(dirs, ":"))
}

// roleFile returns the path of main, or of the file asked for in its place, in one
// of a role's folders. It is "" if there is none.
func (b *builder) roleFile(req roleRequest, path, folder string) string {
	name, asked := req.from[folder]
	extensions := []string{".yml", ".yaml", ".json", ""}
	if asked {
		extensions = append([]string{""}, extensions[:3]...)
	}
	for _, extension := range extensions {
		file := filepath.Join(path, folder, cmp.Or(name, "main")+extension)
		if info, err := os.Stat(file); err == nil && (!info.IsDir() || folder == "vars" || folder == "defaults") {
			return file
		}
	}
	if asked {
		b.failed(value.Problemf(req.at, "Could not find specified file in role: %s/%s", folder, name))
	}
	return ""
}

// roleVars reads a role's vars or defaults, from a file or a folder of files.
func (b *builder) roleVars(req roleRequest, path, folder string) *value.Map {
	all := &value.Map{}
	root := b.roleFile(req, path, folder)
	if root == "" {
		return all
	}
	b.failed(filepath.WalkDir(root, func(file string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() || file != root && (entry.Name()[0] == '.' || strings.HasSuffix(file, "~") ||
			!slices.Contains([]string{".yml", ".yaml", ".json", ""}, filepath.Ext(file))) {
			return err
		}
		m, err := b.readVariables(file, req.at)
		all.Update(m)
		return err
	}))
	return all
}

func (b *builder) roleMeta(req roleRequest, path string) (dependencies *value.List, allowDuplicates bool) {
	var m *value.Map
	if file := b.roleFile(req, path, "meta"); file != "" {
		data, err := b.readFile(file, req.at)
		if m, _ = data.(*value.Map); !b.failed(err) && m == nil && !value.IsNull(data) {
			b.failed(value.Problemf(startOf(data, file), "The file %s must contain a mapping.", file))
		}
	}
	f := newFields(roleMetaKind, cmp.Or(m, &value.Map{}))
	f.take("galaxy_info") // describes the role, and changes nothing about a run
	f.refuse("collections")
	specs, _ := filepath.Glob(filepath.Join(path, "meta", "argument_specs.*"))
	if (f.take("argument_specs") != nil || len(specs) > 0) && req.checkArguments {
		f.fail(req.at, "The role '%s' has argument specs, and checking them is not supported.", req.name).
			WithRemedy("Use import_role or include_role with 'rolespec_validate: false'.")
	}
	dependencies = f.list("dependencies")
	allowDuplicates, _ = value.ParseBool(f.take("allow_duplicates"))
	b.failed(f.done())
	return dependencies, allowDuplicates
}
