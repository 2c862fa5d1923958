package inventory

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf8"

	"shevek/core/value"
)

const maxLiteralDepth = 200

// parseLiteral reads an INI value as Python's ast.literal_eval does, and returns
// it unchanged when it is no literal. Tuples and sets become lists, bytes become text.
func parseLiteral(text value.String) (value.Value, error) {
	p := literalParser{rest: text.Text, like: text}
	items, comma, ok := p.items("", 0)
	switch {
	case !ok || len(items) == 0:
		return text, nil
	case p.err != nil:
		return nil, p.err
	case comma:
		return &value.List{Items: items, Pos: text.Pos}, nil
	}
	return items[0], nil
}

type literalParser struct {
	rest string
	like value.String // whose marks and position every string takes
	err  error        // a literal that Python parses but cannot build
}

func (p *literalParser) skip() {
	p.rest = strings.TrimLeft(p.rest, " \t\f")
	if strings.HasPrefix(p.rest, "#") {
		p.rest = ""
	}
}

func (p *literalParser) take(token string) bool {
	p.skip()
	if token == "" {
		return p.rest == ""
	}
	var found bool
	p.rest, found = strings.CutPrefix(p.rest, token)
	return found
}

// items reads values between commas, up to closer or, if that is "", the end.
func (p *literalParser) items(closer string, depth int) (items []value.Value, comma, ok bool) {
	for !p.take(closer) {
		v, ok := p.value(depth)
		if !ok {
			return nil, false, false
		}
		items = append(items, v)
		if !p.take(",") {
			return items, comma, p.take(closer)
		}
		comma = true
	}
	return items, comma, true
}

func (p *literalParser) value(depth int) (value.Value, bool) {
	p.skip()
	switch {
	case p.rest == "" || depth > maxLiteralDepth:
		return nil, false
	case p.take("["):
		items, _, ok := p.items("]", depth+1)
		return &value.List{Items: items, Pos: p.like.Pos}, ok
	case p.take("("):
		items, comma, ok := p.items(")", depth+1)
		if len(items) == 1 && !comma {
			return items[0], ok
		}
		return &value.List{Items: items, Pos: p.like.Pos}, ok
	case p.take("{"):
		return p.braces(depth + 1)
	case p.take("True"):
		return value.Bool(true), true
	case p.take("False"):
		return value.Bool(false), true
	case p.take("None"):
		return value.Null{}, true
	case p.take("..."):
		return p.text("..."), true
	case p.take("set()"):
		return &value.List{Pos: p.like.Pos}, true
	case strings.ContainsAny(p.rest[:1], "+-.0123456789"):
		return p.signed()
	}
	return p.strings()
}

func (p *literalParser) text(s string) value.String {
	like := p.like
	like.Text = s
	return like
}

// braces reads a dict or a set.
func (p *literalParser) braces(depth int) (value.Value, bool) {
	m := &value.Map{Pos: p.like.Pos}
	isSet := false
	for first := true; !p.take("}"); first = false {
		p.skip()
		mutable := strings.IndexAny(p.rest, "[{") == 0
		key, ok := p.value(depth)
		var v value.Value
		colon := p.take(":")
		if first {
			isSet = !colon
		}
		if ok && colon {
			v, ok = p.value(depth)
		}
		if !ok || colon == isSet {
			return nil, false
		}
		if mutable {
			p.err = errors.New("Python takes it for a set or dict with a list, set or dict as a key")
		}
		m.Put(key, v)
		if !p.take(",") && !strings.HasPrefix(p.rest, "}") {
			return nil, false
		}
	}
	if !isSet {
		return m, true
	}
	list := &value.List{Pos: p.like.Pos}
	for _, e := range m.Entries() {
		list.Items = append(list.Items, e.Key)
	}
	return list, true
}

// signed reads a number with at most one sign.
func (p *literalParser) signed() (value.Value, bool) {
	sign := ""
	if p.take("-") {
		sign = "-"
	} else {
		p.take("+")
	}
	open := 0
	for p.take("(") {
		open++
	}
	v, ok := p.number(sign)
	for ; ok && open > 0; open-- {
		ok = p.take(")")
	}
	return v, ok
}

