package filter

import (
	"slices"

	"shevek/core/template/internal/py"
)

func combinatoricFilters() map[string]function {
	return map[string]function{
		"union":                union,
		"intersect":            setFilter('&'),
		"difference":           setFilter('-'),
		"symmetric_difference": setFilter('^'),
		"zip":                  zip,
		"zip_longest":          zipLongest,
		"product":              product,
		"permutations": func(c Call, in Value) Value {
			return choose(py.Items(in), py.IntOr(py.Given(c.Bind("r?")[0]), py.Len(in)), true)
		},
		"combinations": func(c Call, in Value) Value { return choose(py.Items(in), py.AsInt(c.Bind("r")[0]), false) },
	}
}

func setFilter(op byte) function {
	return func(c Call, in Value) Value {
		return py.List(py.SetOperation(op, py.Items(in), py.Items(c.Bind("b")[0])))
	}
}

func union(c Call, in Value) Value {
	if c.Result != nil && len(c.Positional) == 1 && len(c.Named) == 0 {
		if extension := c.Result.Union(in, c.Positional[0]); extension != nil {
			return extension
		}
	}
	return setFilter('|')(c, in)
}

func operands(c Call, in Value) [][]Value { return py.Map(append([]Value{in}, c.Rest()...), py.Items) }

func lengths(lists [][]Value) []int { return py.Map(lists, func(l []Value) int { return len(l) }) }

// Zip returns count tuples of one item from each list, or fill where a list has ended.
func Zip(lists [][]Value, count int, fill Value) []Value {
	rows := make([]Value, count)
	for i := range rows {
		rows[i] = py.Tuple(py.Map(lists, func(l []Value) Value {
			if i < len(l) {
				return l[i]
			}
			return fill
		})...)
	}
	return rows
}

func zip(c Call, in Value) Value {
	strict := py.Flag(c.Take("strict"), false)
	lists := py.Map(append([]Value{in}, c.Rest()...), py.Elements)
	shortest := slices.Min(lengths(lists))
	for i := range shortest + 1 { // Python reads until the first list ends, and no further
		for _, l := range lists {
			if i == len(l) {
				break
			}
			py.Trip(l[i])
		}
	}
	if strict && shortest != slices.Max(lengths(lists)) {
		py.Fail("zip() arguments differ in length")
	}
	return py.List(Zip(lists, shortest, nil))
}

func zipLongest(c Call, in Value) Value {
	fill := py.Or(c.Take("fillvalue"), py.None())
	lists := operands(c, in)
	return py.List(Zip(lists, slices.Max(lengths(lists)), fill))
}

func product(c Call, in Value) Value {
	repeat := py.IntOr(c.Take("repeat"), 1)
	if repeat < 0 {
		py.Fail("repeat argument cannot be negative")
	}
	py.CheckItems(repeat)
	return py.List(Product(slices.Repeat(operands(c, in), repeat)))
}

// Product returns every tuple of one item from each list.
func Product(lists [][]Value) []Value {
	count := 1
	if slices.Contains(lengths(lists), 0) {
		return nil
	}
	for _, l := range lists {
		count *= len(l)
		py.CheckItems(count * len(lists))
	}
	rows := make([]Value, count)
	for n := range rows {
		row := make([]Value, len(lists))
		rest := n
		for i, l := range slices.Backward(lists) {
			row[i] = l[rest%len(l)]
			rest = rest / len(l)
		}
		rows[n] = py.Tuple(row...)
	}
	return rows
}

// choose returns the permutations, or else the combinations, of size items.
func choose(items []Value, size int, ordered bool) Value {
	if size < 0 {
		py.Fail("r must be non-negative")
	}
	var rows []Value
	var extend func(chosen []int, from int)
	extend = func(chosen []int, from int) {
		if len(chosen) == size {
			rows = append(rows, py.Tuple(py.Map(chosen, func(i int) Value { return items[i] })...))
			py.CheckItems(len(rows) * size)
			return
		}
		for i := from; i < len(items); i++ {
			if ordered && !slices.Contains(chosen, i) {
				extend(append(chosen, i), 0)
			} else if !ordered && len(items)-i >= size-len(chosen) {
				extend(append(chosen, i), i+1)
			}
		}
	}
	if size <= len(items) {
		extend(nil, 0)
	}
	return py.List(rows)
}
