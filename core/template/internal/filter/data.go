package filter

import (
	"encoding/base64"
	"errors"
	"math"
	"strings"

	"shevek/core/python"
	"shevek/core/python/codecs"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func dataFilters() map[string]function {
	return map[string]function{
		"to_json":       func(c Call, in Value) Value { return toJSON(c, in, value.JSON{}) },
		"to_nice_json":  toNiceJSON,
		"tojson":        htmlJSON,
		"to_yaml":       func(c Call, in Value) Value { return toYAML(c, in, value.YAML{Flow: value.FlowLeaves}) },
		"to_nice_yaml":  toNiceYAML,
		"from_json":     decoding(fromJSON),
		"from_yaml":     decoding(fromYAML(false)),
		"from_yaml_all": decoding(fromYAML(true)),
		"b64encode":     encodeBase64,
		"b64decode":     decoding(decodeBase64),
	}
}

// jsonData prepares a value for the JSON writer.
type jsonData struct {
	strict   bool // as Python's own encoder, which knows no dates or ranges
	allowNaN bool
}

func (j jsonData) convert(v Value) (Value, bool) {
	switch v := v.(type) {
	case value.Null, value.Bool, value.Int, value.String:
		return v, false
	case value.Float:
		if !j.allowNaN && (math.IsNaN(float64(v)) || math.IsInf(float64(v), 0)) {
			py.Fail("Out of range float values are not JSON compliant: %s", v)
		}
		return v, false
	case *value.List:
		return py.Rewrite(v, j.convert)
	case *value.Map:
		if j.strict {
			py.Sorted(py.Elements(v), nil, false) // Python fails on keys that it cannot order
		}
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			item, _ := j.convert(e.Value)
			m.Put(j.key(e.Key), item)
		}
		return m, true
	case value.Date:
		if !j.strict {
			return v, false
		}
	case py.Range:
		if !j.strict {
			return py.List(py.Elements(v)), true
		}
	}
	py.Fail("Object of type '%s' is not JSON serializable.", v.Type())
	return nil, false
}

func (j jsonData) key(key Value) Value {
	switch {
	case py.IsString(key):
		return key
	case py.IsNumber(key) || value.IsNull(key):
		if j.strict {
			return key
		}
		return py.Str(py.Must(value.JSON{}.Format(key)))
	}
	panic(py.Failure("Key of type '%s' is not JSON serializable.", key.Type()))
}

func indented(format value.JSON, indent Value) value.JSON {
	if indent == nil {
		return format
	}
	format.Indent = ""
	format.Lines = !value.IsNull(indent)
	if py.IsString(indent) {
		format.Indent = py.Text(indent)
	} else if format.Lines {
		format.Indent = py.Repeat(" ", py.AsInt(indent))
	}
	return format
}

func toJSON(c Call, in Value, format value.JSON) Value {
	format = indented(format, c.Take("indent"))
	format.SortKeys = py.Flag(c.Take("sort_keys"), format.SortKeys)
	format.ASCII = py.Flag(c.Take("ensure_ascii"), true)
	if separators := py.Given(c.Take("separators")); separators != nil {
		pair := py.Unpack(separators, 2)
		format.ItemSep = py.AsString(pair[0])
		format.KeySep = py.AsString(pair[1])
	}
	data := jsonData{allowNaN: py.Flag(c.Take("allow_nan"), true)}
	for _, withoutEffect := range [...]string{"check_circular", "skipkeys", "vault_to_text", "preprocess_unsafe"} {
		c.Take(withoutEffect)
	}
	c.Bind()
	in, _ = data.convert(py.Deep(in))
	return py.Str(formatJSON(format, in))
}

// formatJSON enforces the limit on a string, which indentation alone can reach.
func formatJSON(format value.JSON, data Value) string {
	format.Limit = py.MaxText
	text, err := format.Format(data)
	if errors.Is(err, value.ErrLimit) {
		py.CheckText(py.MaxText + 1)
	}
	return py.Must(text, err)
}

func toNiceJSON(c Call, in Value) Value {
	p := py.Args{Func: c.Func, Positional: c.Positional}.Bind("indent?", "sort_keys?")
	c.Take("separators") // Ansible overrides them
	c.Positional = nil
	return toJSON(c, in, indented(value.JSON{SortKeys: py.Flag(p[1], true), ItemSep: ","}, py.Or(p[0], py.Int(4))))
}

func htmlJSON(c Call, in Value) Value {
	in, _ = jsonData{strict: true, allowNaN: true}.convert(py.Deep(in))
	text := formatJSON(indented(value.JSON{SortKeys: true, ASCII: true}, c.Bind("indent?")[0]), in)
	return py.MarkupStr(strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "&", `\u0026`, "'", `\u0027`).Replace(text))
}

func fromJSON(c Call, in Value) Value {
	// These are the profiles that read JSON as ansible-inventory and modules write it.
	switch profile := py.StringOr(py.Given(c.Bind("profile?")[0]), "tagless"); profile {
	case "tagless", "legacy", "inventory_legacy":
	default:
		py.Fail("Unknown profile name '%s'.", python.Data(profile))
	}
	if !is[value.Bytes](in) {
		py.AsString(in)
	}
	return py.Must(value.ParseJSON(py.Decoded(in)))
}

func fromYAML(all bool) function {
	return func(c Call, in Value) Value {
		c.Bind()
		switch {
		case value.IsNull(in) && all:
			return py.List(nil)
		case value.IsNull(in):
			return in
		case !py.IsString(in):
			c.Env.Deprecate("The %s filter ignored non-string input of type '%s'.", c.Func, in.Type())
			return in
		}
		src := &value.Source{Name: "<" + c.Func + ">", Text: py.Text(in)}
		if all {
			return py.List(py.Must(value.Reader{}.YAMLAll(src)))
		}
		return py.Must(value.Reader{}.YAML(src))
	}
}

func encodeBase64(c Call, in Value) Value {
	p := c.Bind("encoding?", "urlsafe?")
	data := py.Decoded(in)
	alphabet := base64.StdEncoding
	if !is[value.Bytes](in) {
		data = py.Must(codecs.Encode(data, py.StringOr(p[0], "utf-8"), "strict"))
	}
	if py.Flag(p[1], false) {
		alphabet = base64.URLEncoding
	}
	return py.Str(alphabet.EncodeToString([]byte(data)))
}

// decodeBase64 skips what is not in the alphabet, and padding in the middle, as Python does.
func decodeBase64(c Call, in Value) Value {
	p := c.Bind("encoding?", "urlsafe?")
	text := py.Decoded(in)
	if py.Flag(p[1], false) {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	var digits []byte
	padding := 0
	for _, char := range []byte(text) {
		if char == '=' && len(digits)%4 >= 2 {
			padding++
		} else if char == '+' || char == '/' || char < 0x80 && char != '_' && py.IsWord(rune(char)) {
			digits = append(digits, char)
			padding = 0
		}
	}
	if rest := len(digits) % 4; rest != 0 && rest+padding < 4 {
		py.Fail("Incorrect padding")
	}
	data := py.Must(base64.RawStdEncoding.DecodeString(string(digits)))
	return py.Str(py.Must(codecs.Decode(string(data), py.StringOr(p[0], "utf-8"), "surrogateescape")))
}
