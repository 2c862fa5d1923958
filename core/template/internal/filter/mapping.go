package filter

import (
	"math"
	"slices"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func mappingFilters() map[string]function {
	return map[string]function{
		"items": plain(func(in Value) Value {
			if in == (py.Blank{}) {
				return py.List(nil)
			}
			return py.List(py.Pairs(in))
		}),
		"dictsort":        dictSort,
		"dict2items":      dictToItems,
		"items2dict":      itemsToDict,
		"combine":         combine,
		"extract":         extract,
		"subelements":     subelements,
		"rekey_on_member": rekeyOnMember,
	}
}

func dictSort(c Call, in Value) Value {
	p := c.Bind("case_sensitive?", "by?", "reverse?")
	by := slices.Index([]string{"key", "value"}, py.StringOr(p[1], "key"))
	if by < 0 {
		py.Fail(`You can only sort by either "key" or "value"`)
	}
	return py.List(py.Sorted(py.Pairs(in), sortKey(py.Int(by), p[0]), py.Flag(p[2], false)))
}

func itemNames(c Call) (key, val Value) {
	p := c.Bind("key_name?", "value_name?")
	return py.Or(p[0], py.Str("key")), py.Or(p[1], py.Str("value"))
}

func dictToItems(c Call, in Value) Value {
	keyName, valueName := itemNames(c)
	if !py.IsMap(in) {
		py.Fail("dict2items requires a dictionary, got <class '%s'> instead.", in.Type())
	}
	return py.List(py.Map(py.Entries(in), func(e value.Entry) Value {
		item := value.NewMap(2)
		item.Put(py.Key(keyName), e.Key)
		item.Put(py.Key(valueName), e.Value)
		return item
	}))
}

func itemsToDict(c Call, in Value) Value {
	keyName, valueName := itemNames(c)
	if !py.IsSequence(in) {
		py.Fail("items2dict requires a list, got <class '%s'> instead.", in.Type())
	}
	m := &value.Map{}
	for _, item := range py.Items(in) {
		key, hasKey := py.Subscript(item, keyName)
		v, hasValue := py.Subscript(item, valueName)
		if (!hasKey || !hasValue) && py.IsMap(item) {
			py.Fail("items2dict requires each dictionary in the list to contain the keys %s and %s, got %s instead.", keyName, valueName, in)
		} else if !hasKey || !hasValue {
			py.Fail("items2dict requires a list of dictionaries, got %s instead.", in)
		}
		m.Put(py.Key(key), py.Trip(v))
	}
	return m
}

type merger struct {
	recursive bool
	lists     string
}

func combine(c Call, in Value) Value {
	m := merger{py.Flag(c.Take("recursive"), false), py.StringOr(c.Take("list_merge"), "replace")}
	if len(c.Names) > 0 {
		py.Fail("'recursive' and 'list_merge' are the only valid keyword arguments")
	}
	all := flatten(nil, py.List(append([]Value{in}, c.Positional...)), py.Int(1), true, 0)
	if len(all) == 0 {
		return &value.Map{}
	}
	result := all[len(all)-1]
	if py.IsMap(result) {
		py.Entries(result) // as in merge
	}
	longest := longestMapping(all[:len(all)-1])
	for i, lower := range slices.Backward(all[:len(all)-1]) {
		if i > 0 && m == (merger{lists: "replace"}) && py.IsMap(result) && py.Len(result) > longest {
			return updateInTurn(all[:i+1], result)
		}
		if i == 0 && c.Result != nil && py.IsMap(lower) && py.IsMap(result) && py.Len(result) < py.Len(lower) && c.Result.Extends(lower) {
			m.checkOptions()
			return py.Extension{Base: lower, More: m.update(&value.Map{}, lower, result, 0)}
		}
		result = m.merge(lower, result, 0)
	}
	return result
}

// longestMapping returns the length of the longest of items, or more than any if one is no mapping.
func longestMapping(items []Value) (longest int) {
	for _, item := range items {
		if !py.IsMap(item) {
			return math.MaxInt
		}
		longest = max(longest, py.Len(item))
	}
	return longest
}

// updateInTurn merges mappings under one that equals none of them, with no copy for each.
func updateInTurn(lower []Value, top Value) Value {
	for _, low := range slices.Backward(lower) {
		py.Entries(low) // as in merge
	}
	merged := py.AsMap(lower[0]).Clone()
	for _, low := range lower[1:] {
		merged.Update(py.AsMap(low))
	}
	return merged.Update(py.AsMap(top))
}

func (m merger) checkOptions() {
	if !slices.Contains([]string{"replace", "keep", "append", "prepend", "append_rp", "prepend_rp"}, m.lists) {
		py.Fail("'list_merge' argument can only be equal to 'replace', 'keep', 'append', 'prepend', 'append_rp' or 'prepend_rp'")
	}
}

func (m merger) merge(low, high Value, depth int) Value {
	py.CheckDepth(depth)
	m.checkOptions()
	if !py.IsMap(low) || !py.IsMap(high) {
		py.Fail("failed to combine variables, expected dicts but got a '%s' and a '%s'.", py.Deep(low).Type(), py.Deep(high).Type())
	}
	if long, ok := low.(*value.Map); ok && depth == 0 && long.Len() >= growFrom && py.Len(high) < long.Len() {
		return m.grow(long, high)
	}
	py.Entries(low) // an undefined value in either spoils the whole
	py.Entries(high)
	if py.Len(low) == 0 || py.Equal(low, high) {
		return py.AsMap(high).Clone()
	}
	return m.update(py.AsMap(low).Clone(), low, high, depth)
}

// growFrom is the length under which a mapping is as quickly copied.
const growFrom = 32

// grow is merge for a mapping that a loop may be building. It neither copies nor checks its own earlier result.
func (m merger) grow(low *value.Map, high Value) Value {
	if !low.IsGrown() {
		py.Entries(low) // as in merge
	}
	return low.Grown(m.update(&value.Map{}, low, high, 0))
}

// update puts into merged the entries of high, each merged with that of low.
func (m merger) update(merged *value.Map, low, high Value, depth int) *value.Map {
	for _, e := range py.Entries(high) {
		switch old, _ := py.Get(low, e.Key); {
		case m.recursive && py.IsMap(old) && py.IsMap(e.Value):
			e.Value = m.merge(old, e.Value, depth+1)
		case old != nil && old.Type() == "list" && e.Value.Type() == "list":
			e.Value = m.mergeLists(old, e.Value)
		}
		merged.Put(e.Key, e.Value)
	}
	return merged
}

func (m merger) mergeLists(low, high Value) Value {
	order, removePresent := strings.CutSuffix(m.lists, "_rp")
	if removePresent {
		items := slices.Clone(py.Items(low))
		var present py.Bag
		present.Add(py.Elements(high)...)
		low = py.List(slices.DeleteFunc(items, present.Has))
	}
	switch order {
	case "keep":
		return low
	case "append":
		return py.Binary("+", low, high)
	case "prepend":
		return py.Binary("+", high, low)
	}
	return high
}

func extract(c Call, in Value) Value {
	p := c.Bind("container", "morekeys?")
	found := py.GetItem(p[0], in)
	switch more := py.Given(p[1]); {
	case more == nil:
	case more.Type() == "list":
		for _, key := range py.Items(more) {
			found = py.GetItem(found, key)
		}
	default:
		found = py.GetItem(found, more)
	}
	return found
}

// members returns the values of a mapping or the items of a list.
func members(in Value) []Value {
	if py.IsMap(in) {
		return py.Map(py.Entries(in), func(e value.Entry) Value { return e.Value })
	}
	if !py.IsSequence(in) {
		py.Fail("expected a list of dicts or a dict of dicts, not %s", in.Type())
	}
	return py.Items(in)
}

func subelements(c Call, in Value) Value {
	p := c.Bind("subelements", "skip_missing?")
	path := p[0]
	if py.IsString(path) {
		path = value.Strs(strings.Split(py.Text(path), "."))
	}
	if path.Type() != "list" {
		py.Fail("subelements must be a list or a string")
	}
	if !py.IsMap(in) && !py.IsSequence(in) {
		py.Fail("obj must be a list of dicts or a nested dict")
	}
	var pairs []Value
	for _, element := range members(in) {
		found := element
		for _, key := range py.Items(path) {
			if py.IsMap(found) && !py.Contains(found, key) {
				if !py.Flag(p[1], false) {
					py.Fail("could not find %s key in iterated item %s", key, found)
				}
				found = py.List(nil)
				break
			}
			found = py.Index(found, key)
		}
		if found.Type() != "list" {
			py.Fail("the key %s should point to a list, got %s", p[0], found)
		}
		for _, item := range py.Items(found) {
			pairs = append(pairs, py.Tuple(element, item))
		}
	}
	return py.List(pairs)
}

func rekeyOnMember(c Call, in Value) Value {
	p := c.Bind("key", "duplicates?")
	duplicates := py.StringOr(p[1], "error")
	if duplicates != "error" && duplicates != "overwrite" {
		py.Fail("duplicates parameter to rekey_on_member has unknown value %s", p[1])
	}
	m := &value.Map{}
	for _, item := range members(in) {
		if !py.IsMap(item) {
			py.Fail("List item is not a valid dict")
		}
		key := py.Index(item, p[0])
		if duplicates == "error" && py.Contains(m, key) {
			py.Fail("Key %s is not unique, cannot convert to dict.", key)
		}
		m.Put(py.Key(key), item)
	}
	return m
}
