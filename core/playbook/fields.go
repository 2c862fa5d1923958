package playbook

import (
	"cmp"
	"slices"

	"shevek/core/value"
	"shevek/core/vars"
)

// kind names a part of a playbook as error messages do.
type kind string

const (
	playKind     kind = "Play"
	importKind   kind = "PlaybookInclude"
	blockKind    kind = "Block"
	taskKind     kind = "Task"
	loopKind     kind = "LoopControl"
	promptKind   kind = "vars_prompt"
	roleKind     kind = "RoleInclude"
	roleMetaKind kind = "RoleMetadata"
	filterKind   kind = "plugin filter file"
)

// fields reads the keys of one mapping. A key that nothing asked for is an error, so
// no keyword can be ignored. Only the first error is kept.
type fields struct {
	kind  kind
	m     *value.Map
	asked []string
	err   *value.Problem
}

func newFields(k kind, m *value.Map) *fields { return &fields{kind: k, m: m} }

func (f *fields) fail(pos *value.Pos, format string, args ...any) value.Noted {
	if pos == nil {
		pos = f.m.Pos
	}
	p := value.Problemf(pos, format, args...)
	if f.err == nil {
		f.err = p
	}
	return value.Noted{Problem: p}
}

// take returns a key's value, or nil if it is absent or null.
func (f *fields) take(name string) value.Value {
	f.asked = append(f.asked, name)
	if v, _ := f.m.Get(name); !value.IsNull(v) {
		return v
	}
	return nil
}

// flag returns a key that is on or off, and cannot be a template.
func (f *fields) flag(name string, otherwise bool) bool {
	v := f.take(name)
	set, ok := value.ParseBool(v)
	if v != nil && !ok {
		f.fail(f.m.KeyPos(name), "The option '%s' must be true or false.", name)
	}
	return set || v == nil && otherwise
}

// adopt takes on the error of a mapping within f's, which has been read.
func (f *fields) adopt(inner *fields) {
	if inner.done() != nil && f.err == nil {
		f.err = inner.err
	}
}

const seeLimits = "docs/compatibility.md lists what Shevek runs."

// list returns a key's list, which is empty if the key is absent.
func (f *fields) list(name string) *value.List {
	v := f.take(name)
	list, ok := v.(*value.List)
	if !ok && v != nil {
		f.fail(f.m.KeyPos(name), "The field '%s' must be a list, not a %s.", name, v.Type())
	}
	return cmp.Or(list, &value.List{})
}

func (f *fields) vars() *value.Map {
	v := f.take("vars")
	m, ok := v.(*value.Map)
	if !ok && v != nil {
		f.fail(f.m.KeyPos("vars"), "Vars in a %s must be specified as a dictionary.", f.kind)
	}
	for _, e := range m.Entries() {
		if err := vars.CheckName(e.Key); err != nil && f.err == nil {
			err.Pos = cmp.Or(err.Pos, m.Pos)
			err.Err = ErrMeaning
			f.err = err
		}
	}
	return m
}

// rest returns the keys that nothing has asked for.
func (f *fields) rest() []string {
	return slices.DeleteFunc(f.m.Names(), func(name string) bool { return slices.Contains(f.asked, name) })
}

// done returns the first error, counting a key that nothing asked for.
func (f *fields) done() error {
	for _, name := range f.rest() {
		f.fail(f.m.KeyPos(name), "'%s' is not a valid attribute for a %s", name, f.kind).WithRemedy(value.DidYouMean(name, f.asked))
	}
	if f.err == nil {
		return nil
	}
	return f.err
}
