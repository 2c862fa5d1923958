package value

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"shevek/core/python"
)

// The keys of the one-entry objects that carry Ansible's marks through JSON.
const (
	vaultKey  = "__ansible_vault"
	unsafeKey = "__ansible_unsafe"
)

// maxDepth bounds nesting in JSON and YAML, so that input cannot exhaust the stack.
const maxDepth = 1000

// ParseJSON reads text as Python's json.loads does. Strings are untrusted and
// carry no position. An error is a *Problem whose position has no file name.
func ParseJSON(text string) (Value, error) {
	p := jsonParser{text: text, src: &Source{Text: text}, open: make([]Entry, 0, min(len(text)/24, 64))}
	return p.document()
}

// JSON reads src as JSON, giving strings the reader's marks and their positions.
// It understands Ansible's __ansible_vault and __ansible_unsafe objects.
func (r Reader) JSON(src *Source) (Value, error) {
	p := jsonParser{text: src.Text, src: src, reader: &r, marks: r.marksFor(src)}
	return p.document()
}

// jsonParser is hand-written because encoding/json loses key order, large
// integers and positions, and rejects Python's NaN and Infinity.
type jsonParser struct {
	text      string
	at        int
	line      int // lines passed
	lineStart int
	src       *Source
	reader    *Reader // nil for plain data
	marks     Mark
	open      []Entry // of the objects that are being read, so that each is made at its full size
}

func (p *jsonParser) document() (Value, error) {
	v, err := p.value(0)
	if err != nil {
		return nil, err
	}
	p.skipSpace()
	if p.at < len(p.text) {
		return nil, p.fail("Extra data")
	}
	return v, nil
}

func (p *jsonParser) here() *Pos {
	return &Pos{Source: p.src, Line: p.line + 1, Column: p.at - p.lineStart + 1}
}

// origin is here for a value that is worth a position.
func (p *jsonParser) origin() *Pos {
	if p.reader == nil {
		return nil
	}
	return p.here()
}

func (p *jsonParser) fail(summary string) error { return &Problem{Summary: summary, Pos: p.here()} }

func (p *jsonParser) skipSpace() {
	for ; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case '\n':
			p.line++
			p.lineStart = p.at + 1
		case ' ', '\t', '\r':
		default:
			return
		}
	}
}

func (p *jsonParser) take(token string) bool {
	if strings.HasPrefix(p.text[p.at:], token) {
		p.at += len(token)
		return true
	}
	return false
}

func (p *jsonParser) value(depth int) (Value, error) {
	p.skipSpace()
	switch {
	case depth > maxDepth:
		return nil, p.fail("Nested too deeply")
	case p.at == len(p.text):
		return nil, p.fail("Expecting value")
	case p.text[p.at] == '"':
		return p.string()
	case p.text[p.at] == '{':
		return p.object(depth)
	case p.text[p.at] == '[':
		return p.array(depth)
	case p.take("null"):
		return Null{}, nil
	case p.take("true"):
		return Bool(true), nil
	case p.take("false"):
		return Bool(false), nil
	case p.take("NaN"):
		return Float(math.NaN()), nil
	case p.take("Infinity"):
		return Float(math.Inf(1)), nil
	case p.take("-Infinity"):
		return Float(math.Inf(-1)), nil
	}
	return p.number()
}

// items reads what stands between two brackets, calling item for each part.
func (p *jsonParser) items(closer string, item func() error) error {
	p.at++
	p.skipSpace()
	if p.take(closer) {
		return nil
	}
	for {
		if err := item(); err != nil {
			return err
		}
		p.skipSpace()
		if p.take(closer) {
			return nil
		}
		if !p.take(",") {
			return p.fail("Expecting ',' delimiter")
		}
	}
}

func (p *jsonParser) array(depth int) (Value, error) {
	list := &List{Pos: p.origin()}
	return list, p.items("]", func() error {
		v, err := p.value(depth + 1)
		list.Items = append(list.Items, v)
		return err
	})
}

