package inventory

import (
	"cmp"
	"slices"

	"shevek/core/config"
	"shevek/core/template"
	"shevek/core/value"
)

func (f *file) scope(vars *value.Map) *template.Scope {
	return f.Templates.Scope(f.ctx, template.MapVars{Map: vars}, template.Paths{Base: f.Config.Dir()})
}

// pluginOptions reads typed options from a plugin's file, and keeps the first fault.
type pluginOptions struct {
	*value.Map
	err *error
}

func option[T value.Value](o pluginOptions, name, kind string) (v T) {
	given, _ := o.Get(name)
	v, ok := given.(T)
	if !ok && !value.IsNull(given) && *o.err == nil {
		*o.err = value.Problemf(o.KeyPos(name), "'%s' must be %s, not a %s.", name, kind, given.Type())
	}
	return v
}

func (o pluginOptions) mapping(name string) *value.Map {
	return option[*value.Map](o, name, "a mapping")
}

// mappings reads a list of mappings.
func (o pluginOptions) mappings(name string) []pluginOptions {
	var all []pluginOptions
	for _, item := range cmp.Or(option[*value.List](o, name, "a list"), &value.List{}).Items {
		m, ok := item.(*value.Map)
		if !ok && *o.err == nil {
			*o.err = value.Problemf(o.KeyPos(name), "Each item of '%s' must be a mapping, not a %s.", name, item.Type())
		}
		all = append(all, pluginOptions{m, o.err})
	}
	return all
}

func (o pluginOptions) value(name string) value.Value {
	v, _ := o.Get(name)
	return v
}

func (o pluginOptions) flag(name string, usual bool) bool {
	v := o.value(name)
	if value.IsNull(v) {
		return usual
	}
	on, ok := value.ParseBool(v)
	if !ok && *o.err == nil {
		*o.err = value.Problemf(o.KeyPos(name), "The option '%s' must be true or false.", name)
	}
	return on
}

func (o pluginOptions) text(name, usual string) string {
	if v := o.value(name); !value.IsNull(v) {
		return value.Text(v)
	}
	return usual
}

func (f *file) warnUnknownOptions(options *value.Map, known ...string) {
	for _, name := range options.Names() {
		if !slices.Contains(known, name) {
			f.Warn(value.Problemf(options.KeyPos(name), "This plugin has no option '%s'.", name).WithRemedy(value.DidYouMean(name, known)))
		}
	}
}

// constructor is the constructed plugin: it adds variables and groups to the
// hosts of earlier sources.
type constructor struct {
	*file
	compose, conditions      *value.Map
	keyed                    []pluginOptions
	extra                    *value.Map
	dirs                     []string
	facts                    *value.Map // of the host in hand
	strict, leadingSeparator bool
}

func (f *file) construct(options *value.Map) (err error) {
	f.warnUnknownOptions(options, "plugin", "compose", "groups", "keyed_groups", "strict", "leading_separator", "use_extra_vars", "use_vars_plugins")
	o := pluginOptions{options, &err}
	c := constructor{
		file: f, compose: o.mapping("compose"), conditions: o.mapping("groups"), keyed: o.mappings("keyed_groups"),
		strict: o.flag("strict", false), leadingSeparator: o.flag("leading_separator", true),
	}
	if o.flag("use_extra_vars", f.Config.Bool(config.InventoryUseExtraVars)) {
		c.extra = f.ExtraVars
	}
	if o.flag("use_vars_plugins", false) {
		c.dirs = f.readDirs
	}
	for i := 0; err == nil && i < len(f.hosts); i++ {
		if err := c.constructHost(f.hosts[i]); err != nil {
			return err
		}
	}
	return err
}

// varsOf gives what is known of a host so far. The inventory is not reconciled
// yet, so the variables of all apply only where a source has said so.
func (c *constructor) varsOf(h *Host) (plain, withExtra *template.Scope, err error) {
	s := c.newStack()
	groups := h.byPrecedence()
	s.inline(groups)
	s.groupFiles(c.dirs, groups)
	s.host(h, c.dirs, nil)
	vars := c.Merge(append(s.layers, c.facts)).Set("inventory_hostname", value.Str(h.Name)).
		Set("inventory_hostname_short", value.Str(h.ShortName())).Set("group_names", value.Strs(c.groupNames(h)))
	plain = c.scope(vars)
	if c.extra == nil {
		return plain, plain, s.err
	}
	return plain, c.scope(c.Merge([]*value.Map{vars, c.extra})), s.err
}

func evaluate(scope *template.Scope, expression value.Value) (value.Value, error) {
	text, ok := expression.(value.String)
	if !ok {
		return nil, value.Problemf(nil, "An expression must be text, not %s.", value.Repr(expression))
	}
	return scope.Expression(text)
}

