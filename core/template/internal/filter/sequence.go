package filter

import (
	"slices"
	"strconv"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func sequenceFilters() map[string]function {
	return map[string]function{
		"length count": plain(func(in Value) Value { return py.Int(py.Len(in)) }),
		"list":         plain(func(in Value) Value { return py.List(slices.Clone(py.Items(in))) }),
		"first":        end(0, "first"),
		"last":         end(-1, "last"),
		"reverse":      plain(reverse),
		"join":         join,
		"sort":         sortFilter,
		"unique":       unique,
		"min":          extreme("<"),
		"max":          extreme(">"),
		"sum":          sum,
		"groupby":      groupBy,
		"batch":        batch,
		"slice":        sliceFilter,
		"flatten":      flattenFilter,
		"map":          mapFilter,
		"select":       selector(false, true),
		"reject":       selector(false, false),
		"selectattr":   selector(true, true),
		"rejectattr":   selector(true, false),
	}
}

func end(index int, name string) function {
	return plain(func(in Value) Value {
		if !py.IsSequence(in) {
			in = py.List(py.Elements(in))
		}
		if item, ok := py.Subscript(in, py.Int(index)); ok {
			return item
		}
		return py.Undefined("No %s item, sequence was empty.", name)
	})
}

func reverse(in Value) Value {
	if py.IsString(in) {
		return like(in, py.Reversed(py.Text(in)))
	}
	items := slices.Clone(py.Elements(in))
	slices.Reverse(items)
	return py.List(py.Items(py.List(items)))
}

// getter returns a function that follows a dotted path, which may be nil, into an
// item. fallback, unless nil, stands in for what is undefined.
func getter(path, fallback Value) func(Value) Value {
	var keys []Value
	if py.IsString(path) {
		keys = py.Map(strings.Split(py.Text(path), "."), func(part string) Value {
			if n, err := strconv.ParseUint(part, 10, 63); err == nil {
				return py.Int(int(n))
			}
			return py.Str(part)
		})
	} else if !value.IsNull(path) {
		keys = []Value{path}
	}
	return func(item Value) Value {
		for _, key := range keys {
			item = py.GetItem(item, key)
			if _, missing := item.(*py.Marker); missing && !value.IsNull(fallback) {
				item = fallback
			}
		}
		return item
	}
}

// field is getter for the filters in which an undefined value trips.
func field(path Value) func(Value) Value {
	get := getter(path, nil)
	return func(item Value) Value { return py.Trip(get(item)) }
}

// sortKey is field, with strings in lower case unless caseSensitive is given and true.
func sortKey(path, caseSensitive Value) func(Value) Value {
	get := field(path)
	if py.Flag(caseSensitive, false) {
		return get
	}
	return func(item Value) Value {
		item = get(item)
		if py.IsString(item) {
			return py.Str(py.Lower(py.Text(item)))
		}
		return item
	}
}

func join(c Call, in Value) Value {
	p := c.Bind("d?", "attribute?")
	get := getter(p[1], nil)
	texts := py.Map(py.Items(in), func(item Value) string { return py.Text(get(item)) })
	return py.Str(py.Join(texts, py.Text(py.Or(p[0], py.Str("")))))
}

func sortFilter(c Call, in Value) Value {
	p := c.Bind("reverse?", "case_sensitive?", "attribute?")
	paths := []Value{p[2]}
	if py.IsString(p[2]) {
		paths = py.Map(strings.Split(py.Text(p[2]), ","), py.Str)
	}
	keys := py.Map(paths, func(path Value) func(Value) Value { return sortKey(path, p[1]) })
	return py.List(py.Sorted(py.Items(in), func(item Value) Value {
		return py.List(py.Map(keys, func(key func(Value) Value) Value { return key(item) }))
	}, py.Flag(p[0], false)))
}

func unique(c Call, in Value) Value {
	p := c.Bind("case_sensitive?", "attribute?")
	items := slices.Clone(py.Items(in))
	key := sortKey(p[1], p[0])
	get := getter(p[1], nil)
	if slices.ContainsFunc(items, func(item Value) bool { return is[*py.Marker](get(item)) || !py.Hashable(get(item)) }) {
		if p[0] == py.Bool(false) || py.Flag(p[1], false) {
			py.Fail("with case_sensitive=False or attribute, the items to compare must be defined, and cannot be lists or dicts")
		}
		key = field(nil)
	}
	var seen py.Seen
	return py.List(slices.DeleteFunc(items, func(item Value) bool { return !seen.Add(key(item)) }))
}

func extreme(better string) function {
	return func(c Call, in Value) Value {
		p := c.Bind("case_sensitive?", "attribute?")
		items := py.Elements(in)
		key := sortKey(p[1], p[0])
		if len(items) == 0 {
			return py.Undefined("No aggregated item, sequence was empty.")
		}
		best := py.Trip(items[0])
		key(best) // it trips if undefined, even with nothing to compare
		for _, item := range items[1:] {
			if py.Compare(better, key(py.Trip(item)), key(best)) {
				best = item
			}
		}
		return best
	}
}

func sum(c Call, in Value) Value {
	p := c.Bind("attribute?", "start?")
	total := py.Or(p[1], py.Int(0))
	items := py.Map(py.Items(in), getter(p[0], nil))
	if py.IsString(total) {
		py.Fail("sum() can't sum strings [use ''.join(seq) instead]")
	}
	return py.Sum(total, items)
}

func groupBy(c Call, in Value) Value {
	p := c.Bind("attribute", "default?", "case_sensitive?")
	key := sortKey(p[0], p[2])
	name := field(p[0]) // in Ansible 2.19 the default is never reached
	var groups []Value
	var members *value.List
	for _, item := range py.Sorted(py.Items(in), key, false) {
		if members == nil || !py.Equal(key(item), key(members.Items[0])) {
			members = &value.List{}
			groups = append(groups, py.Group{Pair: &value.List{Items: []Value{name(item), members}, Tuple: true}})
		}
		members.Items = append(members.Items, item)
	}
	return py.List(groups)
}

func batch(c Call, in Value) Value {
	p := c.Bind("linecount", "fill_with?")
	var rows, row []Value
	for _, item := range py.Items(in) {
		if py.Equal(py.Int(len(row)), p[0]) {
			rows = append(rows, py.List(row))
			row = nil
		}
		row = append(row, item)
	}
	if row == nil {
		return py.List(rows)
	}
	last := py.List(row)
	if py.Given(p[1]) != nil && py.Compare("<", py.Int(len(row)), p[0]) {
		last = py.Binary("+", last, py.Binary("*", value.NewList(p[1]), py.Int(py.AsInt(p[0])-len(row))))
	}
	return py.List(append(rows, last))
}

func sliceFilter(c Call, in Value) Value {
	p := c.Bind("slices", "fill_with?")
	items := py.Items(in)
	count := py.AsInt(p[0])
	if count == 0 {
		py.Fail("integer division or modulo by zero")
	}
	py.CheckItems(max(count, 0))
	var columns []Value
	for i, start := 0, 0; i < count; i++ {
		stop := start + len(items)/count
		long := i < len(items)%count
		if long {
			stop++
		}
		column := slices.Clone(items[start:stop])
		if py.Given(p[1]) != nil && !long {
			column = append(column, p[1])
		}
		columns = append(columns, py.List(column))
		start = stop
	}
	return py.List(columns)
}

func flattenFilter(c Call, in Value) Value {
	p := c.Bind("levels?", "skip_nulls?")
	return py.List(flatten(nil, in, py.Given(p[0]), py.Flag(p[1], true), 0))
}

// flatten appends the items of list to out, opening levels levels, or all if that is nil.
func flatten(out []Value, list, levels Value, skipNulls bool, depth int) []Value {
	py.CheckDepth(depth)
	for _, item := range py.Items(list) {
		text, _ := item.(value.String)
		switch {
		case skipNulls && (value.IsNull(item) || text.Text == "None" || text.Text == "null"):
		case py.IsSequence(item) && (levels == nil || py.Compare(">=", levels, py.Int(depth+1))):
			out = flatten(out, item, levels, skipNulls, depth+1)
		default:
			out = append(out, item)
		}
	}
	py.CheckItems(len(out))
	return out
}

func mapFilter(c Call, in Value) Value {
	if !py.Truth(in) {
		return py.List(nil)
	}
	if len(c.Positional) == 0 {
		path := c.Take("attribute")
		fallback := c.Take("default")
		c.Rest()
		if path == nil {
			py.Fail("map requires a filter argument")
		}
		return py.List(py.Map(py.Elements(in), getter(path, fallback)))
	}
	plugin := c.Env.Plugins().must(Filters, c.Positional[0])
	c.Positional = c.Positional[1:]
	return py.List(py.Map(py.Elements(in), func(item Value) Value { return plugin.Apply(c, item) }))
}

func selector(byAttribute, wanted bool) function {
	return func(c Call, in Value) Value {
		if !py.Truth(in) {
			return py.List(nil)
		}
		var path Value
		if byAttribute {
			if len(c.Positional) == 0 {
				py.Fail("Missing parameter for attribute name")
			}
			path = c.Positional[0]
			c.Positional = c.Positional[1:]
		}
		var test *Plugin
		if len(c.Positional) > 0 {
			test = c.Env.Plugins().must(Tests, c.Positional[0])
			c.Positional = c.Positional[1:]
		}
		var kept []Value
		get := getter(path, nil)
		for _, item := range py.Elements(in) {
			verdict := get(item)
			if test != nil {
				verdict = test.Apply(c, verdict)
			}
			if py.Truth(verdict) == wanted {
				kept = append(kept, item)
			}
		}
		return py.List(kept)
	}
}
