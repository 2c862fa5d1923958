package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// runVariables are the magic variables that hold for a whole run.
func runVariables(o *Options) *value.Map {
	const major, minor, revision = 2, 19, 11
	full := value.Str(fmt.Sprintf("%d.%d.%d", major, minor, revision))
	tags := o.Flags.Tags
	if len(tags) == 0 {
		tags = []string{"all"}
	}
	var file value.Value = value.Null{}
	if o.Config.File != "" {
		file = value.Str(o.Config.File)
	}
	m := value.NewMap(12).
		Set("ansible_version", value.NewMap(5).Set("string", full).Set("full", full).
			Set("major", value.NewInt(major)).Set("minor", value.NewInt(minor)).Set("revision", value.NewInt(revision))).
		Set("ansible_check_mode", value.Bool(o.Flags.Check)).Set("ansible_diff_mode", value.Bool(o.Flags.Diff)).
		Set("ansible_forks", value.NewInt(o.Flags.Forks)).Set("ansible_verbosity", value.NewInt(o.Flags.Verbosity)).
		Set("ansible_run_tags", value.Strs(tags)).Set("ansible_skip_tags", value.Strs(o.Flags.SkipTags)).
		Set("ansible_inventory_sources", value.Strs(o.Inventory.Sources())).Set("ansible_config_file", file)
	if o.LimitText != "" {
		m.Set("ansible_limit", value.Str(o.LimitText))
	}
	return m
}

// frameOf gathers the layers of a task's context. public are the roles whose
// variables the whole play sees.
func frameOf(c *playbook.Context, public []*playbook.Role) *vars.Frame {
	f := &vars.Frame{}
	var export func(*playbook.Role)
	export = func(role *playbook.Role) {
		for _, dependency := range role.Dependencies {
			export(dependency)
		}
		f.Defaults, f.Task = appendUsed(f.Defaults, role.Defaults), appendUsed(f.Task, role.Vars)
	}
	for _, role := range public {
		export(role)
	}
	var chain []*playbook.Role
	for role := c.Role; role != nil; role = role.Parent {
		chain = append(chain, role)
	}
	for _, role := range slices.Backward(chain) {
		export(role)
		f.Task, f.Params = appendUsed(f.Task, role.Given), appendUsed(f.Params, role.Params)
	}
	f.Task, f.Params = append(f.Task, c.Vars...), append(f.Params, c.Params...)
	return f
}

func appendUsed(layers vars.Layers, layer *value.Map) vars.Layers {
	if layer.Len() == 0 {
		return layers
	}
	return append(layers, layer)
}

// searchPaths says where a task looks for files: in its roles, beside its file, and
// beside the playbook.
func searchPaths(play *playbook.Play, c *playbook.Context) template.Paths {
	var dirs []string
	for role := c.Role; role != nil; role = role.Parent {
		dirs = append(dirs, role.Path)
	}
	if len(c.Files) > 0 {
		dirs = append(dirs, filepath.Dir(c.Files[len(c.Files)-1]))
	}
	if !slices.Contains(dirs, play.Dir) {
		dirs = append(dirs, play.Dir)
	}
	return template.Paths{Search: dirs, Base: play.Dir}
}

// taskVariables are the magic variables that depend on the task.
func taskVariables(c *playbook.Context, paths template.Paths) *value.Map {
	m := value.NewMap(4).Set("ansible_search_path", value.Strs(paths.Search))
	if role := c.Role; role != nil {
		m.Set("role_name", value.Str(role.Name)).Set("ansible_role_name", value.Str(role.Name)).Set("role_path", value.Str(role.Path))
	}
	return m
}

// static evaluates v with what is known before any host is.
func (e *Engine) static(v value.Value, play *playbook.Play, c *playbook.Context) (value.Value, error) {
	scope, err := e.staticScope(context.Background(), play, c)
	if err != nil {
		return nil, err
	}
	return scope.Resolve(v)
}

func (e *Engine) staticScope(ctx context.Context, play *playbook.Play, c *playbook.Context) (*template.Scope, error) {
	frame, paths := frameOf(c, play.Roles), searchPaths(play, c)
	frame.Magic = vars.Layers{taskVariables(c, paths).Set("playbook_dir", value.Str(play.Dir))}
	frame.Play = vars.Layers{play.Vars}
	if err := e.readVarsFiles(ctx, play, nil, frame); err != nil {
		return nil, err
	}
	view, err := e.store.View(nil, frame)
	return e.Templates.Scope(ctx, view, paths), err
}

// readVarsFiles adds the play's vars_files to frame.Play. A name may use the
// variables of h, which may be nil, and of earlier files; while one of those is
// undefined, as facts are before they are gathered, the entry is passed over.
func (e *Engine) readVarsFiles(ctx context.Context, play *playbook.Play, h *host, frame *vars.Frame) error {
	paths := template.Paths{Search: []string{play.Dir}, Base: play.Dir}
	for _, entry := range play.VarsFiles {
		view, err := e.view(h, frame)
		if err != nil {
			return err
		}
		ev := evaluator{scope: e.Templates.Scope(ctx, view, paths)}
		names := ev.texts("vars_files", entry)
		if errors.Is(ev.err, template.ErrUndefined) {
			continue
		} else if ev.err != nil {
			return ev.err
		}
		file, err := e.readVarsFile(paths, names, value.PosOf(entry))
		if err != nil {
			return err
		}
		frame.Play = append(slices.Clip(frame.Play), file)
	}
	return nil
}

// readVarsFile reads the first of the named files that exists.
func (e *Engine) readVarsFile(paths template.Paths, names []string, at *value.Pos) (*value.Map, error) {
	for _, name := range names {
		if path, _ := paths.Find("vars", name); path != "" {
			data, err := e.loader.ReadFile(path, at)
			m, ok := data.(*value.Map)
			if err == nil && !ok && !value.IsNull(data) {
				err = value.Problemf(value.PosOf(data), "The file %s must contain a mapping of variables.", path)
			}
			return m, err
		}
	}
	problem := value.Problemf(at, "The vars file %s was not found.", strings.Join(names, " or "))
	problem.Err = playbook.ErrMissing
	return nil, problem
}

func (e *Engine) view(h *host, frame *vars.Frame) (vars.View, error) {
	if h == nil {
		return e.store.View(nil, frame)
	}
	return e.store.View(h.Host, frame)
}

// connectionFallback defines the connection variables that a task can always read.
func (e *Engine) connectionFallback(c *playbook.Context) *value.Map {
	keyword := func(k playbook.Keyword, setting config.Key) value.Value {
		return cmp.Or(c.Keywords[k], e.Flags.Keywords[k], e.Config.Get(setting).Value)
	}
	m := value.NewMap(4).Set("ansible_host", value.TrustedStr("{{ inventory_hostname }}")).
		Set("ansible_connection", keyword(playbook.Connection, config.DefaultTransport))
	for name, v := range map[string]value.Value{
		"ansible_user": keyword(playbook.RemoteUser, config.DefaultRemoteUser),
		"ansible_port": keyword(playbook.Port, config.DefaultRemotePort),
	} {
		// A keyword that is a template may itself use the variable.
		if !value.IsNull(v) && !template.IsTemplate(value.Text(v)) {
			m.Set(name, v)
		}
	}
	return m
}
