package playbook

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// findRole returns a role with its names and path.
func (b *builder) findRole(req roleRequest, collections []string) (*Role, error) {
	beside := ""
	if req.parent != nil {
		beside = req.parent.Path
	}
	found, err := remember(b, fmt.Sprintf("role %q %q %q", req.name, collections, beside), func() (*Role, error) { return b.searchRole(req, collections) })
	if err != nil {
		return nil, err
	}
	return new(*found), nil
}

func (b *builder) searchRole(req roleRequest, collections []string) (*Role, error) {
	if path, collection := b.inCollections(req.name, collections, "roles", ""); path != "" {
		return &Role{Name: strings.TrimPrefix(req.name, collection+"."), Path: path, Collection: collection}, nil
	}
	dirs := append([]string{filepath.Join(b.play.Dir, "roles")}, b.RolesPath...)
	if req.parent != nil {
		dirs = append(dirs, filepath.Dir(req.parent.Path))
	}
	dirs = append(dirs, b.play.Dir)
	for _, dir := range dirs {
		if path := under(dir, req.name); isDir(path) {
			return &Role{Name: req.name, Path: realPath(path)}, nil
		}
	}
	if path, err := filepath.Abs(req.name); err == nil && isDir(path) {
		return &Role{Name: filepath.Base(path), Path: realPath(path)}, nil
	}
	return nil, missing(req.at, "the role '%s' was not found in %s", req.name, strings.Join(slices.Concat(collections, dirs), ":")).
		WithRemedy("If it is in a requirements file, install it with: shevek galaxy install -r FILE")
}

// realPath follows links, so that a linked role finds its neighbours where it really is.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	return path
}

// roleFile returns the path of main, or of the file asked for in its place, in one
// of a role's folders. It is "" if there is none.
func (b *builder) roleFile(req roleRequest, path, folder string) string {
	name, asked := req.from[folder]
	extensions := []string{".yml", ".yaml", ".json", ""}
	if asked {
		extensions = append([]string{""}, extensions[:3]...)
	}
	file := b.firstFile(under(filepath.Join(path, folder), cmp.Or(name, "main")), folder == "vars" || folder == "defaults", extensions...)
	switch {
	case file == "" && asked:
		problem := value.Problemf(req.at, "Could not find specified file in role: %s/%s", folder, name)
		problem.Err = ErrNoRoleFile
		b.failed(problem)
	case file != "" && !strings.HasPrefix(file, filepath.Join(path, folder)+"/"):
		b.failed(value.Problemf(req.at, "Failed loading '%s' for role (%s) as it is not inside the expected role path: %s", file, req.name, filepath.Join(path, folder)))
		return ""
	}
	return file
}

// firstFile returns stem with the first extension under which it exists, or "".
func (b *builder) firstFile(stem string, orFolder bool, extensions ...string) string {
	for _, extension := range extensions {
		info, _ := remember(b, "stat "+stem+extension, func() (os.FileInfo, error) {
			info, _ := os.Stat(stem + extension) // that there is none is an answer too
			return info, nil
		})
		if info != nil && (orFolder || !info.IsDir()) {
			return stem + extension
		}
	}
	return ""
}

// roleVars reads a role's vars or defaults, from a file or a folder of files.
func (b *builder) roleVars(req roleRequest, path, folder string) *value.Map {
	root := b.roleFile(req, path, folder)
	if root == "" {
		return &value.Map{}
	}
	variables, _ := remember(b, "variables "+root, func() (*value.Map, error) { return b.variablesAt(root, req.at), nil })
	return variables // every use of the role shares it
}

func (b *builder) variablesAt(root string, at *value.Pos) *value.Map {
	read := func(file string) *value.Map {
		m, err := b.readVariables(file, at)
		b.failed(err)
		return cmp.Or(m, &value.Map{})
	}
	if !isDir(root) {
		return read(root)
	}
	files, err := inventory.VarsFilesIn(root, []string{".yml", ".yaml", ".json"})
	b.failed(err)
	layers := make([]*value.Map, len(files))
	for i, file := range files {
		layers[i] = read(file)
	}
	return inventory.Merge(layers, b.MergeMaps)
}
