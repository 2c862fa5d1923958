package playbook

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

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
	allowDuplicates *bool  // nil if the role decides
	public          bool
	into            *Declared // takes the role and its handlers
	dependency      bool
	checkArguments  bool
	isRepeat        bool // it is being loaded for a Repeat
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
	req.at = m.Pos
	req.given = f.vars()
	req.params = &value.Map{}
	req.checkArguments = true
	b.observeKeywords(f)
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
	req.distinct = fingerprint(req.params, req.given, value.NewList(asList(when)...), value.NewList(splitTags(tags)...))
	return b.role(req, c)
}

// fingerprint is equal for equal values.
func fingerprint(values ...value.Value) string {
	text, err := value.JSON{SortKeys: true, KeepMarks: true}.Format(value.NewList(values...))
	if err != nil { // keys that cannot be sorted
		return value.Repr(value.NewList(values...))
	}
	return text
}

// roleTask loads the role that the arguments of import_role or include_role name. own
// are the task's variables, which set this use of the role apart.
func (b *builder) roleTask(f *fields, c Context, static bool, own ...value.Value) []Step {
	name := cmp.Or(f.take("name"), f.take("role"))
	req := roleRequest{
		name: value.Text(name), at: f.m.Pos, from: map[string]string{}, into: &b.imported,
		allowDuplicates: new(f.flag("allow_duplicates", true)), public: f.flag("public", static && !b.PrivateRoles || b.PublicIncludes),
		checkArguments: f.flag("rolespec_validate", true),
	}
	own = slices.DeleteFunc(own, func(v value.Value) bool { return !value.Truth(v) })
	if len(own) > 0 {
		req.distinct = fingerprint(own...)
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
	role, err := b.findRole(req, c.Collections)
	if b.failed(err) {
		return nil
	}
	depth := 0
	for outer := req.parent; outer != nil; outer = outer.Parent {
		depth++
		if depth > maxDepth || len(b.errs) > maxDepth {
			b.failed(&value.Problem{
				Summary: fmt.Sprintf("Roles are nested more than %d deep.", maxDepth), Remedy: "Check whether '" + req.name + "' depends on itself.",
				Pos: req.at, Err: ErrMeaning,
			})
			return nil
		}
	}
	path := role.Path
	role.Identity = path + " " + role.Name + " " + req.distinct
	if first := b.memory.first[role.Identity]; first != nil && req.dependency && !req.isRepeat {
		return []Step{b.repeat(first, req, c)}
	}
	singular := b.singular
	role.Given = req.given
	role.Params = req.params
	role.Parent = req.parent
	role.Public = req.public
	role.Dependency = req.dependency
	b.Plugins.AddDir(path)
	role.Defaults = b.roleVars(req, path, "defaults")
	role.Vars = b.roleVars(req, path, "vars")
	if b.Observer != nil {
		b.Observer.Role(role)
	}
	meta := b.roleMeta(req, path)
	role.Repeats = *cmp.Or(req.allowDuplicates, &meta.allowDuplicates)
	sum := sha256.Sum256([]byte(role.Identity))
	role.UUID = fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
	c.Via = nil
	// A role does not inherit the play's collections.
	c.Role = role
	c.Collections = meta.collections
	if own := cmp.Or(role.Collection, c.DefaultCollection); own != "" {
		c.Collections = slices.Concat([]string{own}, c.Collections)
	}
	var steps []Step
	for _, entry := range meta.dependencies.Items {
		loaded := b.roleEntry(asRoleEntry(entry), c, roleRequest{at: meta.dependencies.Pos, parent: role, into: req.into, dependency: true})
		if len(loaded) > 0 {
			role.Dependencies = append(role.Dependencies, roleOf(loaded[len(loaded)-1]))
		}
		steps = append(steps, loaded...)
	}
	own := &Block{Role: role}
	if check := meta.validation(req, c); check != nil {
		own.Tasks = append(own.Tasks, check)
	}
	if file := b.roleFile(req, path, "tasks"); file != "" {
		own.Tasks = append(own.Tasks, b.stepsIn(file, req.at, c)...)
	}
	if file := b.roleFile(req, path, "handlers"); file != "" {
		b.addHandlers(req.into, b.handlers(b.itemsIn(file, req.at, c)))
	}
	if !req.dependency {
		b.singular++
		req.into.Roles = append(req.into.Roles, role)
	} else if b.singular == singular && len(role.Dependencies) > 0 && !req.isRepeat {
		b.memory.first[role.Identity] = role
	}
	return append(steps, own)
}

func (b *builder) addHandlers(into *Declared, handlers []*Task) {
	for _, handler := range handlers {
		into.pending = append(into.pending, handler)
		if !isHiddenByLater(handler) {
			b.singular++
		}
	}
}

// roleOf takes the last step of a role's.
func roleOf(last Step) *Role {
	if r, isRepeat := last.(*Repeat); isRepeat {
		return r.First
	}
	return last.(*Block).Role
}
