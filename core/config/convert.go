package config

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"shevek/core/value"
)

// convert gives a value the kind of its setting, and checks it against the choices.
func (c *Config) convert(s *Setting, given Resolved) (Resolved, error) {
	v := given.Value
	origin := given.Origin
	if value.IsNull(v) {
		return Resolved{value.Null{}, origin}, nil
	}
	if sealed, ok := v.(*value.Encrypted); ok {
		var err error
		if v, err = sealed.Open(); err != nil {
			return Resolved{}, err
		}
	}
	if _, isEnv := EnvSource(value.Text(v)); isEnv && strings.HasSuffix(s.Name, "_PASSWORD_FILE") {
		return Resolved{v, origin}, nil
	}
	converted, ok := c.toKind(s.Kind, v, origin)
	if !ok {
		problem := value.Problemf(origin.Pos, "The setting %s must be of type %s, but %s gives %s.", s.Name, s.Kind, origin.describe(), shown(v))
		if s.Kind == Boolean {
			problem.Remedy = "Use true or false. In ansible.cfg only ' ;' starts a comment after a value."
		}
		return Resolved{}, problem
	}
	r := Resolved{converted, origin}
	if s.choices == "" || origin.Source == FromDefault {
		return r, nil
	}
	chosen := r.list()
	if s.Kind != Words {
		chosen = []string{r.string()}
	}
	for _, choice := range chosen {
		if !slices.Contains(s.Choices(), choice) {
			return Resolved{}, value.Problemf(origin.Pos, "The setting %s cannot be %s, as %s has it.", s.Name, shown(v), origin.describe()).
				WithRemedy("Choose from: " + strings.Join(s.Choices(), ", ") + ".")
		}
	}
	return r, nil
}

func shown(v value.Value) string {
	if s, ok := v.(value.String); ok && s.Is(value.Secret) {
		return "a vaulted string"
	}
	return value.Repr(v)
}

func (c *Config) toKind(kind Kind, v value.Value, origin Origin) (value.Value, bool) {
	text, isText := v.(value.String)
	switch kind {
	case Boolean:
		if origin.Source == FromFile {
			v = value.Str(value.Unquote(text.Text))
		}
		b, ok := value.ParseBool(v)
		if !ok && origin.Name == "NO_COLOR" { // by its convention, any text turns it on
			return value.Bool(true), true
		}
		return value.Bool(b), ok
	case Integer:
		return toInteger(v)
	case Number:
		f, err := strconv.ParseFloat(strings.TrimSpace(value.Text(v)), 64)
		return value.Float(f), err == nil
	case Words:
		return toList(v, ",", func(item string) string { return value.Unquote(strings.TrimSpace(item)) })
	case Path:
		return value.Str(c.settingPath(text.Text, origin)), isText
	case PathSpec:
		return toList(v, ":", func(item string) string { return c.settingPath(item, origin) })
	case PathList:
		return toList(v, ",", func(item string) string { return c.settingPath(strings.TrimSpace(item), origin) })
	case Text:
		switch v.(type) {
		case *value.List, *value.Map:
			return nil, false
		case value.String:
		default:
			return value.Str(value.Text(v)), true
		}
	}
	if kind != Raw && origin.Source == FromFile {
		return value.Str(value.Unquote(text.Text)), true
	}
	return v, true
}

func toInteger(v value.Value) (value.Value, bool) {
	if b, ok := v.(value.Bool); ok {
		if b {
			return value.NewInt(1), true
		}
		return value.NewInt(0), true
	}
	text := strings.ReplaceAll(strings.TrimSpace(value.Text(v)), "_", "")
	if n, ok := value.ParseInt(text, 10); ok {
		_, fits := n.Int64()
		return n, fits
	}
	f, err := strconv.ParseFloat(text, 64)
	return value.NewInt(int64(f)), err == nil && f == math.Trunc(f) && math.Abs(f) < math.MaxInt64
}

func toList(v value.Value, separator string, clean func(string) string) (value.Value, bool) {
	switch v := v.(type) {
	case *value.List:
		return v, true
	case value.String:
		items := strings.Split(v.Text, separator)
		for i, item := range items {
			items[i] = clean(item)
		}
		return value.Strs(items), true
	}
	return nil, false
}
