package engine

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// frameOf gathers the layers of a task's context. roles are those of the play.
func frameOf(c *playbook.Context, roles []*playbook.Role) *vars.Frame {
	f := &vars.Frame{}
	var export func(*playbook.Role)
	export = func(role *playbook.Role) {
		for _, dependency := range role.Dependencies {
			export(dependency)
		}
		f.Defaults, f.Task = appendUsed(f.Defaults, role.Defaults), appendUsed(f.Task, role.Vars)
	}
	for _, role := range roles {
		if role.Public {
			export(role)
		}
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
	if err := e.readVarsFiles(ctx, play, nil, frame, &sync.Map{}); err != nil {
		return nil, err
	}
	view, err := e.store.View(nil, frame)
	return e.Templates.Scope(ctx, view, paths), err
}

func (e *Engine) view(h *host, frame *vars.Frame) (vars.View, error) {
	if h == nil {
		return e.store.View(nil, frame)
	}
	return e.store.View(h.Host, frame)
}
