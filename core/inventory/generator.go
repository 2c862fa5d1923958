package inventory

import (
	"shevek/core/config"
	"shevek/core/template"
	"shevek/core/value"
)

// generate is the generator plugin: a host for each combination of its layers.
func (f *file) generate(options *value.Map) (err error) {
	f.warnUnknownOptions(options, "plugin", "hosts", "layers", "use_extra_vars")
	o := pluginOptions{options, &err}
	host := pluginOptions{o.mapping("hosts"), &err}
	layers := pluginOptions{o.mapping("layers"), &err}
	if err == nil && (host.Map == nil || layers.Map == nil) {
		return value.Problemf(options.Pos, "A generator needs 'hosts' and 'layers'.")
	}
	var extra *value.Map
	if o.flag("use_extra_vars", f.Config.Bool(config.GeneratorUseExtraVars)) {
		extra = f.ExtraVars
	}
	names := layers.Names()
	choices := make([][]value.Value, len(names))
	total := 1
	limit := f.Config.Int(config.InventoryMaxRange)
	for i, name := range names {
		if list := option[*value.List](layers, name, "a list"); list != nil {
			choices[i] = list.Items
		}
		total *= len(choices[i])
		if total > limit {
			return value.Problemf(layers.Pos, "These layers make more than %d hosts.", limit).
				WithRemedy("Correct them, or raise inventory_max_range in [shevek].").OverLimit()
		}
	}
	for n := 0; err == nil && n < total; n++ {
		vars := value.NewMap(len(names))
		for i, rest := len(names)-1, n; i >= 0; i, rest = i-1, rest/len(choices[i]) {
			vars.Set(names[i], choices[i][rest%len(choices[i])])
		}
		if failure := f.generateHost(f.scope(vars.Update(extra)), host); failure != nil {
			return failure
		}
	}
	return err
}

func generatedName(scope *template.Scope, entry pluginOptions) (string, error) {
	if !entry.Has("name") {
		return "", value.Problemf(value.PosOf(entry.Map), "Each host and parent of a generator needs a 'name'.")
	}
	v, err := scope.Resolve(entry.value("name"))
	if err != nil {
		return "", err
	}
	name, ok := v.(value.String)
	if !ok || name.Text == "" {
		return "", value.Problemf(entry.KeyPos("name"), "A name must be text, not %s.", value.Repr(v))
	}
	return name.Text, nil
}

func (f *file) generateHost(scope *template.Scope, entry pluginOptions) error {
	name, err := generatedName(scope, entry)
	if err != nil {
		return err
	}
	h := f.addHost(name, f.origin, nil)
	return f.generateParents(scope, entry, func(parent *group) error {
		parent.add(h)
		return nil
	})
}

func (f *file) generateParents(scope *template.Scope, child pluginOptions, join func(*group) error) error {
	for _, entry := range child.mappings("parents") {
		if *entry.err != nil {
			return *entry.err
		}
		name, err := generatedName(scope, entry)
		if err != nil {
			return err
		}
		g := f.addGroup(f.groupName(name))
		if err := generateVars(scope, g, entry.mapping("vars")); err != nil {
			return err
		}
		if err := join(g); err != nil {
			return err
		}
		if err := f.generateParents(scope, entry, func(parent *group) error { return parent.addChild(g, entry.Pos) }); err != nil {
			return err
		}
	}
	return nil
}

// generateVars evaluates the values that are text. A group meets the same
// variables once for each of its hosts, and keeps one layer of them.
func generateVars(scope *template.Scope, g *group, given *value.Map) error {
	vars := given.Clone()
	for _, e := range given.Entries() {
		if _, isText := e.Value.(value.String); isText {
			v, err := scope.Resolve(e.Value)
			if err != nil {
				return err
			}
			vars.Put(e.Key, markUntrusted(v))
		}
	}
	if last := len(g.vars) - 1; last >= 0 && vars.Len() > 0 && g.vars[last].Pos == vars.Pos {
		g.vars = g.vars[:last]
	}
	return g.addVars(vars)
}
