package filter

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"shevek/core/python"
	"shevek/core/python/timefmt"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func valueFilters(formats *timefmt.Formats) map[string]function {
	return map[string]function{
		"?default d":  defaultFilter,
		"?mandatory":  mandatory,
		"?ternary":    ternary,
		"?type_debug": plain(func(in Value) Value { return py.Str(py.TypeName(in)) }),
		"bool":        toBool,
		"attr":        attr,
		"strftime":    byChance(strftime),
		"to_datetime": func(c Call, in Value) Value {
			return py.Strptime(formats, py.AsString(in), py.StringOr(c.Bind("format?")[0], "%Y-%m-%d %H:%M:%S"))
		},
	}
}

// undefined reports whether v is undefined. A value whose template failed trips.
func undefined(v Value) bool {
	if m, ok := v.(*py.Marker); ok && m.Undefined {
		return true
	}
	py.Trip(v)
	return false
}

func defaultFilter(c Call, in Value) Value {
	p := c.Bind("default_value?", "boolean?")
	if undefined(in) || py.Flag(p[1], false) && !py.Truth(in) {
		return py.Or(p[0], py.Str(""))
	}
	return in
}

func mandatory(c Call, in Value) Value {
	message := py.Given(c.Bind("msg?")[0])
	switch {
	case !undefined(in):
	case message != nil:
		py.Fail("%s", python.Data(py.Text(message)))
	case in.(*py.Marker).Name != "":
		py.Fail("Mandatory variable '%s' not defined.", in.(*py.Marker).Name)
	default:
		py.Fail("Mandatory variable not defined.")
	}
	return in
}

func ternary(c Call, in Value) Value {
	p := c.Bind("true_val", "false_val", "none_val?")
	switch {
	case value.IsNull(in) && !value.IsNull(p[2]):
		return p[2]
	case py.Truth(in):
		return p[0]
	}
	return p[1]
}

func toBool(c Call, in Value) Value {
	c.Bind()
	switch in.(type) {
	case value.Bool:
		return in
	case value.String, value.Int:
		i := slices.Index([]string{"yes", "on", "true", "1", "no", "off", "false", "0"}, strings.ToLower(py.Text(in)))
		if i >= 0 {
			return py.Bool(i < 4)
		}
	}
	result := py.Bool(py.Equal(in, py.Int(1)))
	c.Env.Deprecate("The `bool` filter coerced invalid value %s (%s) to %s.", py.Deep(in), in.Type(), value.Text(result))
	return result
}

func attr(c Call, in Value) Value {
	name := py.AsString(c.Bind("name")[0])
	if found, ok := py.Attribute(in, name); ok {
		return found
	}
	return py.Undefined("object of type '%s' has no attribute %s", py.TypeName(in), py.Str(name))
}

func strftime(c Call, in Value) Value {
	p := c.Bind("second?", "utc?")
	second := py.Given(p[0])
	if second == nil {
		c.Env.Volatile()
	} else if _, err := strconv.ParseFloat(strings.TrimSpace(py.Text(second)), 64); py.IsString(second) && errors.Is(err, strconv.ErrSyntax) {
		py.Fail("Invalid value for epoch value (%s)", python.Data(py.Text(second)))
	}
	return py.Str(py.FormatTimestamp(py.AsString(in), second, py.Flag(p[1], false)))
}
