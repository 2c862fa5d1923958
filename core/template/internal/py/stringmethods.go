package py

import (
	"encoding/hex"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"shevek/core/python/codecs"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

func stringMethod(self value.String, name string) func(Args) Value {
	method := plainStringMethod(self.Text, name)
	if method == nil || !self.Is(Markup) {
		return method
	}
	return func(a Args) Value {
		switch name {
		case "join":
			a.Positional = []Value{List(Map(Items(a.Unnamed("iterable")[0]), Escape))}
		case "replace":
			if len(a.Positional) > 1 {
				a.Positional = slices.Replace(slices.Clone(a.Positional), 1, 2, Escape(a.Positional[1]))
			}
		}
		return mapStrings(method(a), MarkupStr)
	}
}

// mapStrings converts a string, or the strings in a list.
func mapStrings(v Value, convert func(string) Value) Value {
	switch v := v.(type) {
	case value.String:
		return convert(v.Text)
	case *value.List:
		return &value.List{Tuple: v.Tuple, Items: Map(v.Items, func(item Value) Value { return mapStrings(item, convert) })}
	}
	return v
}

func bytesMethod(self value.Bytes, name string) func(Args) Value {
	switch name {
	case "decode":
		return func(a Args) Value {
			p := a.Bind("encoding?", "errors?")
			return Str(Must(codecs.Decode(string(self), StringOr(p[0], "utf-8"), StringOr(p[1], "strict"))))
		}
	case "hex":
		return constant(func() Value { return Str(hex.EncodeToString([]byte(self))) })
	case "split", "strip", "lstrip", "rstrip", "replace", "startswith", "endswith", "splitlines":
		return func(a Args) Value {
			a.Positional = Map(a.Positional, func(v Value) Value {
				if IsString(v) {
					Fail("a bytes-like object is required, not 'str'")
				}
				if b, ok := v.(value.Bytes); ok {
					return Str(string(b))
				}
				return v
			})
			return mapStrings(plainStringMethod(string(self), name)(a), func(s string) Value { return value.Bytes(s) })
		}
	}
	return nil
}

func plainStringMethod(s, name string) func(Args) Value {
	if convert := conversion(name); convert != nil {
		return constant(func() Value { return Str(convert(s)) })
	}
	if test := predicate(name); test != nil {
		return constant(func() Value { return Bool(test(s)) })
	}
	var method func(s string, a Args) Value
	switch name {
	case "split", "rsplit", "splitlines", "partition", "rpartition":
		method = splitMethod
	case "strip", "lstrip", "rstrip", "removeprefix", "removesuffix":
		method = trimMethod
	case "find", "rfind", "index", "rindex", "count", "startswith", "endswith":
		method = searchMethod
	case "center", "ljust", "rjust", "zfill", "expandtabs":
		method = padMethod
	case "join", "replace", "format", "format_map", "encode", "translate", "maketrans":
		method = buildMethod
	default:
		return nil
	}
	return func(a Args) Value { return method(s, a) }
}

// StringMethod calls a method of a string.
func StringMethod(s Value, name string, a Args) Value {
	AsString(s)
	a.Func = name
	return stringMethod(s.(value.String), name)(a)
}

func conversion(name string) func(string) string {
	switch name {
	case "upper":
		return Upper
	case "lower":
		return Lower
	case "casefold":
		return cases.Fold().String
	case "capitalize":
		return Capitalize
	case "title":
		return title
	case "swapcase":
		return swapCase
	}
	return nil
}

func every(test func(rune) bool) func(string) bool {
	return func(s string) bool { return s != "" && strings.TrimLeftFunc(s, test) == "" }
}

func predicate(name string) func(string) bool {
	switch name {
	case "isupper":
		return IsUpper
	case "islower":
		return IsLower
	case "isascii":
		return IsASCII
	case "isalpha":
		return every(unicode.IsLetter)
	case "isdecimal":
		return every(unicode.IsDigit)
	case "isdigit":
		return every(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		})
	case "isnumeric":
		return every(unicode.IsNumber)
	case "isalnum":
		return every(func(r rune) bool { return r != '_' && IsWord(r) })
	case "isspace":
		return every(syntax.IsSpace)
	case "isprintable":
		return func(s string) bool { return s == "" || every(unicode.IsPrint)(s) }
	case "istitle":
		return func(s string) bool { return strings.ContainsFunc(s, isCased) && title(s) == s }
	case "isidentifier":
		return func(s string) bool { return every(IsWord)(s) && strings.IndexFunc(s, unicode.IsNumber) != 0 }
	}
	return nil
}

func splitMethod(s string, a Args) Value {
	switch a.Func {
	case "splitlines":
		return value.Strs(SplitLines(s, Flag(a.Bind("keepends?")[0], false)))
	case "partition":
		sep := separator(a.Unnamed("sep")[0])
		if before, after, found := strings.Cut(s, sep); found {
			return Tuple(Str(before), Str(sep), Str(after))
		}
		return Tuple(Str(s), Str(""), Str(""))
	case "rpartition":
		sep := separator(a.Unnamed("sep")[0])
		if i := strings.LastIndex(s, sep); i >= 0 {
			return Tuple(Str(s[:i]), Str(sep), Str(s[i+len(sep):]))
		}
		return Tuple(Str(""), Str(""), Str(s))
	}
	p := a.Bind("sep?", "maxsplit?")
	split := Split
	if a.Func == "rsplit" {
		split = splitFromRight
	}
	return value.Strs(split(s, Given(p[0]), IntOr(p[1], -1)))
}

