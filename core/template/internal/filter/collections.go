package filter

import (
	"maps"

	"shevek/core/template/internal/address"
	"shevek/core/template/internal/jmespath"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func generalFilters() map[string]function {
	return map[string]function{
		"json_query": func(c Call, in Value) Value { return jmespath.Search(py.AsString(c.Bind("expr")[0]), in) },
		"dict":       plain(func(in Value) Value { return py.Dict(py.Args{Func: "dict", Positional: []Value{in}}) }),
		"dict_kv": func(c Call, in Value) Value {
			m := value.NewMap(1)
			m.Put(py.Key(c.Bind("key")[0]), in)
			return m
		},
		"version_sort": func(c Call, in Value) Value {
			key := func(item Value) Value { return looseVersion(py.AsString(item)) }
			return py.List(py.Sorted(py.Items(in), key, py.Flag(c.Bind("reverse?")[0], false)))
		},
	}
}

func addressFilters() map[string]function {
	filters := map[string]function{}
	for name, run := range address.Filters() {
		filters[name] = func(c Call, in Value) Value { return run(c.Args, in) }
	}
	return filters
}

func addressTests() map[string]function {
	tests := map[string]function{}
	unary := address.Tests()
	maps.Copy(unary, address.KindTests())
	for name, holds := range unary {
		tests[name] = plain(func(in Value) Value { return py.Bool(holds(in)) })
	}
	for name, run := range address.Relations() {
		tests[name] = func(c Call, in Value) Value { return run(c.Args, in) }
	}
	return tests
}
