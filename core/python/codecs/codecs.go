// Package codecs turns text into bytes and back, by Python's names for encodings and for
// the ways to handle an error.
package codecs

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"shevek/core/python"
)

// codec returns nil for UTF-8 and ASCII, with the highest character of the encoding.
func codec(name string) (enc encoding.Encoding, highest rune, err error) {
	switch strings.Map(withoutSeparators, strings.ToLower(name)) {
	case "utf8":
		return nil, utf8.MaxRune, nil
	case "ascii", "usascii":
		return nil, utf8.RuneSelf - 1, nil
	case "latin1", "iso88591":
		return charmap.ISO8859_1, 0xff, nil
	case "iso885915", "latin9":
		enc = charmap.ISO8859_15
	case "cp1252", "windows1252":
		enc = charmap.Windows1252
	case "utf8sig":
		enc = unicode.UTF8BOM
	case "utf16":
		enc = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case "utf16le":
		enc = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case "utf16be":
		enc = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case "utf32":
		enc = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case "utf32le":
		enc = utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "utf32be":
		enc = utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	default:
		return nil, 0, python.Errorf("unknown encoding: %s", python.Data(name))
	}
	return enc, utf8.MaxRune, nil
}

func withoutSeparators(r rune) rune {
	if r == '-' || r == '_' || r == ' ' {
		return -1
	}
	return r
}

// Encode is Python's str.encode.
func Encode(s, name, errors string) (string, error) {
	enc, highest, err := codec(name)
	if err != nil {
		return "", err
	}
	if highest < utf8.MaxRune {
		var b strings.Builder
		for _, r := range s {
			switch {
			case r <= highest:
				b.WriteRune(r)
			case errors == "replace":
				b.WriteByte('?')
			case errors == "xmlcharrefreplace":
				fmt.Fprintf(&b, "&#%d;", r)
			case errors == "backslashreplace":
				b.WriteString(EscapeASCII(string(r)))
			case errors != "ignore":
				return "", python.Errorf("'%s' codec can't encode character %s", name, python.Quoted(r))
			}
		}
		s = b.String()
	}
	if enc == nil {
		return s, nil
	}
	return enc.NewEncoder().String(s)
}

// Decode is Python's bytes.decode.
func Decode(data, name, errors string) (string, error) {
	enc, highest, err := codec(name)
	if err != nil {
		return "", err
	}
	if enc != nil {
		text, err := enc.NewDecoder().String(data)
		if errors != "replace" && strings.ContainsRune(text, utf8.RuneError) {
			return "", python.Errorf("'%s' codec can't decode the data", name)
		}
		return text, err
	}
	if errors == "surrogateescape" || highest == utf8.MaxRune && utf8.ValidString(data) {
		return data, nil
	}
	var b strings.Builder
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		invalid := r > highest || r == utf8.RuneError && size == 1
		if invalid {
			size = 1
		}
		switch {
		case !invalid:
			b.WriteString(data[:size])
		case errors == "replace":
			b.WriteRune(utf8.RuneError)
		case errors != "ignore":
			return "", python.Errorf("'%s' codec can't decode a byte in position %d", name, b.Len())
		}
		data = data[size:]
	}
	return b.String(), nil
}

// EscapeASCII writes what is outside ASCII as Python's escapes.
func EscapeASCII(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			b.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&b, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			fmt.Fprintf(&b, `\U%08x`, r)
		}
	}
	return b.String()
}
