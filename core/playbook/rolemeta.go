package playbook

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"shevek/core/value"
)

// roleMeta is what a role's meta folder says.
type roleMeta struct {
	dependencies    *value.List
	allowDuplicates bool
	collections     []string
	specs           *value.Map // by entry point
}

func (b *builder) roleMeta(req roleRequest, dir string) roleMeta {
	f := newFields(roleMetaKind, cmp.Or(b.metaFile(req, dir, "main"), &value.Map{}))
	f.take("galaxy_info") // describes the role, and changes nothing about a run
	f.take("argument_specs")
	meta := roleMeta{
		dependencies: f.list("dependencies"), allowDuplicates: f.flag("allow_duplicates", false), collections: f.collections(),
		specs: value.Field[*value.Map](cmp.Or(b.metaFile(req, dir, "argument_specs"), f.m), "argument_specs"),
	}
	b.failed(f.done())
	return meta
}

// metaFile returns the mapping in a file of a role's meta folder, or nil.
func (b *builder) metaFile(req roleRequest, dir, name string) *value.Map {
	file := b.firstFile(filepath.Join(dir, "meta", name), false, ".yml", ".yaml", ".json", "")
	if file == "" {
		return nil
	}
	data, err := b.data(file, req.at)
	m, _ := data.(*value.Map)
	if !b.failed(err) && m == nil && !value.IsNull(data) {
		b.failed(value.Problemf(startOf(data, file), "The file %s must contain a mapping.", file))
	}
	return m
}

// asRoleEntry turns a dependency that is written as ansible-galaxy takes it into an
// entry of roles. Where to get the role is of no concern once it is installed.
func asRoleEntry(dependency value.Value) value.Value {
	entry, _ := dependency.(*value.Map)
	source, ok := entry.Get("src")
	if !ok || entry.Has("role") || entry.Has("name") {
		return dependency
	}
	name, rest, _ := strings.Cut(value.Text(source), ",") // SOURCE,VERSION,NAME
	if _, given, _ := strings.Cut(rest, ","); given != "" {
		name = strings.TrimSpace(given)
	} else if strings.Contains(name, "://") || strings.Contains(name, "@") {
		name = strings.TrimSuffix(strings.TrimSuffix(path.Base(name), ".git"), ".tar.gz")
	}
	return entry.Clone().Set("name", value.Str(name))
}

// validation returns the task that checks a role's variables against the spec of its
// entry point, or nil if that has none.
func (meta roleMeta) validation(req roleRequest, c Context) *Task {
	entry := cmp.Or(req.from["tasks"], "main")
	spec := value.Field[*value.Map](meta.specs, entry)
	if spec.Len() == 0 || !req.checkArguments {
		return nil
	}
	name := "Validating arguments against arg spec '" + entry + "'"
	if summary, ok := spec.Get("short_description"); ok {
		name += " - " + value.Text(summary)
	}
	args := value.NewMap(3).Set("argument_spec", cmp.Or(value.Field[*value.Map](spec, "options"), &value.Map{})).
		Set("provided_arguments", cmp.Or(req.params, &value.Map{})).
		Set("validate_args_context", value.NewMap(4).Set("type", value.Str("role")).Set("name", value.Str(c.Role.Name)).
			Set("argument_spec_name", value.Str(entry)).Set("path", value.Str(c.Role.Path)))
	c.Tags = extend(c.Tags, value.Value(value.Str("always")))
	return validationTask(c, spec.Pos, value.TrustedStr(name), args)
}
