package argspec

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/value"
)

// convert gives v the option's type, and checks it against the choices.
func (o Option) convert(v value.Value) (value.Value, error) {
	if v == nil {
		v = value.Null{}
	}
	converted, err := converter(o.Type)(v)
	if err != nil {
		return nil, fmt.Errorf("argument '%s' is of type %s and we were unable to convert to %s: %w", o.Name, v.Type(), o.Type, err)
	}
	if list, ok := converted.(*value.List); ok && o.Elements != "" {
		typed := &value.List{Items: make([]value.Value, len(list.Items))}
		for i, item := range list.Items {
			if typed.Items[i], err = converter(o.Elements)(item); err != nil {
				return nil, fmt.Errorf("Elements value for option '%s' is of type %s and we were unable to convert to %s: %w",
					o.Name, item.Type(), o.Elements, err)
			}
		}
		converted = typed
	}
	if o.Choices == nil {
		return converted, nil
	}
	return o.choose(converted)
}

func (o Option) choose(v value.Value) (value.Value, error) {
	choices := strings.Join(o.Choices, ", ")
	strays := slices.DeleteFunc(value.Texts(v), func(text string) bool { return slices.Contains(o.Choices, text) })
	if len(strays) == 0 {
		return v, nil
	}
	if o.Type == "list" {
		return nil, fmt.Errorf("value of %s must be one or more of: %s. Got no match for: %s", o.Name, choices, strings.Join(strays, ", "))
	}
	// YAML turns an unquoted yes or no into a boolean; find the choice that was meant.
	if strays[0] == "True" || strays[0] == "False" {
		meant := slices.DeleteFunc(slices.Clone(o.Choices), func(choice string) bool {
			truth, ok := value.ParseBool(value.Str(choice))
			return !ok || truth != (strays[0] == "True")
		})
		if len(meant) == 1 {
			return value.Str(meant[0]), nil
		}
	}
	return nil, fmt.Errorf("value of %s must be one of: %s, got: %s", o.Name, choices, strays[0])
}

// converter returns the conversion to a type, or nil if there is no such type.
func converter(typ string) func(value.Value) (value.Value, error) {
	switch typ {
	case "str", "path":
		return toStr
	case "bool":
		return toBool
	case "int":
		return ToInt
	case "float":
		return toFloat
	case "list":
		return toList
	case "dict":
		return toDict
	case "raw":
		return func(v value.Value) (value.Value, error) { return v, nil }
	case "bytes":
		return checkOnly(typ, func(v value.Value) bool { return byteCount().MatchString(value.Text(v)) })
	case "bits":
		return checkOnly(typ, func(v value.Value) bool { return bitCount().MatchString(value.Text(v)) })
	case "json", "jsonarg":
		return checkOnly(typ, func(v value.Value) bool { return slices.Contains([]string{"str", "list", "dict"}, v.Type()) })
	}
	return nil
}

var (
	byteCount = value.LazyRegexp(`^\s*\d*\.?\d+\s*([KMGTPEZYkmgtpezy]?(B|[Bb]ytes?)?)\s*$`)
	bitCount  = value.LazyRegexp(`^\s*\d*\.?\d+\s*([KMGTPEZYkmgtpezy]?(b|[Bb]its?)?|B)\s*$`)
)

// checkOnly is for the types that only a user's spec has, where a value is never converted.
func checkOnly(typ string, fits func(value.Value) bool) func(value.Value) (value.Value, error) {
	return func(v value.Value) (value.Value, error) {
		if !fits(v) {
			return nil, inconvertible(v, typ)
		}
		return v, nil
	}
}

func inconvertible(v value.Value, to string) error {
	return fmt.Errorf("<class '%s'> cannot be converted to %s", v.Type(), to)
}

func toStr(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.String:
		return v, nil
	case value.Null:
		return value.Str(""), nil
	case value.Bytes:
		return value.Str(string(v)), nil
	case value.Date:
		return value.Str(v.Format("T")), nil
	}
	return value.Str(value.Text(v)), nil
}

func toBool(v value.Value) (value.Value, error) {
	switch v.(type) {
	case value.Bool, value.String, value.Int, value.Float:
		if b, ok := value.ParseBool(v); ok {
			return value.Bool(b), nil
		}
		return nil, fmt.Errorf("The value '%s' is not a valid boolean. Valid booleans include: "+
			"'y', 'yes', 'on', '1', 'true', 't', 1, 'n', 'no', 'off', '0', 'false', 'f', 0", value.Text(v))
	}
	return nil, inconvertible(v, "a bool")
}

// ToInt converts a value as an option of the type int does.
func ToInt(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.Int:
		return v, nil
	case value.Bool:
		if v {
			return value.NewInt(1), nil
		}
		return value.NewInt(0), nil
	}
	if f, err := toFloat(v); err == nil {
		if n := float64(f.(value.Float)); n == math.Trunc(n) && math.Abs(n) < 1<<53 {
			return value.NewInt(int64(n)), nil
		}
	}
	return nil, fmt.Errorf(`"%s" cannot be converted to an int`, value.Repr(v))
}

func toFloat(v value.Value) (value.Value, error) {
	switch v := v.(type) {
	case value.Float:
		return v, nil
	case value.Int:
		return value.Float(v.Float()), nil
	case value.String:
		if f, err := strconv.ParseFloat(strings.TrimSpace(v.Text), 64); err == nil {
			return value.Float(f), nil
		}
	}
	return nil, inconvertible(v, "a float")
}

func toList(v value.Value) (value.Value, error) {
	switch v.(type) {
	case *value.List:
		return v, nil
	case value.String, value.Int, value.Float, value.Bool:
		return value.Strs(strings.Split(value.Text(v), ",")), nil
	}
	return nil, inconvertible(v, "a list")
}

func toDict(v value.Value) (value.Value, error) {
	if _, ok := v.(*value.Map); ok {
		return v, nil
	}
	text, ok := v.(value.String)
	if !ok {
		return nil, inconvertible(v, "a dict")
	}
	unparsed := errors.New("dictionary requested, could not parse JSON or key=value")
	if strings.HasPrefix(text.Text, "{") {
		parsed, err := value.Reader{}.Data(&value.Source{Text: text.Text})
		if _, ok := parsed.(*value.Map); err != nil || !ok {
			return nil, unparsed
		}
		return parsed, nil
	}
	pairs, err := shlex.Lexer{Separators: ", "}.Split(text.Text)
	if err != nil || len(pairs) == 0 {
		return nil, unparsed
	}
	dict := &value.Map{}
	for _, pair := range pairs {
		key, item, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, unparsed
		}
		dict.Set(key, value.Str(item))
	}
	return dict, nil
}
