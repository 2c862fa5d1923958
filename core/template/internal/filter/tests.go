package filter

import (
	"math"
	"slices"

	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// predicate makes a test that takes no arguments.
func predicate(holds func(Value) bool) function {
	return plain(func(in Value) Value { return py.Bool(holds(in)) })
}

// relation makes a test that takes one argument.
func relation(parameter string, holds func(in, other Value) bool) function {
	return func(c Call, in Value) Value { return py.Bool(holds(in, c.Bind(parameter)[0])) }
}

func comparison(op string) function {
	return relation("b", func(a, b Value) bool { return py.Compare(op, compared(a), compared(b)) })
}

// compared trips an undefined item of v, as comparing v within a test does in Ansible.
func compared(v Value) Value {
	if v.Type() == "list" {
		py.Items(v)
	} else if v.Type() == "dict" {
		py.Entries(v)
	}
	return v
}

func contains(c Call, container, item Value) bool {
	if found, known := c.Env.Searcher().Find(container, item); known {
		return found
	}
	if py.IsList(container) && py.Len(container) > 0 {
		compared(container)
		compared(item)
	}
	return py.Contains(container, item)
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

func remainderIs(v, divisor Value, remainder int) bool {
	return py.Equal(py.Binary("%", v, divisor), py.Int(remainder))
}

func valueTests() map[string]function {
	return map[string]function{
		"?defined":            predicate(func(v Value) bool { return !undefined(v) && !is[py.Blank](v) }),
		"?undefined":          predicate(func(v Value) bool { return undefined(v) || is[py.Blank](v) }),
		"none":                predicate(is[value.Null]),
		"boolean":             predicate(is[value.Bool]),
		"integer":             predicate(is[value.Int]),
		"float":               predicate(is[value.Float]),
		"string":              predicate(py.IsString),
		"number":              predicate(py.IsNumber),
		"mapping":             predicate(py.IsMap),
		"iterable sequence":   predicate(py.IsIterable),
		"callable":            predicate(func(v Value) bool { return is[py.Callable](v) || is[py.Blank](v) }),
		"escaped":             predicate(py.IsMarkup),
		"true":                predicate(func(v Value) bool { return v == py.Bool(true) }),
		"false":               predicate(func(v Value) bool { return v == py.Bool(false) }),
		"lower":               predicate(func(v Value) bool { return py.IsLower(py.Text(v)) }),
		"upper":               predicate(func(v Value) bool { return py.IsUpper(py.Text(v)) }),
		"odd":                 predicate(func(v Value) bool { return remainderIs(v, py.Int(2), 1) }),
		"even":                predicate(func(v Value) bool { return remainderIs(v, py.Int(2), 0) }),
		"nan isnan":           predicate(func(v Value) bool { return is[value.Float](v) && math.IsNaN(py.AsFloat(v)) }),
		"filter":              known(Filters),
		"test":                known(Tests),
		"all":                 predicate(func(v Value) bool { return !slices.ContainsFunc(py.Elements(v), falsy) }),
		"any":                 predicate(func(v Value) bool { return slices.ContainsFunc(py.Elements(v), py.Truth) }),
		"truthy":              func(c Call, in Value) Value { return py.Bool(truthy(c, in)) },
		"falsy":               func(c Call, in Value) Value { return py.Bool(!truthy(c, in)) },
		"?vault_encrypted":    predicate(vaultEncrypted),
		"divisibleby":         relation("num", func(v, n Value) bool { return remainderIs(v, n, 0) }),
		"sameas":              relation("other", sameAs),
		"in":                  func(c Call, in Value) Value { return py.Bool(contains(c, c.Bind("seq")[0], in)) },
		"contains":            func(c Call, in Value) Value { return py.Bool(contains(c, in, c.Bind("value")[0])) },
		"subset issubset":     relation("b", subset),
		"superset issuperset": relation("b", func(a, b Value) bool { return subset(b, a) }),
		"eq equalto ==":       comparison("=="),
		"ne !=":               comparison("!="),
		"lt lessthan <":       comparison("<"),
		"le <=":               comparison("<="),
		"gt greaterthan >":    comparison(">"),
		"ge >=":               comparison(">="),
	}
}

func falsy(v Value) bool { return !py.Truth(v) }

func truthy(c Call, in Value) bool {
	if !py.Flag(c.Bind("convert_bool?")[0], false) {
		return py.Truth(in)
	}
	if !py.Hashable(in) {
		py.Deep(in) // Ansible puts it in a message that it then drops, which trips an undefined item
	} else if b, ok := value.ParseBool(in); ok {
		return b
	}
	return py.Truth(in)
}

func vaultEncrypted(v Value) bool {
	if m, ok := v.(*py.Marker); ok && m.Envelope != "" {
		return true
	}
	s, _ := py.Trip(v).(value.String)
	return s.Sealed() != nil
}

// sameAs is Python's `is`. Scalars are taken to be the same when they are equal
// and of one type.
func sameAs(a, b Value) bool {
	if py.IsList(a) || py.IsMap(a) {
		return a == b
	}
	return a.Type() == b.Type() && py.Equal(a, b)
}

func subset(a, b Value) bool {
	var all py.Seen
	for _, item := range py.Items(b) {
		all.Add(py.Key(item))
	}
	return !slices.ContainsFunc(py.Map(py.Items(a), py.Key), func(item Value) bool { return !all.Has(item) })
}

func resultTests() map[string]function {
	failed := resultFlag("failed")
	unreachable := resultFlag("unreachable")
	return map[string]function{
		"failed failure":               onResult(failed),
		"succeeded success successful": onResult(func(r Value) bool { return !failed(r) }),
		"unreachable":                  onResult(unreachable),
		"reachable":                    onResult(func(r Value) bool { return !unreachable(r) }),
		"skipped skip":                 onResult(resultFlag("skipped")),
		"changed change":               onResult(changed),
		"timedout": onResult(func(r Value) bool {
			return resultFlag("timedout")(r) && resultFlag("period")(py.Field(r, "timedout"))
		}),
		"started":  asyncState("started"),
		"finished": asyncState("finished"),
	}
}

func resultFlag(name string) func(Value) bool {
	return func(result Value) bool { return py.Flag(py.Field(result, name), false) }
}

func onResult(holds func(Value) bool) function {
	return func(c Call, in Value) Value {
		c.Bind()
		if !py.IsMap(in) {
			py.Fail("The '%s' test expects a dictionary", c.Func)
		}
		return py.Bool(holds(in))
	}
}

func changed(result Value) bool {
	items := py.Field(result, "results")
	if py.Field(result, "changed") != nil || !py.IsList(items) || !py.IsMap(py.Index(items, py.Int(0))) {
		return resultFlag("changed")(result)
	}
	return slices.ContainsFunc(py.Items(items), resultFlag("changed"))
}

func asyncState(name string) function {
	return func(c Call, in Value) Value {
		return onResult(func(result Value) bool {
			state := py.Field(result, name)
			if state == nil {
				c.Env.Warn("The '%s' test expects an async task, but a non-async task was tested", name)
			}
			return py.Flag(state, true)
		})(c, in)
	}
}

func textTests() map[string]function {
	matching := func(anchoring re.Flags) function {
		return func(c Call, in Value) Value {
			p := c.Bind("pattern?", "ignorecase?", "multiline?")
			return py.Bool(py.Must(c.regex(p[0], p[1], p[2], anchoring).Matches(py.Decoded(in))))
		}
	}
	return map[string]function{
		"match":                   matching(re.AtStart),
		"search":                  matching(0),
		"regex":                   regexTest,
		"version version_compare": versionTest,
		"uri":                     func(c Call, in Value) Value { return py.Bool(isURI(in, c.Bind("schemes?")[0])) },
		"urn":                     predicate(func(v Value) bool { return isURI(v, value.Strs([]string{"urn"})) }),
		"url": func(c Call, in Value) Value {
			if !isURI(in, c.Bind("schemes?")[0]) {
				return py.Bool(false)
			}
			u := parseURL(py.Text(in))
			return py.Bool(u.netloc != "" || u.scheme == "file")
		},
	}
}

func regexTest(c Call, in Value) Value {
	p := c.Bind("pattern?", "ignorecase?", "multiline?", "match_type?")
	anchoring, ok := map[string]re.Flags{"search": 0, "match": re.AtStart, "fullmatch": re.Whole}[py.StringOr(p[3], "search")]
	if !ok {
		py.Fail("Invalid match_type specified. Expected one of: search, match, fullmatch.")
	}
	return py.Bool(py.Must(c.regex(p[0], p[1], p[2], anchoring).Matches(py.Decoded(in))))
}

func isURI(in, schemes Value) bool {
	var u url
	if py.Try(func() { u = parseURL(py.AsString(in)) }) != nil {
		return false
	}
	return !py.Flag(schemes, false) || py.Contains(schemes, py.Str(u.scheme))
}

func known(k Kind) function {
	return func(c Call, in Value) Value {
		c.Bind()
		return py.Bool(c.Env.Plugins().Find(k, py.AsString(in)) != nil)
	}
}