func (p *literalParser) number(sign string) (value.Value, bool) {
	end := 0
	hex := len(p.rest) > 1 && p.rest[1]|0x20 == 'x'
	for ; end < len(p.rest); end++ {
		c := p.rest[end]
		exponentSign := (c == '+' || c == '-') && end > 0 && p.rest[end-1]|0x20 == 'e' && !hex
		if c != '.' && !exponentSign && (c >= utf8.RuneSelf || !isWordRune(rune(c))) {
			break
		}
	}
	token := p.rest[:end]
	p.rest = p.rest[end:]
	if token == "" || strings.Count(token, ".") > 1 || token[0] > '9' {
		return nil, false
	}
	// Go's literals are Python's, but for octal with a bare 0 and hexadecimal floats.
	if hex || !strings.ContainsAny(token, ".eE") {
		if len(token) > 1 && token[0] == '0' && !strings.ContainsAny(token[1:2], "xXoObB") && strings.Trim(token, "0_") != "" {
			return nil, false
		}
		return value.ParseInt(sign+token, 0)
	}
	f, err := strconv.ParseFloat(sign+token, 64)
	return value.Float(f), err == nil || errors.Is(err, strconv.ErrRange)
}

// strings reads one or more adjacent string literals.
func (p *literalParser) strings() (value.Value, bool) {
	var b []byte
	for count, wasBytes := 0, false; ; count++ {
		p.skip()
		at := strings.IndexAny(p.rest[:min(3, len(p.rest))], `"'`)
		prefix := strings.ToLower(p.rest[:max(at, 0)])
		if at < 0 || !strings.Contains(" r u b br rb  ", " "+prefix+" ") {
			return p.text(string(b)), count > 0
		}
		isBytes := strings.Contains(prefix, "b")
		p.rest = p.rest[at:]
		var ok bool
		if b, ok = p.quoted(b, strings.Contains(prefix, "r"), isBytes); !ok || count > 0 && isBytes != wasBytes {
			return nil, false
		}
		wasBytes = isBytes
	}
}

func (p *literalParser) quoted(b []byte, raw, isBytes bool) ([]byte, bool) {
	quote := p.rest[:1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(p.rest, triple) {
		quote = triple
	}
	for p.rest = p.rest[len(quote):]; !strings.HasPrefix(p.rest, quote); {
		var ok bool
		switch {
		case len(p.rest) < 2 || isBytes && p.rest[0] >= utf8.RuneSelf:
			return nil, false
		case p.rest[0] != '\\':
			b = append(b, p.rest[0])
			p.rest = p.rest[1:]
		case raw:
			b = append(b, p.rest[:2]...)
			p.rest = p.rest[2:]
		default:
			if b, ok = p.escape(b, isBytes); !ok {
				return nil, false
			}
		}
	}
	p.rest = p.rest[len(quote):]
	return b, true
}

func (p *literalParser) escape(b []byte, isBytes bool) ([]byte, bool) {
	const escapes, plain = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	c := p.rest[1]
	if i := strings.IndexByte(escapes, c); i >= 0 {
		p.rest = p.rest[2:]
		return append(b, plain[i]), true
	}
	start := 2
	end := 0
	base := 16
	switch {
	case c >= '0' && c <= '7':
		start = 1
		base = 8
		end = min(len(p.rest)-len(strings.TrimLeft(p.rest[1:], "01234567")), 4)
	case c == 'x':
		end = 4
	case c == 'u' && !isBytes:
		end = 6
	case c == 'U' && !isBytes:
		end = 10
	case c == 'N' && !isBytes:
		p.err = errors.New(`\N{name} is not supported, so write the character itself`)
		p.rest = p.rest[2:]
		return b, strings.HasPrefix(p.rest, "{")
	default:
		p.rest = p.rest[1:]
		return append(b, '\\'), true
	}
	if end > len(p.rest) {
		return nil, false
	}
	code, err := strconv.ParseUint(p.rest[start:end], base, 32)
	p.rest = p.rest[end:]
	if isBytes {
		return append(b, byte(code)), err == nil
	}
	return utf8.AppendRune(b, rune(code)), err == nil && code <= utf8.MaxRune
}
