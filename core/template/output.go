package template

import (
	"strconv"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// output collects what a template, macro or block prints. One value alone keeps
// its type; several are joined as text. None counts as nothing.
type output struct {
	count int
	first value.Value
	text  []byte
	// late holds the values that are turned into text only at the end, as in
	// Ansible: a list shows later changes, and an undefined value spoils the whole.
	late []lateValue
}

type lateValue struct {
	at    int
	value value.Value
}

func (o *output) add(v value.Value) {
	if _, null := v.(value.Null); null || o == nil {
		return
	}
	o.count++
	if o.count == 1 {
		o.first = v
		return
	}
	if o.count == 2 {
		o.write(o.first)
	}
	o.write(v)
}

func (o *output) write(v value.Value) {
	switch v := v.(type) {
	case value.String:
		o.text = append(o.text, v.Text...)
		py.CheckText(len(o.text))
		return
	case value.Int:
		if n, fits := v.Int64(); fits {
			o.text = strconv.AppendInt(o.text, n, 10)
			return
		}
	}
	o.late = append(o.late, lateValue{len(o.text), v})
	py.CheckItems(len(o.late))
}

func (o *output) result(run *evaluation) (result value.Value) {
	switch {
	case o.count == 0:
		return value.Null{}
	case o.count == 1:
		return o.first
	case o.late == nil:
		return value.Str(string(o.text))
	}
	defer py.Capture(&result)
	joined := make([]byte, 0, len(o.text))
	done := 0
	for _, late := range o.late {
		joined = append(joined, o.text[done:late.at]...)
		done = late.at
		if v, _ := (&finalizer{run: run}).value(late.value, 0); v != nil {
			joined = append(joined, py.Decoded(v)...)
			py.CheckText(len(joined))
		}
	}
	return value.Str(string(append(joined, o.text[done:]...)))
}

// finalizer turns what a template computed into plain data: nothing stays lazy,
// tuples become lists, omitted items go, and a marker trips.
type finalizer struct {
	storing bool // the result leaves the engine, so other types are refused
	run     *evaluation
	size    py.Size
}

// value returns nil for omit.
func (f *finalizer) value(v value.Value, depth int) (result value.Value, changed bool) {
	f.size.Add(v)
	switch v := v.(type) {
	case value.String:
		if marks := f.marks(v); marks != v.Marks {
			v.Marks = marks
			return v, true
		}
	case value.Int, value.Bool, value.Null, value.Float, value.Date, value.Bytes:
	case py.Omit:
		return nil, true
	case *py.Marker:
		return f.run.preview.replace(v), true
	case py.Extension:
		return f.extension(v), true
	case py.LazyList, py.LazyMap:
		if summary, ok := value.SummaryOf(sharedData(v)); ok && f.skip(summary, depth) {
			return sharedData(v), true
		}
		result, _ = f.value(py.Open(v), depth)
		return result, true
	case *value.List:
		if v.Tuple {
			result, _ = f.value(&value.List{Items: v.Items}, depth)
			return result, true
		}
		return f.container(v, depth)
	case *value.Map:
		return f.container(f.keys(v), depth)
	default:
		if f.storing {
			panic(unstorable(v))
		}
	}
	return v, false
}

func (f *finalizer) container(v value.Value, depth int) (value.Value, bool) {
	py.CheckDepth(depth)
	return py.Rewrite(v, func(item value.Value) (value.Value, bool) { return f.value(item, depth+1) })
}

func (f *finalizer) keys(m *value.Map) *value.Map {
	for _, e := range m.Entries() {
		if !py.IsString(e.Key) {
			key, _ := f.value(e.Key, 0)
			py.Key(py.Or(key, py.List(nil)))
		}
	}
	return m
}

// marks drops the marks that exist only during evaluation, and passes secrecy on.
func (f *finalizer) marks(s value.String) value.Mark {
	marks := s.Marks &^ (py.Markup | py.Embedded)
	if f.storing && f.run.secret {
		marks |= value.Secret
	}
	return marks
}

func unstorable(v value.Value) *py.Marker {
	m := py.Failure("Type '%s' is unsupported for variable storage.", v.Type())
	m.During = "Error rendering template"
	switch v.(type) {
	case py.Blank:
		m.Remedy = "Give the inline if an else."
	case py.Range:
		m.Remedy = "Make it a list, with | list."
	}
	return m
}
