package value

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"shevek/core/python"
)

// JSON writes values as Python's json.dumps does. The zero value gives one line
// with ", " and ": " between items, keys in order, and non-ASCII text as it is.
type JSON struct {
	Indent     string // one level; output is one line when this is empty and Lines is false
	Lines      bool   // an item a line even with no indent
	SortKeys   bool
	SortAsText bool   // with SortKeys, "10" comes before "2", as when Ansible has turned the keys into text
	ASCII      bool   // escape everything outside ASCII
	ItemSep    string // default ", ", or "," with an item a line
	KeySep     string // default ": "
	KeepMarks  bool   // write vault and !unsafe values as Ansible's __ansible_* objects
	Finite     bool   // write NaN and the infinities as text, since only Python reads them bare
	Limit      int    // if set, a document fails with ErrLimit soon after this many bytes
}

// Format returns v as JSON. It fails on a value that JSON has no form for, and on
// a vault value that cannot be opened.
func (j JSON) Format(v Value) (string, error) {
	b, err := j.Append(nil, v)
	return string(b), err
}

// Append is Format onto a buffer.
func (j JSON) Append(b []byte, v Value) ([]byte, error) {
	w := j.writer(b)
	err := w.value(v, 0)
	return w.out, err
}

// AppendEntry appends "key": value as it stands at the given depth of a document,
// for a caller that writes a large one in parts.
func (j JSON) AppendEntry(b []byte, e Entry, depth int) ([]byte, error) {
	w := j.writer(b)
	err := w.entry(e, depth)
	return w.out, err
}

func (j JSON) writer(b []byte) jsonWriter {
	j.Lines = j.Lines || j.Indent != ""
	if j.ItemSep == "" {
		j.ItemSep = ", "
		if j.Lines {
			j.ItemSep = ","
		}
	}
	if j.KeySep == "" {
		j.KeySep = ": "
	}
	return jsonWriter{JSON: j, out: b}
}

type jsonWriter struct {
	JSON
	out []byte
}

func (w *jsonWriter) value(v Value, depth int) error {
	switch v := v.(type) {
	case String:
		if w.KeepMarks && v.Is(Unsafe) {
			return w.object(NewMap(1).Set(unsafeKey, Str(v.Text)), depth)
		}
		w.quote(v.Text)
	case Bytes:
		w.quote(string(v))
	case Date:
		w.quote(v.Format("T"))
	case *Encrypted:
		if w.KeepMarks {
			return w.object(NewMap(1).Set(vaultKey, Str(v.Envelope)), depth)
		}
		plain, err := v.Open()
		w.quote(plain.Text)
		return err
	case *List:
		return w.container("[]", len(v.Items), depth, func(i int) error { return w.value(v.Items[i], depth+1) })
	case *Map:
		return w.object(v, depth)
	default:
		text, ok := jsonLiteral(v)
		if !ok {
			return fmt.Errorf("object of type %s is not JSON serializable", v.Type())
		}
		if w.Finite && (text == "NaN" || strings.HasSuffix(text, "Infinity")) {
			text = `"` + text + `"`
		}
		w.out = append(w.out, text...)
	}
	return nil
}

func jsonLiteral(v Value) (string, bool) {
	switch v := v.(type) {
	case nil, Null:
		return "null", true
	case Bool:
		if v {
			return "true", true
		}
		return "false", true
	case Int:
		return v.String(), true
	case Float:
		switch f := float64(v); {
		case math.IsNaN(f):
			return "NaN", true
		case math.IsInf(f, 0):
			return strings.Replace(FormatFloat(f), "inf", "Infinity", 1), true
		default:
			return FormatFloat(f), true
		}
	}
	return "", false
}

func (w *jsonWriter) object(m *Map, depth int) error {
	entries := m.Entries()
	if w.SortKeys && w.SortAsText && len(entries) > 1 {
		entries = slices.Clone(entries)
		slices.SortStableFunc(entries, func(a, b Entry) int { return strings.Compare(JSONKey(a.Key), JSONKey(b.Key)) })
	} else if w.SortKeys && len(entries) > 1 {
		entries = m.Sorted()
	}
	return w.container("{}", len(entries), depth, func(i int) error { return w.entry(entries[i], depth+1) })
}

// JSONKey returns the text that a key has in JSON.
func JSONKey(key Value) string {
	if text, ok := jsonLiteral(key); ok {
		return text
	}
	return Text(key)
}

func (w *jsonWriter) entry(e Entry, depth int) error {
	w.quote(JSONKey(e.Key))
	w.out = append(w.out, w.KeySep...)
	return w.value(e.Value, depth)
}

func (w *jsonWriter) container(brackets string, n, depth int, item func(int) error) error {
	w.out = append(w.out, brackets[0])
	for i := range n {
		if i > 0 {
			w.out = append(w.out, w.ItemSep...)
		}
		if w.Limit > 0 && len(w.out)+len(w.Indent)*(depth+1) > w.Limit {
			return ErrLimit
		}
		w.newline(depth + 1)
		if err := item(i); err != nil {
			return err
		}
	}
	if n > 0 {
		w.newline(depth)
	}
	w.out = append(w.out, brackets[1])
	return nil
}

func (w *jsonWriter) newline(depth int) {
	if !w.Lines {
		return
	}
	w.out = append(w.out, '\n')
	for range depth {
		w.out = append(w.out, w.Indent...)
	}
}

func (w *jsonWriter) quote(s string) {
	const controls, escapes = "\"\\\n\r\t\b\f", `"\nrtbf`
	b := append(w.out, '"')
	for s != "" {
		plain := 0
		for plain < len(s) && s[plain] >= ' ' && s[plain] < 0x7f && s[plain] != '"' && s[plain] != '\\' {
			plain++
		}
		b = append(b, s[:plain]...)
		s = s[plain:]
		if s == "" {
			break
		}
		r := rune(s[0])
		size := 1
		if r >= utf8.RuneSelf {
			r, size = python.DecodeRune(s)
		}
		switch {
		case r >= ' ' && r != '"' && r != '\\' && (r < 0x7f || !w.ASCII):
			b = append(b, s[:size]...)
		case strings.ContainsRune(controls, r):
			b = append(b, '\\', escapes[strings.IndexRune(controls, r)])
		case r > 0xffff:
			high, low := utf16.EncodeRune(r)
			b = fmt.Appendf(b, `\u%04x\u%04x`, high, low)
		default:
			b = fmt.Appendf(b, `\u%04x`, r)
		}
		s = s[size:]
	}
	w.out = append(b, '"')
}
