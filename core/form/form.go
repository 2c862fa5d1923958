// Package form reads files of settings strictly: a key that is not known and a value of the
// wrong type are errors, each with its place. A reader gathers all that a file has.
package form

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"shevek/core/value"
)

// Reader gathers every error in a file. After one, its methods give zero values.
type Reader struct {
	Kind string     // of the file, as in "a fleet file"
	At   *value.Pos // the nearest place known, for a value that has none
	errs []error
}

// NewReader returns a reader for the named file.
func NewReader(kind, file string) *Reader {
	return &Reader{Kind: kind, At: &value.Pos{Source: &value.Source{Name: file}}}
}

// Err returns the errors so far, or nil.
func (r *Reader) Err() error { return errors.Join(r.errs...) }

// Add records an error that has its place, if there is one.
func (r *Reader) Add(err error) {
	if err != nil {
		r.errs = append(r.errs, err)
	}
}

// Fail records a problem. pos may be nil.
func (r *Reader) Fail(pos *value.Pos, format string, args ...any) value.Noted {
	problem := value.Problemf(nil, format, args...)
	r.Note(pos, problem)
	return value.Noted{Problem: problem}
}

// Note records a problem, if there is one.
func (r *Reader) Note(pos *value.Pos, problem *value.Problem) {
	if problem != nil {
		problem.Pos = cmp.Or(pos, r.At)
		r.errs = append(r.errs, problem)
	}
}

// Field returns the value under key, or nil.
func Field(m *value.Map, key string) value.Value {
	v, _ := m.Get(key)
	return v
}

// List returns the items under key. One value stands for a list of it.
func List(m *value.Map, key string) []value.Value {
	v := Field(m, key)
	if items, ok := v.(*value.List); ok {
		return items.Items
	} else if value.IsNull(v) {
		return nil
	}
	return []value.Value{v}
}

// Nearest returns a remedy for a name that is not among the valid ones.
func Nearest(name string, valid []string, plural string) string {
	return cmp.Or(value.DidYouMean(name, valid), "The "+plural+" are "+strings.Join(valid, ", ")+".")
}

// Mapping returns v, or nil for null.
func (r *Reader) Mapping(v value.Value) *value.Map {
	m, ok := v.(*value.Map)
	if !ok && !value.IsNull(v) {
		r.Fail(value.PosOf(v), "A mapping is needed here, not a %s.", v.Type())
	} else if m != nil {
		r.At = cmp.Or(m.Pos, r.At)
	}
	return m
}

// MappingAt is Mapping for the value under key.
func (r *Reader) MappingAt(m *value.Map, key string) *value.Map {
	r.At = cmp.Or(m.KeyPos(key), r.At)
	return r.Mapping(Field(m, key))
}

// Fields returns v, a mapping that may have only the given keys.
func (r *Reader) Fields(v value.Value, keys ...string) *value.Map {
	m := r.Mapping(v)
	for _, entry := range m.Entries() {
		if key := value.Text(entry.Key); !slices.Contains(keys, key) {
			r.Fail(m.KeyPos(key), "'%s' is not a key of %s here.", key, r.Kind).WithRemedy(Nearest(key, keys, "keys"))
		}
	}
	return m
}

// Text returns v, or "" for null.
func (r *Reader) Text(v value.Value) string {
	text, ok := v.(value.String)
	if !ok && !value.IsNull(v) {
		r.Fail(value.PosOf(v), "Text is needed here, not a %s.", v.Type()).WithRemedy("Put quotes around it.")
	}
	return text.Text
}

// TextAt is Text for the value under key. A number has no place of its own, but its key has.
func (r *Reader) TextAt(m *value.Map, key string) string {
	r.At = cmp.Or(m.KeyPos(key), r.At)
	return r.Text(Field(m, key))
}

// Texts returns the items of List as text.
func (r *Reader) Texts(m *value.Map, key string) (texts []string) {
	r.At = cmp.Or(m.KeyPos(key), r.At)
	for _, item := range List(m, key) {
		texts = append(texts, r.Text(item))
	}
	return texts
}

// Flag returns the boolean under key, which is false if there is none.
func (r *Reader) Flag(m *value.Map, key string) bool { return r.FlagOr(m, key, false) }

// FlagOr is Flag with another default.
func (r *Reader) FlagOr(m *value.Map, key string, otherwise bool) bool {
	v := Field(m, key)
	if value.IsNull(v) {
		return otherwise
	}
	set, ok := v.(value.Bool)
	if !ok {
		r.Fail(m.KeyPos(key), "%s must be true or false.", key)
	}
	return bool(set)
}

// Number returns the whole number under key, which is 0 if there is none.
func (r *Reader) Number(m *value.Map, key string, most int64) int64 {
	v := Field(m, key)
	whole, ok := v.(value.Int)
	n, fits := whole.Int64()
	if !value.IsNull(v) && (!ok || !fits || n < 0 || n > most) {
		r.Fail(m.KeyPos(key), "%s must be a whole number from 0 to %d.", key, most)
	}
	return n
}
