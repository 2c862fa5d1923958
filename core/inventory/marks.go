package inventory

import (
	"strings"

	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
)

// Untrusted returns a copy of v whose strings are tagged !unsafe.
func Untrusted(v value.Value) value.Value {
	return MapStrings(v, func(s value.String) value.Value {
		s.Marks = s.Marks&^value.Trusted | value.Unsafe
		return s
	})
}

// markUntrusted tags the untrusted strings of v as !unsafe, so that they stay
// untrusted when a listing is read back.
func markUntrusted(v value.Value) value.Value {
	return MapStrings(v, func(s value.String) value.Value {
		if !s.Is(value.Trusted) {
			s.Marks |= value.Unsafe
		}
		return s
	})
}

var secretWords = value.LazyRegexp(`(?i)` + secret.Words)

// markSecret is for what an expression has made of a variable that is named as a secret.
func markSecret(v value.Value) value.Value {
	return MapStrings(v, func(s value.String) value.Value {
		s.Marks |= value.Secret
		return s
	})
}

// MapStrings copies v with change applied to every string that is not a key.
func MapStrings(v value.Value, change func(value.String) value.Value) value.Value {
	switch v := v.(type) {
	case value.String:
		return change(v)
	case *value.List:
		list := &value.List{Items: make([]value.Value, len(v.Items)), Pos: v.Pos}
		for i, item := range v.Items {
			list.Items[i] = MapStrings(item, change)
		}
		return list
	case *value.Map:
		m := value.NewMap(v.Len())
		for _, e := range v.Entries() {
			m.Put(e.Key, MapStrings(e.Value, change))
		}
		m.Pos = v.Pos
		return m
	}
	return v
}

// wouldBecomeTemplate reports whether s is mere text that a source would give back as a template.
func wouldBecomeTemplate(s value.String) bool {
	return !s.Is(value.Trusted) && template.IsTemplate(s.Text)
}

// quoteTemplate returns a template that gives text. Jinja would turn a bare carriage return into a line feed.
func quoteTemplate(text string) string {
	return strings.NewReplacer("{{", "{{ '{{' }}", "{", "{{ '{' }}", "#jinja2:", "{{ '#' }}jinja2:", "\r", "{{ '%c' % 13 }}").Replace(text)
}
