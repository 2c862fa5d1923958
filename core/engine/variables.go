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

// export adds the variables of a role and of its dependencies to f.
func export(f *vars.Frame, role *playbook.Role) {
	for _, dependency := range role.Dependencies {
		export(f, dependency)
	}
	f.Defaults = appendUsed(f.Defaults, role.Defaults)
	f.Task = appendUsed(f.Task, role.Vars)
}

// publish returns public with the variables of those roles that are public.
func (e *Engine) publish(public vars.Frame, roles []*playbook.Role) vars.Frame {
	f := vars.Frame{Defaults: slices.Clip(public.Defaults), Task: slices.Clip(public.Task)}
	for _, role := range roles {
		if role.Public {
			export(&f, role)
		}
	}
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
func frameOf(c *playbook.Context, public vars.Frame) *vars.Frame {
	f := &vars.Frame{Defaults: slices.Clip(public.Defaults), Task: slices.Clip(public.Task)}
	var chain []*playbook.Role
	for role := c.Role; role != nil; role = role.Parent {
		chain = append(chain, role)
	}
	for _, role := range slices.Backward(chain) {
		export(f, role)
		f.Task = appendUsed(f.Task, role.Given)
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
	if len(play.VarsFiles) == 0 && isLiteral(v) { // gathering the variables costs as much as the play has roles
		return v, nil
	}
	scope, err := e.staticScope(context.Background(), play, c)
	if err != nil {
		return nil, err
	}
	return scope.Resolve(v)
}

// isLiteral is true for text, and a mapping of it, that has no template.
func isLiteral(v value.Value) bool {
	if m, ok := v.(*value.Map); ok {
		return !slices.ContainsFunc(m.Entries(), func(e value.Entry) bool { return !isLiteral(e.Key) || !isLiteral(e.Value) })
	}
	text, ok := v.(value.String)
	return ok && !template.IsTemplate(text.Text)
}

func (e *Engine) staticScope(ctx context.Context, play *playbook.Play, c *playbook.Context) (*template.Scope, error) {
	frame := frameOf(c, e.publish(vars.Frame{}, play.Roles))
	paths := searchPaths(play, c)
	frame.Magic = vars.Layers{taskVariables(c, paths).Set("playbook_dir", value.Str(play.Dir))}
	frame.Play = vars.Layers{play.Vars}
	if err := e.readVarsFiles(ctx, play, nil, frame, &sync.Map{}); err != nil {
		return nil, err
	}
	view, err := e.store.View(nil, frame)
	return e.Templates.Scope(ctx, view, paths), err
}
