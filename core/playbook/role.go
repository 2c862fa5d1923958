package playbook

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/value"
)

// roleRequest is one mention of a role.
type roleRequest struct {
	name            string
	at              *value.Pos
	from            map[string]string // by folder: the file to read in place of main
	given, params   *value.Map
	parent          *Role
	distinct        string // what, beside its path, sets this use apart from others
	allowDuplicates bool
	public          bool
	checkArguments  bool
}

// playRole loads an entry of a play's roles keyword.
func (b *builder) playRole(entry value.Value, c Context) []Step {
	return b.roleEntry(entry, c, nil, true)
}

// roleEntry loads an entry of roles or of a role's dependencies.
func (b *builder) roleEntry(entry value.Value, c Context, parent *Role, public bool) []Step {
	m, ok := entry.(*value.Map)
	if !ok {
		m = &value.Map{Pos: value.PosOf(entry)}
		m.Set("role", entry)
	}
	f := newFields(roleKind, m)
	name := cmp.Or(f.take("role"), f.take("name"))
	c = c.inherit(f)
	req := roleRequest{at: m.Pos, given: f.vars(), params: &value.Map{}, parent: parent, public: public, checkArguments: true}
	for _, key := range f.rest() {
		param, _ := m.Get(key)
		req.params.Set(key, param)
		f.take(key)
	}
	if _, ok := name.(value.String); !ok {
		f.fail(nil, "Invalid role definition: a role needs a name.")
	}
	if b.failed(f.done()) {
		return nil
	}
	resolved, err := b.Static(name, b.play, &c)
	if b.failed(err) {
		return nil
	}
	when, _ := m.Get("when")
	tags, _ := m.Get("tags")
	req.name = value.Text(resolved)
	req.distinct, _ = value.JSON{SortKeys: true, KeepMarks: true}.Format(value.NewList(req.params, req.given, value.NewList(asList(when)...), value.NewList(splitTags(tags)...)))
	return b.role(req, c)
}

// roleTask loads the role that the arguments of import_role or include_role name.
func (b *builder) roleTask(f *fields, c Context, static bool) []Step {
	flag := func(name string, otherwise bool) bool {
		v := f.take(name)
		set, ok := value.ParseBool(v)
		if v != nil && !ok {
			f.fail(nil, "The option '%s' must be true or false.", name)
		}
		return set || v == nil && otherwise
	}
	name := cmp.Or(f.take("name"), f.take("role"))
	req := roleRequest{
		name: value.Text(name), at: f.m.Pos, from: map[string]string{},
		allowDuplicates: flag("allow_duplicates", true), public: flag("public", static), checkArguments: flag("rolespec_validate", true),
	}
	for _, folder := range []string{"tasks", "handlers", "vars", "defaults"} {
		if file := f.take(folder + "_from"); file != nil {
			req.from[folder] = value.Text(file)
			req.distinct += folder + "=" + value.Text(file) + " "
		}
	}
	if name == nil {
		f.fail(nil, "'name' is a required field for %s.", f.kind)
	}
	if b.failed(f.done()) {
		return nil
	}
	if outer := c.Role; outer != nil { // the including role's variables stay in sight
		req.parent = outer
	}
	return b.role(req, c)
}

// role loads a role: its dependencies' steps, then its own.
func (b *builder) role(req roleRequest, c Context) []Step {
	path, err := b.findRole(req)
	if b.failed(err) {
		return nil
	}
	depth := 0
	for outer := req.parent; outer != nil; outer = outer.Parent {
		if depth++; depth > maxDepth || len(b.errs) > maxDepth {
			b.failed(value.Problemf(req.at, "Roles are nested more than %d deep.", maxDepth).WithRemedy("Check whether '" + req.name + "' depends on itself."))
			return nil
		}
	}
	role := &Role{Name: req.name, Path: path, Given: req.given, Params: req.params, Parent: req.parent}
	if strings.Contains(req.name, "/") && !strings.HasSuffix(path, "/roles/"+req.name) {
		role.Name = filepath.Base(path)
	}
	role.Defaults, role.Vars = b.roleVars(req, path, "defaults"), b.roleVars(req, path, "vars")
	dependencies, allowDuplicates := b.roleMeta(req, path)
	if !allowDuplicates && !req.allowDuplicates {
		role.Identity = path + " " + req.distinct
	}
	c.Role = role
	var steps []Step
	for _, entry := range dependencies {
		loaded := b.roleEntry(entry, c, role, false)
		if len(loaded) > 0 {
			role.Dependencies = append(role.Dependencies, loaded[len(loaded)-1].(*Block).Role)
		}
		steps = append(steps, loaded...)
	}
	if req.public {
		b.declared.Roles = append(b.declared.Roles, role)
	}
	if file := b.roleFile(req, path, "handlers"); file != "" {
		b.handlers(b.itemsIn(file, req.at, c))
	}
	own := &Block{Role: role}
	if file := b.roleFile(req, path, "tasks"); file != "" {
		own.Tasks = b.stepsIn(file, req.at, c)
	}
	return append(steps, own)
}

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
		data, err := b.ReadFile(file, req.at)
		m, ok := data.(*value.Map)
		if err == nil && !ok && !value.IsNull(data) {
			return value.Problemf(value.PosOf(data), "The file %s must contain a mapping of variables.", file)
		}
		all.Update(m)
		return err
	}))
	return all
}

func (b *builder) roleMeta(req roleRequest, path string) (dependencies []value.Value, allowDuplicates bool) {
	var m *value.Map
	if file := b.roleFile(req, path, "meta"); file != "" {
		data, err := b.ReadFile(file, req.at)
		b.failed(err)
		m, _ = data.(*value.Map)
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
