package lookup

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/python/re"
	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func list(c Call) []Value { return c.Positional }

// spread opens the lists among terms, one level deep.
func spread(terms []Value) (flat []Value) {
	for _, term := range terms {
		if py.IsList(term) {
			flat = append(flat, py.Items(term)...)
		} else {
			flat = append(flat, term)
		}
	}
	return flat
}

func items(c Call) []Value { return spread(c.Positional) }

func indexedItems(c Call) []Value {
	flat := spread(c.Positional)
	for i, item := range flat {
		flat[i] = py.Tuple(py.Int(i), item)
	}
	return flat
}

func dict(c Call) (pairs []Value) {
	for _, term := range c.Positional {
		if !py.IsMap(term) {
			py.Fail("the 'dict' lookup plugin expects a dictionary, got %s of type %s", term, term.Type())
		}
		for _, e := range py.Entries(term) {
			pairs = append(pairs, value.NewMap(2).Set("key", e.Key).Set("value", e.Value))
		}
	}
	return pairs
}

func termLists(c Call, name, where string) [][]Value {
	if len(c.Positional) == 0 {
		py.Fail("with_%s requires at least one element in %s list", name, where)
	}
	return py.Map(c.Positional, py.Items)
}

func spreadRows(rows []Value) []Value {
	return py.Map(rows, func(row Value) Value { return py.List(spread(py.Elements(row))) })
}

func nested(c Call) []Value {
	lists := termLists(c, "nested", "the nested")
	rows := lists[0]
	for _, next := range lists[1:] {
		rows = spreadRows(filter.Product([][]Value{rows, next}))
	}
	return spreadRows(rows)
}

func together(c Call) []Value {
	lists := termLists(c, "together", "each")
	longest := slices.MaxFunc(lists, func(a, b []Value) int { return cmp.Compare(len(a), len(b)) })
	return spreadRows(filter.Zip(lists, len(longest), py.None()))
}

func randomChoice(c Call) []Value {
	if len(c.Positional) == 0 {
		return nil
	}
	return []Value{c.Positional[py.NewRandom(nil).Below(len(c.Positional))]}
}

func subelements(c Call) (pairs []Value) {
	const expects = "subelements lookup expects a list of two or three items, "
	terms := c.Positional
	if len(terms) < 2 || len(terms) > 3 || !py.IsList(terms[0]) && !py.IsMap(terms[0]) || !py.IsString(terms[1]) {
		py.Fail(expects + "first a dict or a list, second a string pointing to the subkey")
	}
	flags := options{&value.Map{}}
	if len(terms) == 3 {
		if !py.IsMap(terms[2]) {
			py.Fail(expects + "the optional third item must be a dict with flags skip_missing")
		}
		flags.Map = py.AsMap(terms[2])
	}
	parents := terms[0]
	if py.IsMap(parents) {
		if skipped(parents) {
			return nil
		}
		parents = py.List(py.Map(py.Entries(parents), func(e value.Entry) Value { return e.Value }))
	}
	for _, parent := range py.Items(parents) {
		if !py.IsMap(parent) {
			py.Fail("subelements lookup expects a dictionary, got %s", parent)
		}
		if skipped(parent) {
			continue
		}
		rest, children := takeChildren(parent, strings.Split(py.Text(terms[1]), "."), flags.flag("skip_missing", false))
		for _, child := range children {
			pairs = append(pairs, py.Tuple(rest, child))
		}
	}
	return pairs
}

func skipped(result Value) bool {
	return py.Or(py.Field(result, "skipped"), py.Bool(false)) != py.Bool(false)
}

// takeChildren returns the list at a path, and a copy of parent without it.
func takeChildren(parent Value, path []string, skipMissing bool) (*value.Map, []Value) {
	found := py.Field(parent, path[0])
	rest := py.AsMap(parent).Clone()
	switch {
	case skipMissing && (found == nil || len(path) > 1 && !py.IsMap(found)):
		return nil, nil
	case found == nil:
		py.Fail("could not find '%s' key in iterated item %s", python.Data(path[0]), parent)
	case len(path) > 1 && !py.IsMap(found):
		py.Fail("the key %s should point to a dictionary, got %s", python.Data(path[0]), found)
	case len(path) > 1:
		inner, children := takeChildren(found, path[1:], skipMissing)
		return rest.Set(path[0], inner), children
	case found.Type() != "list":
		py.Fail("the key %s should point to a list, got %s", python.Data(path[0]), found)
	}
	rest.Delete(path[0])
	return rest, py.Items(found)
}

func sequence(c Call) (found []Value) {
	if len(c.Positional) == 0 && len(c.Names) > 0 {
		c.Positional = []Value{py.Str("")}
	}
	const number = `(0?x?[0-9a-f]+)`
	shorthand := py.Must(c.Env.Regexes().Compile(`(?:`+number+`-)?`+number+`(?:/`+number+`)?(?::(.+))?`, re.IgnoreCase|re.Whole))
	for _, term := range c.Positional {
		o := c.options()
		if match := py.Must(shorthand.Find(py.AsString(term))); match != nil {
			for i, name := range [...]string{"start", "end", "stride", "format"} {
				if text, given := match.Group(i + 1); given {
					o.Set(name, py.Str(text))
				}
			}
		} else {
			const unrecognized = "unrecognized arguments to with_sequence: %s"
			var rest string
			o, rest = o.withInline(term, unrecognized, "start", "end", "count", "stride", "format")
			if rest != "" {
				py.Fail(unrecognized, py.Str(rest))
			}
		}
		for _, n := range py.Elements(sequenceRange(o)) {
			found = append(found, py.Str(py.Printf(o.text("format", "%d"), n)))
		}
	}
	return found
}

func sequenceRange(o options) py.Range {
	start := o.number("start", 1)
	end := o.number("end", 0)
	stride := o.number("stride", 1)
	switch counted := o.get("count") != nil; {
	case counted && o.get("end") != nil:
		py.Fail("can't specify both count and end in with_sequence")
	case !counted && o.get("end") == nil:
		py.Fail("must specify count or end in with_sequence")
	case counted && o.number("count", 0) == 0:
		stride = 0
	case counted:
		end = start + o.number("count", 0)*stride - 1
	}
	switch {
	case stride > 0 && end < start:
		py.Fail("to count backwards make stride negative")
	case stride < 0 && end > start:
		py.Fail("to count forward don't make stride negative")
	case strings.Count(o.text("format", "%d"), "%") != 1:
		py.Fail("bad formatting string: %s", python.Data(o.text("format", "")))
	}
	return py.Range{Start: start, Stop: end + cmp.Compare(stride, 0), Step: stride}
}
