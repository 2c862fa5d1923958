package filter

import (
	"slices"

	"shevek/core/python/codecs"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func toNiceYAML(c Call, in Value) Value {
	indent := py.Args{Func: c.Func, Positional: c.Positional}.Bind("indent?")[0]
	c.Positional = nil
	return toYAML(c, in, value.YAML{Indent: py.IntOr(indent, 4), Flow: value.FlowNever})
}

func toYAML(c Call, in Value, format value.YAML) Value {
	if indent := c.Take("indent"); indent != nil {
		format.Indent = py.IntOr(py.Given(indent), 2)
	}
	if width := py.Given(c.Take("width")); width != nil {
		format.Width = py.AsInt(py.ToInt(width))
	}
	switch flow := c.Take("default_flow_style"); {
	case flow == nil:
	case value.IsNull(flow):
		format.Flow = value.FlowLeaves
	case py.Truth(flow):
		format.Flow = value.FlowAlways
	default:
		format.Flow = value.FlowNever
	}
	if style := py.StringOr(py.Given(c.Take("default_style")), ""); len(style) == 1 {
		format.Style = style[0]
	}
	format.SortKeys = py.Flag(c.Take("sort_keys"), true)
	format.Canonical = py.Flag(c.Take("canonical"), false)
	format.ExplicitStart = py.Flag(c.Take("explicit_start"), false)
	format.ExplicitEnd = py.Flag(c.Take("explicit_end"), false)
	format.LineBreak = py.StringOr(py.Given(c.Take("line_break")), "")
	encoding := py.StringOr(py.Given(c.Take("encoding")), "")
	vaults := py.StringOr(py.Given(c.Take("vault_behavior")), "keep_encrypted")
	if !slices.Contains([]string{"decrypt", "keep_encrypted", "redact", "fail"}, vaults) {
		py.Fail("vault_behavior must be one of decrypt, keep_encrypted, redact, fail")
	}
	c.Rest() // further positional arguments are of no effect
	text := py.Must(format.Format(yamlData{map[Value]Value{}, new(py.Size), vaults}.convert(in, 0)))
	if encoding != "" {
		return value.Bytes(py.Must(codecs.Encode(text, encoding, "strict")))
	}
	return py.Str(text)
}

// yamlData copies a value for the YAML writer, which gives an anchor to a container
// that it meets twice. In Ansible that happens only to one read twice from a variable.
type yamlData struct {
	seen   map[Value]Value
	size   *py.Size
	vaults string // the argument vault_behavior
}

// vaulted returns what stands for a vault value. opened is its text, or the failure to decrypt it.
func (y yamlData) vaulted(sealed *value.Encrypted, opened Value) Value {
	switch y.vaults {
	case "keep_encrypted":
		return sealed
	case "redact":
		return py.Str("<redacted>")
	case "fail":
		py.Fail("Attempted to dump a vaulted value")
	}
	return py.Str(py.AsString(py.Trip(opened)))
}

func (y yamlData) convert(v Value, depth int) Value {
	py.CheckDepth(depth)
	y.size.Add(v)
	switch s := v.(type) {
	case value.String:
		if vaulted := s.Sealed(); vaulted != nil {
			return y.vaulted(vaulted, s)
		}
		if s.Is(py.Markup) {
			py.Fail("cannot represent Markup; convert it with ~ '' first")
		}
		return py.Str(s.Text)
	case *py.Marker:
		if s.Envelope != "" {
			return y.vaulted(value.NewEncrypted(s.Envelope, nil, nil), s)
		}
	}
	if !py.IsList(v) && !py.IsMap(v) {
		return py.Trip(v)
	}
	if before, ok := y.seen[v]; ok {
		return before
	}
	var copied Value
	if py.IsMap(v) {
		m := value.NewMap(py.Len(v))
		for _, e := range py.AsMap(v).Entries() {
			m.Put(e.Key, y.convert(e.Value, depth+1))
		}
		copied = m
	} else {
		copied = py.List(py.Map(py.Elements(v), func(item Value) Value { return y.convert(item, depth+1) }))
	}
	if is[py.LazyList](v) || is[py.LazyMap](v) {
		y.seen[v] = copied
	}
	return copied
}
