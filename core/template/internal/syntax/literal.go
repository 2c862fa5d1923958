package syntax

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"shevek/core/value"
)

func (l *lexer) literal(length int, v value.Value) bool {
	l.tokens = append(l.tokens, token{kind: literal, at: At(l.pos), value: v})
	l.pos += length
	return true
}

func (l *lexer) operator() string {
	at := l.pos
	for _, op := range [...]string{"//", "**", "==", "!=", ">=", "<="} {
		if l.accept(op) {
			l.emit(operator, at, op)
			return op
		}
	}
	if !strings.ContainsRune("+-/*%~[](){}<>=.:|,;", rune(l.src[at])) {
		r, _ := utf8.DecodeRuneInString(l.rest())
		l.failf(at, "unexpected char %s at %d", value.Repr(value.Str(string(r))), at)
	}
	l.pos++
	l.emit(operator, at, l.src[at:l.pos])
	return l.src[at:l.pos]
}

func (l *lexer) name() bool {
	rest := strings.TrimLeftFunc(l.rest(), func(r rune) bool {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
	})
	at := l.pos
	l.pos = len(l.src) - len(rest)
	if l.pos > at {
		l.emit(name, at, l.src[at:l.pos])
	}
	return l.pos > at
}

// digits returns the end of the run of digits at s[i:], in which single underscores may stand.
func digits(s string, i int, set string) int {
	for start := i; i < len(s); i++ {
		next := i
		if s[i] == '_' && i > start {
			next++
		}
		if next >= len(s) || strings.IndexByte(set, s[next]) < 0 {
			break
		}
		i = next
	}
	return i
}

const decimal = "0123456789"

func floatLength(s string) int {
	whole := digits(s, 0, decimal)
	end := whole
	if strings.HasPrefix(s[end:], ".") && digits(s, end+1, decimal) > end+1 {
		end = digits(s, end+1, decimal)
	}
	if i := end + 1; i < len(s) && s[end]|0x20 == 'e' {
		if s[i] == '+' || s[i] == '-' {
			i++
		}
		if last := digits(s, i, decimal); last > i {
			end = last
		}
	}
	if end == whole {
		return 0
	}
	return end
}

func (l *lexer) number() bool {
	s := l.rest()
	if s[0] < '0' || s[0] > '9' {
		return false
	}
	if n := floatLength(s); n > 0 && (l.pos == 0 || l.src[l.pos-1] != '.') {
		f, _ := strconv.ParseFloat(strings.ReplaceAll(s[:n], "_", ""), 64) // too large is infinity
		return l.literal(n, value.Float(f))
	}
	start := 0
	end := digits(s, 0, decimal)
	base := 10
	if s[0] == '0' {
		end = digits(s, 0, "0")
	}
	if len(s) > 2 && s[0] == '0' {
		if i := strings.IndexByte("box", s[1]|0x20); i >= 0 {
			first := len(s) - len(strings.TrimPrefix(s[2:], "_"))
			if last := digits(s, first, [...]string{"01", "01234567", decimal + "abcdefABCDEF"}[i]); last > first {
				start = first
				end = last
				base = [...]int{2, 8, 16}[i]
			}
		}
	}
	n, ok := value.ParseInt(strings.ReplaceAll(s[start:end], "_", ""), base)
	if !ok {
		l.failf(l.pos, "an integer has more than %d bits, which is the limit", value.MaxIntBits)
	}
	return l.literal(end, n)
}

// stringLength is the length of the quoted string that s starts with, or 0.
func stringLength(s string) int {
	if s[0] != '"' && s[0] != '\'' {
		return 0
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return 0
}

func (l *lexer) string(raw bool) bool {
	n := stringLength(l.rest())
	if n == 0 {
		return false
	}
	text := strings.ReplaceAll(l.rest()[1:n-1], "\n", l.Newline)
	if !raw {
		var err error
		if text, err = Unescape(text); err != nil {
			l.failf(l.pos, "%v", err)
		}
	}
	return l.literal(n, value.Str(text))
}

// Unescape reads the backslash escapes of a Python string.
func Unescape(s string) (string, error) {
	var b strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		b.WriteString(before)
		if !found {
			return b.String(), nil
		}
		if after == "" {
			return "", errors.New(`\ at end of string`)
		}
		text, used, err := escape(after)
		if err != nil {
			return "", err
		}
		b.WriteString(text)
		s = after[used:]
	}
}

func escape(s string) (text string, used int, err error) {
	const letters, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	c := s[0]
	if i := strings.IndexByte(letters, c); i >= 0 {
		return meanings[i : i+1], 1, nil
	}
	if i := strings.IndexByte("xuU", c); i >= 0 {
		width := 2 << i
		n, err := strconv.ParseUint(s[1:min(1+width, len(s))], 16, 32)
		if err != nil || len(s) <= width || n > unicode.MaxRune {
			return "", 0, fmt.Errorf(`truncated \%c%s escape`, c, strings.Repeat("X", width))
		}
		return string(rune(n)), 1 + width, nil
	}
	switch {
	case c == '\n':
		return "", 1, nil
	case c == 'N':
		return "", 0, errors.New(`\N{...} escapes are not supported; write the character itself`)
	case c >= '0' && c <= '7':
		n := 0
		for ; used < min(3, len(s)) && s[used] >= '0' && s[used] <= '7'; used++ {
			n = n*8 + int(s[used]-'0')
		}
		return string(rune(n)), used, nil
	case c >= utf8.RuneSelf: // Jinja escapes the character first, and so loses it
		r, size := utf8.DecodeRuneInString(s)
		if r <= 0xff {
			return fmt.Sprintf(`\x%02x`, r), size, nil
		}
		return strings.Trim(strconv.QuoteRuneToASCII(r), "'"), size, nil
	}
	return `\`, 0, nil
}
