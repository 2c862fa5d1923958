package template

import (
	"slices"

	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// `list | union(more)` and `(list + more) | unique` extend a list that has no item twice. Each
// state of it keeps an index, so that only what is added is looked at. A list with a number
// has none: a union of numbers comes in Python's order.

// Union returns `base | union(more)` as a py.Extension of base, or nil.
func (f *frame) Union(base, more value.Value) value.Value {
	if base.Type() != "list" || !f.Extends(base) {
		return nil
	}
	return extendSet(base, py.Items(more), false)
}

// isUniqueOfSum reports whether e is `(a + b) | unique`, and gives the result of its template.
func (c *compiler) isUniqueOfSum(e *syntax.Filter) bool {
	sum, ok := e.Of.(*syntax.Binary)
	if !ok || sum.Op != "+" || value.PluginName(e.Name) != "unique" || e.Test || !slices.Contains(c.results, syntax.Expr(e)) {
		return false
	}
	plugin := c.plugins.Find(filter.Filters, e.Name)
	hasArguments := len(e.Args.Positional)+len(e.Args.Named) > 0 || e.Args.Star != nil || e.Args.StarStar != nil
	return plugin != nil && !plugin.IsPython && !hasArguments
}

// uniqueExtension returns `sum | unique` as a py.Extension, or nil. That filter ignores case only
// in a list that has no list or mapping.
func uniqueExtension(sum py.Extension) value.Value {
	return extendSet(sum.Base, py.Elements(sum.More), py.IsString(sharedData(sum.Base).(*value.List).Items[0]))
}

// extendSet returns the py.Extension of base by those of more that are new, or nil.
func extendSet(base value.Value, more []value.Value, ignoreCase bool) value.Value {
	members, ok := membersOf(sharedData(base).(*value.List), ignoreCase)
	if !ok {
		return nil
	}
	added := value.NewMap(len(more))
	for _, item := range more {
		key, ok := memberKey(item, ignoreCase)
		if !ok {
			return nil
		}
		member, found := members.ByKey.Lookup(key)
		if !found {
			member, found = added.Lookup(key)
		}
		if !found {
			added.Put(key, item)
		} else if !ignoreCase && !py.Equal(member, item) {
			return nil
		}
	}
	py.CheckItems(py.Len(base) + added.Len())
	items := py.Map(added.Entries(), func(e value.Entry) value.Value { return e.Value })
	return py.Extension{Base: base, More: py.List(items), Members: members}
}

// membersOf completes a list's index. ok is false unless each item has a key of its own.
func membersOf(list *value.List, ignoreCase bool) (_ value.Members, ok bool) {
	var known *value.Map
	if members := list.Members(); members.IgnoresCase == ignoreCase {
		known = members.ByKey
	}
	added := value.NewMap(0)
	for _, item := range list.Items[known.Len():] {
		key, ok := memberKey(item, ignoreCase)
		_, isKnown := known.Lookup(key)
		_, isAdded := added.Lookup(key)
		if !ok || isKnown || isAdded {
			return value.Members{}, false
		}
		added.Put(key, item)
	}
	if known != nil {
		added = known.Extended(added, value.Summary{})
	}
	return value.Members{ByKey: added, IgnoresCase: ignoreCase}, true
}

// memberKey is the same for equal items. ok is false unless the item is text or, where case counts, a
// container with no marker.
func memberKey(item value.Value, ignoreCase bool) (key value.Value, ok bool) {
	text, isText := item.(value.String)
	switch {
	case isText && ignoreCase:
		return py.Str(py.Lower(text.Text)), true
	case isText:
		return text, true
	case !ignoreCase && (py.IsList(item) || py.IsMap(item)):
		sum, ok := py.Fingerprint(item)
		return value.NewInt(int64(sum)), ok
	}
	return value.Null{}, false
}
