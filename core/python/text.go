package python

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SurrogateBase is added to a byte that is not UTF-8 to give the code point that
// Python's surrogateescape shows for it.
const SurrogateBase = 0xdc00

// DecodeRune decodes the first character of s as Python would.
func DecodeRune(s string) (r rune, size int) {
	r, size = utf8.DecodeRuneInString(s)
	if r == utf8.RuneError && size == 1 {
		r = SurrogateBase + rune(s[0])
	}
	return r, size
}

// AppendRepr adds Python's repr of a string to b. If binary, it is that of bytes, without the b.
func AppendRepr(b []byte, s string, binary bool) []byte {
	quote := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		quote = '"'
	}
	b = append(b, byte(quote))
	for s != "" {
		r := rune(s[0])
		size := 1
		if !binary {
			r, size = DecodeRune(s)
		}
		s = s[size:]
		switch {
		case r == quote || r == '\\':
			b = append(b, '\\', byte(r))
		case r == '\n':
			b = append(b, `\n`...)
		case r == '\r':
			b = append(b, `\r`...)
		case r == '\t':
			b = append(b, `\t`...)
		case unicode.IsPrint(r) && (!binary || r < utf8.RuneSelf):
			b = utf8.AppendRune(b, r)
		case r <= 0xff:
			b = fmt.Appendf(b, `\x%02x`, r)
		case r <= 0xffff:
			b = fmt.Appendf(b, `\u%04x`, r)
		default:
			b = fmt.Appendf(b, `\U%08x`, r)
		}
	}
	return append(b, byte(quote))
}
