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

// roleLayer is the variables that a role has in its folders, or those that it is given.
type roleLayer struct {
	role  *playbook.Role
	given bool
}

// layersOf returns the layers of some roles, each after those of its dependencies. Many paths may lead to a role,
// and the last hides the others. Where mappings are merged the first counts too, for the order of their keys.
func (e *Engine) layersOf(roles []*playbook.Role) []roleLayer {
	var layers []roleLayer
	seen := map[*playbook.Role]bool{}
	var addLast, addFirst func(*playbook.Role)
	addLast = func(role *playbook.Role) {
		if !seen[role] {
			seen[role] = true
			layers = append(layers, roleLayer{role: role})
			for _, dependency := range slices.Backward(role.Dependencies) {
				addLast(dependency)
			}
		}
	}
	for _, role := range slices.Backward(roles) {
		layers = append(layers, roleLayer{role, true})
		addLast(role)
	}
	slices.Reverse(layers)
	if !e.store.MergeMaps {
		return layers
	}
	last := layers
	layers = nil
	clear(seen)
	addFirst = func(role *playbook.Role) {
		if !seen[role] {
			seen[role] = true
			for _, dependency := range role.Dependencies {
				addFirst(dependency)
			}
			layers = append(layers, roleLayer{role: role})
		}
	}
	for _, role := range roles {
		addFirst(role)
		layers = append(layers, roleLayer{role, true})
	}
	return append(layers, last...)
}

// export adds to f the variables of roles and of their dependencies, and with withGiven those that roles are given.
func (e *Engine) export(f *vars.Frame, roles []*playbook.Role, withGiven bool) {
	if len(roles) == 0 {
		return
	}
	for _, layer := range e.layersOf(roles) {
		if !layer.given {
			f.Defaults = appendUsed(f.Defaults, layer.role.Defaults)
			f.Task = appendUsed(f.Task, layer.role.Vars)
		} else if withGiven {
			f.Task = appendUsed(f.Task, layer.role.Given)
		}
	}
}

// publish returns public with the variables of those roles that are public.
func (e *Engine) publish(public vars.Frame, roles []*playbook.Role) vars.Frame {
	f := vars.Frame{Defaults: slices.Clip(public.Defaults), Task: slices.Clip(public.Task)}
	e.export(&f, slices.DeleteFunc(slices.Clone(roles), func(role *playbook.Role) bool { return !role.Public }), false)
	if !e.store.MergeMaps { // the last use of a role hides the others
		f.Defaults = lastOfEach(f.Defaults)
		f.Task = lastOfEach(f.Task)
	}
	return f
}

func lastOfEach(layers vars.Layers) (kept vars.Layers) {
	seen := map[*value.Map]bool{}
	for _, layer := range slices.Backward(layers) {
		if !seen[layer] {
			kept = append(kept, layer)
			seen[layer] = true
		}
	}
	slices.Reverse(kept)
	return kept
}

// frameOf gathers the layers of a task's context, over those of the play's public roles.
func (e *Engine) frameOf(c *playbook.Context, public vars.Frame) *vars.Frame {
	f := &vars.Frame{Defaults: slices.Clip(public.Defaults), Task: slices.Clip(public.Task)}
	var chain []*playbook.Role
	for role := c.Role; role != nil; role = role.Parent {
		chain = append(chain, role)
	}
	slices.Reverse(chain)
	e.export(f, chain, true)
	for _, role := range chain {
		f.Params = appendUsed(f.Params, role.Params)
	}
	f.Task = append(f.Task, c.Vars...)
	f.Params = append(f.Params, c.Params...)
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
	if len(play.VarsFiles) == 0 && playbook.IsLiteral(v) { // gathering the variables costs as much as the play has roles
		return v, nil
	}
	scope, err := e.staticScope(context.Background(), play, c)
	if err != nil {
		return nil, err
	}
	return scope.Resolve(v)
}

func (e *Engine) staticScope(ctx context.Context, play *playbook.Play, c *playbook.Context) (*template.Scope, error) {
	frame := e.frameOf(c, e.publish(vars.Frame{}, play.Roles))
	paths := searchPaths(play, c)
	frame.Magic = vars.Layers{taskVariables(c, paths).Set("playbook_dir", value.Str(play.Dir))}
	frame.Play = vars.Layers{play.Vars}
	if err := e.readVarsFiles(ctx, play, nil, frame, &sync.Map{}); err != nil {
		return nil, err
	}
	view, err := e.store.View(nil, frame)
	return e.Templates.Scope(ctx, view, paths), err
}
