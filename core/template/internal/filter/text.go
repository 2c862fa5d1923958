package filter

import (
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
)

func textFilters() map[string]function {
	return map[string]function{
		"upper":      onText(py.Upper),
		"lower":      onText(py.Lower),
		"capitalize": onText(py.Capitalize),
		"title":      plain(func(in Value) Value { return py.Str(title(py.Text(in))) }),
		"string":     plain(toString),
		"trim": func(c Call, in Value) Value {
			return py.StringMethod(toString(in), "strip", py.Args{Positional: []Value{py.Or(c.Bind("chars?")[0], py.None())}})
		},
		"center": func(c Call, in Value) Value {
			return like(in, py.Pad(py.Text(in), py.IntOr(c.Bind("width?")[0], 80), " ", 'c'))
		},
		"split":   func(c Call, in Value) Value { return py.StringMethod(in, "split", c.Args) },
		"replace": replace,
		"format":  format,
		"indent":  indent,
		"wordcount": plain(func(in Value) Value {
			return py.Int(len(strings.FieldsFunc(py.Text(in), func(r rune) bool { return !py.IsWord(r) })))
		}),
		"truncate": truncate,
		"wordwrap": wordwrap,
		"comment":  comment,
		"quote":    plain(quote),
		"pprint":   plain(prettyPrint),
	}
}

func toString(in Value) Value {
	if py.IsString(in) {
		return in
	}
	return py.Str(py.Text(in))
}

func title(s string) string {
	var b strings.Builder
	start := true
	for _, c := range py.Chars(s) {
		if start {
			b.WriteString(py.Upper(c))
		} else {
			b.WriteString(py.Lower(c))
		}
		start = strings.ContainsAny(c, "-({[<") || strings.ContainsFunc(c, syntax.IsSpace)
	}
	return b.String()
}

func replace(c Call, in Value) Value {
	p := c.Bind("old", "new", "count?")
	return py.Str(py.Replace(py.Text(in), py.Text(p[0]), py.Text(p[1]), py.IntOr(py.Given(p[2]), -1)))
}

func format(c Call, in Value) Value {
	if len(c.Names) == 0 {
		return py.Binary("%", toString(in), py.Tuple(c.Positional...))
	}
	if len(c.Positional) > 0 {
		py.Fail("can't handle positional and keyword arguments at the same time")
	}
	return py.Binary("%", toString(in), c.Keywords())
}

func indent(c Call, in Value) Value {
	p := c.Bind("width?", "first?", "blank?")
	margin := py.Or(p[0], py.Int(4))
	if !py.IsString(margin) {
		margin = py.Str(py.Repeat(" ", py.AsInt(margin)))
	}
	lines := py.SplitLines(py.AsString(in)+"\n", false)
	py.CheckText(len(lines) * len(py.Text(margin)))
	for i, line := range lines {
		if i == 0 && py.Flag(p[1], false) || i > 0 && (line != "" || py.Flag(p[2], false)) {
			lines[i] = py.Text(margin) + line
		}
	}
	return like(in, strings.Join(lines, "\n"))
}

func truncate(c Call, in Value) Value {
	p := c.Bind("length?", "killwords?", "end?", "leeway?")
	length := py.IntOr(p[0], 255)
	end := py.Or(p[2], py.Str("..."))
	leeway := py.IntOr(py.Given(p[3]), 5)
	if length < py.Len(end) || leeway < 0 {
		py.Fail("expected length >= %d and leeway >= 0, got %d and %d", py.Len(end), length, leeway)
	}
	if py.Len(in) <= length+leeway {
		return in
	}
	kept := py.Slice(in, nil, py.Int(length-py.Len(end)), nil)
	if !py.Flag(p[1], false) {
		if i := strings.LastIndexByte(py.AsString(kept), ' '); i >= 0 {
			kept = like(in, py.Text(kept)[:i])
		}
	}
	return py.Binary("+", kept, end)
}

func quote(in Value) Value {
	return py.Str(shlex.Quote(py.Decoded(py.Or(py.Given(in), py.Str("")))))
}

func comment(c Call, in Value) Value {
	options := c.Keywords()
	style := py.StringOr(py.Args{Func: c.Func, Positional: c.Positional}.Bind("style?")[0], "plain")
	if named, ok := options.Get("style"); ok {
		style = py.Text(named)
	}
	parts, ok := map[string][3]string{
		"plain": {"", "# ", ""}, "erlang": {"", "% ", ""}, "c": {"", "// ", ""},
		"cblock": {"/*", " * ", " */"}, "xml": {"<!--", " - ", "-->"},
	}[style]
	if !ok {
		py.Fail("Invalid style %s.", py.Str(style))
	}
	option := func(name, fallback string) string { return py.Text(py.Or(py.Field(options, name), py.Str(fallback))) }
	newline := option("newline", "\n")
	decoration := option("decoration", parts[1])
	bare := strings.TrimRightFunc(decoration, syntax.IsSpace)
	var out string
	if beginning := option("beginning", parts[0]); beginning != "" {
		out = beginning + newline
	}
	if prefix := option("prefix", bare); prefix != "" {
		if prefix == newline {
			prefix = ""
		}
		out += py.Repeat(prefix+newline, py.AsInt(py.ToInt(py.Or(py.Field(options, "prefix_count"), py.Int(1)))))
	}
	text := decoration + py.Replace(py.AsString(in), newline, newline+decoration, -1)
	out += strings.ReplaceAll(text, decoration+newline, bare+newline)
	out += py.Repeat(newline+option("postfix", bare), py.IntOr(py.Field(options, "postfix_count"), 1))
	if end := option("end", parts[2]); end != "" {
		out += newline + end
	}
	return py.Str(out)
}