func (p *jsonParser) object(depth int) (Value, error) {
	m := &Map{Pos: p.origin()}
	first := len(p.open)
	err := p.items("}", func() error {
		p.skipSpace()
		if !strings.HasPrefix(p.text[p.at:], `"`) {
			return p.fail("Expecting property name enclosed in double quotes")
		}
		key, err := p.string()
		if err != nil {
			return err
		}
		p.skipSpace()
		if !p.take(":") {
			return p.fail("Expecting ':' delimiter")
		}
		v, err := p.value(depth + 1)
		p.open = append(p.open, Entry{key, v})
		return err
	})
	m.entries = slices.Grow(m.entries, len(p.open)-first)
	for _, e := range p.open[first:] {
		m.Put(e.Key, e.Value)
	}
	p.open = p.open[:first]
	if err != nil || p.reader == nil || m.Len() != 1 {
		return m, err
	}
	if s, ok := m.entries[0].Value.(String); ok {
		switch Text(m.entries[0].Key) {
		case vaultKey:
			return NewEncrypted(s.Text, s.Pos, p.reader.SecretKeys()), nil
		case unsafeKey:
			s.Marks = s.Marks&^Trusted | Unsafe
			return s, nil
		}
	}
	return m, nil
}

func (p *jsonParser) digits() bool {
	start := p.at
	for p.at < len(p.text) && p.text[p.at] >= '0' && p.text[p.at] <= '9' {
		p.at++
	}
	return p.at > start
}

func (p *jsonParser) number() (Value, error) {
	start := p.at
	p.take("-")
	if !p.take("0") && !p.digits() {
		p.at = start
		return nil, p.fail("Expecting value")
	}
	whole := p.at
	if !p.take(".") || !p.digits() {
		p.at = whole
	}
	mantissa := p.at
	if p.take("e") || p.take("E") {
		_ = p.take("+") || p.take("-")
		if !p.digits() {
			p.at = mantissa
		}
	}
	if p.at == whole {
		n, ok := ParseInt(p.text[start:p.at], 10)
		if !ok {
			p.at = start
			return nil, p.fail("The integer has too many digits")
		}
		return n, nil
	}
	f, _ := strconv.ParseFloat(p.text[start:p.at], 64) // out of range gives infinity, as in Python
	return Float(f), nil
}

func (p *jsonParser) string() (String, error) {
	s := String{Marks: p.marks, Pos: p.origin()}
	var decoded []byte
	opening := p.at
	p.at++
	for start := p.at; p.at < len(p.text); {
		switch c := p.text[p.at]; {
		case c == '"':
			s.Text = p.text[start:p.at]
			if decoded != nil {
				s.Text = string(decoded) + s.Text
			}
			p.at++
			return s, nil
		case c < ' ':
			return s, p.fail("Invalid control character")
		case c == '\\':
			var err error
			if decoded, err = p.escape(append(decoded, p.text[start:p.at]...)); err != nil {
				return s, err
			}
			start = p.at
		default:
			p.at++
		}
	}
	p.at = opening
	return s, p.fail("Unterminated string")
}

func (p *jsonParser) escape(b []byte) ([]byte, error) {
	const escapes, plain = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	if p.at+1 < len(p.text) {
		if i := strings.IndexByte(escapes, p.text[p.at+1]); i >= 0 {
			p.at += 2
			return append(b, plain[i]), nil
		}
	}
	r, ok := p.codeUnit()
	if !ok {
		return nil, p.fail(`Invalid \escape`)
	}
	after := p.at
	if utf16.IsSurrogate(r) {
		if low, ok := p.codeUnit(); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			return utf8.AppendRune(b, utf16.DecodeRune(r, low)), nil
		}
		p.at = after
	}
	if r >= python.SurrogateBase+0x80 && r <= python.SurrogateBase+0xff {
		return append(b, byte(r-python.SurrogateBase)), nil
	}
	return utf8.AppendRune(b, r), nil
}

func (p *jsonParser) codeUnit() (rune, bool) {
	rest := p.text[p.at:]
	if len(rest) < 6 || !strings.HasPrefix(rest, `\u`) {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:6], 16, 16)
	if err != nil {
		return 0, false
	}
	p.at += 6
	return rune(n), true
}