// tolerate returns err only under strict: true.
func (c *constructor) tolerate(err error, pos *value.Pos, doing string) error {
	problem := value.Because(err, pos, doing)
	if c.strict {
		return problem
	}
	c.Verbose(3, "%s", problem.Message())
	return nil
}

func (c *constructor) constructHost(h *Host) (err error) {
	if c.CachedFacts != nil {
		if c.facts, err = c.CachedFacts(h.Name); err != nil {
			return err
		}
	}
	if err := c.composeVars(h); err != nil {
		return err
	}
	plain, withExtra, err := c.varsOf(h)
	if err != nil {
		return err
	}
	for name, condition := range c.conditions.All() {
		if holds, err := plain.Condition(condition); err != nil {
			if err := c.tolerate(err, c.conditions.KeyPos(name), "Could not add host "+h.Name+" to group "+name); err != nil {
				return err
			}
		} else if holds {
			c.addGroup(SafeGroupName(name)).add(h)
		}
	}
	for _, entry := range c.keyed {
		if err := c.keyedGroups(h, entry, plain, withExtra); err != nil {
			return err
		}
	}
	return nil
}

func (c *constructor) composeVars(h *Host) error {
	if c.compose.Len() == 0 {
		return nil
	}
	_, scope, err := c.varsOf(h)
	if err != nil {
		return err
	}
	composed := value.NewMap(c.compose.Len())
	for _, e := range c.compose.Entries() {
		if v, err := evaluate(scope, e.Value); err == nil {
			if secretWords().MatchString(value.Text(e.Value)) {
				v = markSecret(v)
			}
			composed.Put(e.Key, markUntrusted(v))
		} else if err := c.tolerate(err, value.PosOf(e.Key), "Could not set "+value.Text(e.Key)+" for host "+h.Name); err != nil {
			return err
		}
	}
	h.addVars(composed)
	return nil
}

func (c *constructor) keyedGroups(h *Host, entry pluginOptions, plain, withExtra *template.Scope) error {
	doing := "Could not generate a group for host " + h.Name
	key, err := evaluate(withExtra, entry.value("key"))
	if err != nil {
		return c.tolerate(err, entry.Pos, doing)
	}
	names, err := keyedNames(key, entry)
	if err != nil {
		return err
	}
	if len(names) == 0 && isBlank(key) {
		return c.tolerate(value.Problemf(nil, "The key is empty."), entry.Pos, doing)
	}
	var parent value.Value
	if given := entry.value("parent_group"); len(names) > 0 && value.Truth(given) {
		if parent, err = plain.Resolve(given); err != nil {
			return c.tolerate(err, entry.Pos, doing)
		}
	}
	prefix := entry.text("prefix", "")
	if prefix != "" || c.leadingSeparator {
		prefix += entry.text("separator", "_")
	}
	for _, name := range names {
		if prefix+name == "" {
			return value.Problemf(entry.Pos, "%s: its name would be empty.", doing)
		}
		g := c.addGroup(SafeGroupName(prefix + name))
		g.add(h)
		if value.Truth(parent) {
			if err := c.addGroup(SafeGroupName(value.Text(parent))).addChild(g, entry.Pos); err != nil {
				return err
			}
		}
	}
	return nil
}

func isBlank(v value.Value) bool { return value.IsNull(v) || value.Equal(v, value.Str("")) }

// keyedNames returns the names, without their prefix, of the groups that a key gives.
func keyedNames(key value.Value, entry pluginOptions) ([]string, error) {
	fallback := entry.value("default_value")
	separator := entry.text("separator", "_")
	if !value.IsNull(fallback) && !value.IsNull(entry.value("trailing_separator")) {
		return nil, value.Problemf(entry.Pos, "A keyed group can have default_value or trailing_separator, not both.")
	}
	orFallback := func(v value.Value) string {
		if isBlank(v) && !value.IsNull(fallback) {
			v = fallback
		}
		return value.Text(v)
	}
	var names []string
	switch key := key.(type) {
	case *value.List:
		for _, item := range key.Items {
			names = append(names, orFallback(item))
		}
	case *value.Map:
		for name, v := range key.All() {
			if !isBlank(v) || entry.flag("trailing_separator", true) {
				name += separator + orFallback(v)
			}
			names = append(names, name)
		}
	case value.String, value.Null:
		if !isBlank(key) || !value.IsNull(fallback) {
			names = append(names, orFallback(key))
		}
	default:
		if value.Truth(key) {
			return nil, value.Problemf(entry.Pos, "The key of a keyed group must give text, a list or a mapping, not a %s.", key.Type()).
				WithRemedy("Add '| string' to it.")
		}
	}
	return names, nil
}
