package py

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// codec returns nil for UTF-8 and ASCII, with the highest character of the encoding.
func codec(name string) (enc encoding.Encoding, highest rune) {
	switch strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(name)) {
	case "utf8":
		return nil, utf8.MaxRune
	case "ascii", "usascii":
		return nil, utf8.RuneSelf - 1
	case "latin1", "iso88591":
		return charmap.ISO8859_1, 0xff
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
		Fail("unknown encoding: %s", Data(name))
	}
	return enc, utf8.MaxRune
}

// Encode is Python's str.encode.
func Encode(s, name, errors string) string {
	enc, highest := codec(name)
	if highest < utf8.MaxRune {
		s = strings.Join(Map([]rune(s), func(r rune) string {
			switch {
			case r <= highest:
				return string(r)
			case errors == "replace":
				return "?"
			case errors == "xmlcharrefreplace":
				return fmt.Sprintf("&#%d;", r)
			case errors == "backslashreplace":
				return escapeASCII(string(r))
			case errors != "ignore":
				Fail("'%s' codec can't encode character %s", name, Str(string(r)))
			}
			return ""
		}), "")
	}
	if enc == nil {
		return s
	}
	return Must(enc.NewEncoder().String(s))
}

// Decode is Python's bytes.decode.
func Decode(data, name, errors string) string {
	enc, highest := codec(name)
	if enc != nil {
		text := Must(enc.NewDecoder().String(data))
		if errors != "replace" && strings.ContainsRune(text, utf8.RuneError) {
			Fail("'%s' codec can't decode the data", name)
		}
		return text
	}
	var b strings.Builder
	for data != "" {
		r, size := utf8.DecodeRuneInString(data)
		invalid := r > highest || r == utf8.RuneError && size == 1
		if invalid {
			size = 1
		}
		switch {
		case !invalid || errors == "surrogateescape":
			b.WriteString(data[:size])
		case errors == "replace":
			b.WriteRune(utf8.RuneError)
		case errors != "ignore":
			Fail("'%s' codec can't decode a byte in position %d", name, b.Len())
		}
		data = data[size:]
	}
	return b.String()
}

// escapeASCII writes what is outside ASCII as Python's escapes.
func escapeASCII(s string) string {
	return strings.Join(Map([]rune(s), func(r rune) string {
		switch {
		case r < utf8.RuneSelf:
			return string(r)
		case r <= 0xff:
			return fmt.Sprintf(`\x%02x`, r)
		case r <= 0xffff:
			return fmt.Sprintf(`\u%04x`, r)
		}
		return fmt.Sprintf(`\U%08x`, r)
	}), "")
}
