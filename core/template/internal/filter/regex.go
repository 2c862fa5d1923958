package filter

import (
	"strings"

	"shevek/core/python"
	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func regexFilters() map[string]function {
	return map[string]function{
		"regex_replace": regexReplace,
		"regex_search":  regexSearch,
		"regex_findall": regexFindAll,
		"regex_escape":  regexEscape,
	}
}

func (c Call) regex(pattern, ignoreCase, multiline Value, flags re.Flags) *re.Regexp {
	if py.Flag(ignoreCase, false) {
		flags |= re.IgnoreCase
	}
	if py.Flag(multiline, false) {
		flags |= re.Multiline
	}
	return py.Must(c.Env.Regexes().Compile(py.StringOr(pattern, ""), flags))
}

func regexReplace(c Call, in Value) Value {
	p := c.Bind("pattern?", "replacement?", "ignorecase?", "multiline?", "count?", "mandatory_count?")
	text, count, err := c.regex(p[0], p[2], p[3], 0).Substitute(py.Decoded(in), py.StringOr(p[1], ""), py.IntOr(p[4], 0))
	py.Check(err)
	if py.Flag(p[5], false) && !py.Equal(p[5], py.Int(count)) {
		py.Fail("%s should match %s times, but matches %d times in %s", p[0], p[5], count, in)
	}
	return py.Str(text)
}

func regexSearch(c Call, in Value) Value {
	if len(c.Positional) == 0 {
		c.Positional = []Value{py.Or(c.Take("regex"), py.None())}
	}
	regex := c.regex(c.Positional[0], c.Take("ignorecase"), c.Take("multiline"), 0)
	names := py.Map(c.Positional[1:], func(v Value) string {
		reference := py.AsString(v)
		if name, ok := strings.CutPrefix(reference, `\g<`); ok && strings.Contains(name, ">") {
			return name[:strings.LastIndexByte(name, '>')]
		}
		digits, ok := strings.CutPrefix(reference, `\`)
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, "0123456789"))]
		if !ok || digits == "" {
			py.Fail("Unknown argument %s", v)
		}
		return digits
	})
	found := py.Must(regex.Find(py.Decoded(in)))
	group := func(name string) Value {
		if text, matched := found.Group(py.Must(regex.GroupNumber(name))); matched {
			return py.Str(text)
		}
		return py.None()
	}
	switch {
	case found == nil:
		return py.None()
	case len(names) == 0:
		return group("0")
	}
	return py.List(py.Map(names, group))
}

func regexFindAll(c Call, in Value) Value {
	p := c.Bind("regex", "multiline?", "ignorecase?")
	regex := c.regex(p[0], p[2], p[1], 0)
	return py.List(py.Map(py.Must(regex.FindAll(py.Decoded(in), 0)), func(m re.Match) Value {
		groups := &value.List{Tuple: true}
		for n := min(regex.Groups(), 1); n <= regex.Groups(); n++ {
			text, _ := m.Group(n)
			groups.Items = append(groups.Items, py.Str(text))
		}
		if len(groups.Items) == 1 {
			return groups.Items[0]
		}
		return groups
	}))
}

func regexEscape(c Call, in Value) Value {
	kind := py.StringOr(c.Bind("re_type?")[0], "python")
	special, ok := map[string]string{"python": "()[]{}?*+-|^$\\.&~# \t\n\r\v\f", "posix_basic": `[].^$*\`, "posix_extended": `[].^$*\(){}+?|`}[kind]
	if !ok {
		py.Fail("Invalid regex type (%s)", python.Data(kind))
	}
	return py.Str(strings.Join(py.Map(py.Chars(py.Decoded(in)), func(char string) string {
		if strings.Contains(special, char) {
			return `\` + char
		}
		return char
	}), ""))
}
