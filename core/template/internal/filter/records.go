package filter

import (
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// recordFilters are those of community.general for lists, mostly of mappings.
func recordFilters() map[string]function {
	return map[string]function{
		"lists_union":                orderedSet(func(_, _ bool) bool { return true }),
		"lists_intersect":            orderedSet(func(inA, inB bool) bool { return inA && inB }),
		"lists_difference":           orderedSet(func(_, inB bool) bool { return !inB }),
		"lists_symmetric_difference": orderedSet(func(inA, inB bool) bool { return inA != inB }),
		"lists_mergeby":              mergeBy, "groupby_as_dict": groupByAsDict, "counter": plain(countItems), "accumulate": plain(accumulate),
		"keep_keys": selectKeys(true), "remove_keys": selectKeys(false), "replace_keys": replaceKeys,
	}
}

// sequenceItems returns the items of a list, or the characters of a string.
func sequenceItems(v Value) []Value {
	if !py.IsList(v) && !py.IsString(v) {
		py.Fail("expected a list, not %s", v.Type())
	}
	return py.Items(v)
}

// orderedSet makes an operation on sets that keeps the order of its lists. It takes them in turn.
func orderedSet(keeps func(inA, inB bool) bool) function {
	return func(c Call, in Value) Value {
		nested := py.Flag(c.Take("flatten"), false)
		lists := append([]Value{in}, c.Rest()...)
		if nested {
			lists = slices.Concat(py.Map(lists, sequenceItems)...)
		}
		if len(lists) == 0 {
			return py.List(nil)
		}
		result := lists[0]
		for _, next := range lists[1:] {
			var a, b py.Bag
			a.Add(py.Items(result)...)
			b.Add(py.Items(next)...)
			var seen py.Seen
			result = py.List(slices.DeleteFunc(slices.Concat(py.Items(result), py.Items(next)), func(item Value) bool {
				return !keeps(a.Has(item), b.Has(item)) || !seen.Add(item)
			}))
		}
		return result
	}
}

func mergeBy(c Call, in Value) Value {
	m := merger{py.Flag(c.Take("recursive"), false), py.StringOr(c.Take("list_merge"), "replace")}
	terms := append([]Value{in}, c.Rest()...)
	if len(terms) < 2 {
		py.Fail("At least one list and index are needed.")
	}
	index := py.AsString(terms[len(terms)-1])
	var lists []Value
	for _, term := range terms[:len(terms)-1] {
		if items := sequenceItems(term); len(items) > 0 && !slices.ContainsFunc(items, func(v Value) bool { return !py.IsList(v) }) {
			lists = append(lists, items...)
		} else if len(items) > 0 {
			lists = append(lists, term)
		}
	}
	if len(lists) == 0 {
		return py.List(nil)
	}
	result := lists[len(lists)-1]
	for _, lower := range slices.Backward(lists[:len(lists)-1]) {
		byIndex := &value.Map{}
		for _, item := range slices.Concat(py.Items(lower), py.Items(result)) {
			if !py.IsMap(item) {
				py.Fail("Elements of list arguments for lists_mergeby must be dictionaries. %s is %s", item, item.Type())
			}
			if key := py.Field(item, index); key != nil {
				had, _ := byIndex.Lookup(py.Key(key))
				byIndex.Put(py.Key(key), m.merge(py.Or(had, &value.Map{}), item, 0))
			}
		}
		merged := py.Map(byIndex.Entries(), func(e value.Entry) Value { return e.Value })
		result = py.List(py.Sorted(merged, func(item Value) Value { return py.Field(item, index) }, false))
	}
	return result
}

func groupByAsDict(c Call, in Value) Value {
	attribute := c.Bind("attribute")[0]
	grouped := &value.Map{}
	for i, item := range sequenceItems(in) {
		key, ok := py.Get(py.AsMap(item), attribute)
		if !ok {
			py.Fail("Attribute not contained in element #%d of sequence", i)
		}
		if _, repeated := grouped.Lookup(py.Key(key)); repeated {
			py.Fail("Multiple sequence entries have attribute value %s", key)
		}
		grouped.Put(py.Key(key), item)
	}
	return grouped
}

func countItems(in Value) Value {
	counts := &value.Map{}
	for _, item := range sequenceItems(in) {
		count, _ := counts.Lookup(py.Key(item))
		counts.Put(py.Key(item), py.Int(py.IntOr(count, 0)+1))
	}
	return counts
}

func accumulate(in Value) Value {
	totals := slices.Clone(sequenceItems(in))
	var size py.Size
	for i := 1; i < len(totals); i++ {
		totals[i] = py.Binary("+", totals[i-1], totals[i])
		size.Add(totals[i])
	}
	return py.List(totals)
}

// keyMatcher returns the target of a filter on keys, and the comparison of a key with one pattern.
func keyMatcher(c Call) (target Value, how string, matches func(key, pattern string) bool) {
	p := c.Bind("target", "matching_parameter?")
	how = py.StringOr(p[1], "equal")
	matches = map[string]func(key, pattern string) bool{
		"equal": func(key, pattern string) bool { return key == pattern }, "starts_with": strings.HasPrefix, "ends_with": strings.HasSuffix,
		"regex": func(key, pattern string) bool {
			return py.Must(py.Must(c.Env.Regexes().Compile(pattern, re.AtStart)).Matches(key))
		},
	}[how]
	if matches == nil {
		py.Fail("The matching_parameter must be one of equal, starts_with, ends_with and regex. Got %s", python.Data(how))
	}
	if !py.Truth(p[0]) {
		py.Fail("The target can't be empty.")
	}
	return p[0], how, matches
}

// renameKeys copies a list of mappings. rename gives the new name of a key, and whether it stays.
func renameKeys(in Value, rename func(key string) (string, bool)) Value {
	return py.List(py.Map(sequenceItems(in), func(item Value) Value {
		renamed := &value.Map{}
		for _, e := range py.Entries(py.AsMap(item)) {
			if key, stays := rename(py.AsString(e.Key)); stays {
				renamed.Set(key, e.Value)
			}
		}
		return renamed
	}))
}

func selectKeys(keep bool) function {
	return func(c Call, in Value) Value {
		target, how, matches := keyMatcher(c)
		if py.IsString(target) {
			target = py.Tuple(target)
		}
		patterns := py.Map(sequenceItems(target), py.AsString)
		if how == "regex" && len(patterns) > 1 {
			py.Fail("Single item is required in the target list if matching_parameter=regex.")
		}
		return renameKeys(in, func(key string) (string, bool) {
			return key, keep == slices.ContainsFunc(patterns, func(pattern string) bool { return matches(key, pattern) })
		})
	}
}

func replaceKeys(c Call, in Value) Value {
	target, _, matches := keyMatcher(c)
	rules := py.Map(sequenceItems(target), func(rule Value) [2]string {
		before := py.Field(py.AsMap(rule), "before")
		after := py.Field(rule, "after")
		if before == nil || after == nil {
			py.Fail("All dictionaries in target must include attributes: after, before.")
		}
		return [2]string{py.AsString(before), py.AsString(after)}
	})
	return renameKeys(in, func(key string) (string, bool) {
		for _, rule := range rules {
			if matches(key, rule[0]) {
				return rule[1], true
			}
		}
		return key, true
	})
}
