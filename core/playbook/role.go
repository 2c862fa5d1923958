package playbook

import (
	"cmp"
	"path/filepath"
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
	into            *Declared // takes the role and its handlers
	dependency      bool
	checkArguments  bool
}

// roleEntry loads an entry of roles or of a role's dependencies. req says
// what the list that holds it does.
func (b *builder) roleEntry(entry value.Value, c Context, req roleRequest) []Step {
	m, ok := entry.(*value.Map)
	if !ok {
		m = &value.Map{Pos: cmp.Or(value.PosOf(entry), req.at)}
		m.Set("role", entry)
	}
	f := newFields(roleKind, m)
	name := cmp.Or(f.take("role"), f.take("name"))
	c = b.inherit(c, f)
	req.at, req.given, req.params, req.checkArguments = m.Pos, f.vars(), &value.Map{}, true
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
	resolved, err := b.static(name, &c)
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
		name: value.Text(name), at: f.m.Pos, from: map[string]string{}, into: &b.imported,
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
	req.parent = c.Role // the including role's variables stay in sight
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
	role := &Role{Name: req.name, Path: path, Given: req.given, Params: req.params, Parent: req.parent, Public: req.public, Dependency: req.dependency}
	b.failed(b.checkPlugins(path, req.at))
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
	for _, entry := range dependencies.Items {
		loaded := b.roleEntry(entry, c, roleRequest{at: dependencies.Pos, parent: role, into: req.into, dependency: true})
		if len(loaded) > 0 {
			role.Dependencies = append(role.Dependencies, loaded[len(loaded)-1].(*Block).Role)
		}
		steps = append(steps, loaded...)
	}
	own := &Block{Role: role}
	if file := b.roleFile(req, path, "tasks"); file != "" {
		own.Tasks = b.stepsIn(file, req.at, c)
	}
	if file := b.roleFile(req, path, "handlers"); file != "" {
		handlers := b.handlers(b.itemsIn(file, req.at, c))
		req.into.Handlers = append(req.into.Handlers, handlers...)
	}
	if !req.dependency {
		req.into.Roles = append(req.into.Roles, role)
	}
	return append(steps, own)
}