func trimMethod(s string, a Args) Value {
	switch a.Func {
	case "removeprefix":
		return Str(strings.TrimPrefix(s, AsString(a.Unnamed("prefix")[0])))
	case "removesuffix":
		return Str(strings.TrimSuffix(s, AsString(a.Unnamed("suffix")[0])))
	}
	unwanted := syntax.IsSpace
	if chars := Given(a.Unnamed("chars?")[0]); chars != nil {
		set := AsString(chars)
		unwanted = func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	if a.Func != "rstrip" {
		s = strings.TrimLeftFunc(s, unwanted)
	}
	if a.Func != "lstrip" {
		s = strings.TrimRightFunc(s, unwanted)
	}
	return Str(s)
}

func searchMethod(s string, a Args) Value {
	p := a.Unnamed("sub", "start?", "end?")
	offset := 0
	within := true
	if p[1] != nil {
		chars := Chars(s)
		r := SliceRange(len(chars), p[1], p[2], nil)
		s = strings.Join(pick(chars, r), "")
		offset = r.Start
		within = sliceIndex(p[1], 0) <= len(chars) && r.Start <= r.Stop
	}
	if a.Func == "startswith" || a.Func == "endswith" {
		has := strings.HasPrefix
		options := p[:1]
		if a.Func == "endswith" {
			has = strings.HasSuffix
		}
		if p[0].Type() == "tuple" {
			options = Items(p[0])
		}
		return Bool(slices.ContainsFunc(options, func(v Value) bool { return has(s, AsString(v)) && within }))
	}
	sub := AsString(p[0])
	i := strings.Index(s, sub)
	if a.Func[0] == 'r' {
		i = strings.LastIndex(s, sub)
	}
	switch found := within && i >= 0; {
	case a.Func == "count" && !found:
		return Int(0)
	case a.Func == "count":
		return Int(strings.Count(s, sub))
	case found:
		return Int(offset + utf8.RuneCountInString(s[:i]))
	case strings.HasSuffix(a.Func, "index"):
		Fail("substring not found")
	}
	return Int(-1)
}

func padMethod(s string, a Args) Value {
	switch a.Func {
	case "expandtabs":
		return Str(ExpandTabs(s, IntOr(a.Bind("tabsize?")[0], 8)))
	case "zfill":
		width := AsInt(a.Unnamed("width")[0])
		sign := ""
		if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
			sign = s[:1]
			s = s[1:]
		}
		return Str(sign + Pad(s, width-len(sign), "0", '>'))
	}
	p := a.Unnamed("width", "fillchar?")
	fill := StringOr(p[1], " ")
	if utf8.RuneCountInString(fill) != 1 {
		Fail("The fill character must be exactly one character long")
	}
	return Str(Pad(s, AsInt(p[0]), fill, "c<>"[strings.IndexByte("clr", a.Func[0])]))
}

func buildMethod(s string, a Args) Value {
	switch a.Func {
	case "join":
		parts := a.Unnamed("iterable")[0]
		if parts.Type() == "tuple" { // whose undefined items Ansible does not trip
			if at := slices.IndexFunc(Elements(parts), func(part Value) bool { return !IsString(part) }); at >= 0 {
				Fail("sequence item %d: expected str instance, %s found", at, Elements(parts)[at].Type())
			}
		}
		return Str(Join(Map(Items(parts), AsString), s))
	case "replace":
		if len(a.Positional) < 2 {
			Fail("replace() takes at least 2 positional arguments (%d given)", len(a.Positional))
		}
		p := a.Bind("old", "new", "count?")
		return Str(Replace(s, AsString(p[0]), AsString(p[1]), IntOr(p[2], -1)))
	case "format":
		return Str(Format(s, a.Positional, a.Keywords()))
	case "format_map":
		return Str(Format(s, nil, a.Unnamed("mapping")[0]))
	case "encode":
		p := a.Bind("encoding?", "errors?")
		return value.Bytes(Must(codecs.Encode(s, StringOr(p[0], "utf-8"), StringOr(p[1], "strict"))))
	case "maketrans":
		return translationTable(a.Unnamed("x", "y?", "z?"))
	}
	table := a.Unnamed("table")[0]
	return Str(Join(Map([]rune(s), func(r rune) string {
		switch to, found := Subscript(table, Int(int(r))); {
		case !found:
			return string(r)
		case value.IsNull(to):
			return ""
		case IsString(to):
			return Text(to)
		default:
			return string(rune(AsInt(to)))
		}
	}), ""))
}

func translationTable(p []Value) Value {
	table := &value.Map{}
	if p[1] == nil {
		for _, e := range Entries(p[0]) {
			if s, ok := e.Key.(value.String); ok && Len(s) == 1 {
				e.Key = Int(int([]rune(s.Text)[0]))
			}
			table.Put(Int(AsInt(e.Key)), e.Value)
		}
		return table
	}
	from := []rune(AsString(p[0]))
	to := []rune(AsString(p[1]))
	if len(from) != len(to) {
		Fail("the first two maketrans arguments must have equal length")
	}
	for i, r := range from {
		table.Put(Int(int(r)), Int(int(to[i])))
	}
	for _, r := range StringOr(p[2], "") {
		table.Put(Int(int(r)), None())
	}
	return table
}
