package secret

import (
	"encoding/base64"
	"fmt"
	"net/url"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// eachForm gives found the texts in which a secret may show, some of them twice.
func eachForm(text string, found func(string)) {
	eachEscape(text, found)
	eachBase64(text, found)
	if !strings.Contains(text, "\n") {
		return
	}
	// A key or a file is also met indented, line by line, or with a mark before each line.
	for line := range strings.Lines(text) {
		line = strings.Trim(line, blanks)
		if utf8.RuneCountInString(line) >= distinctive {
			eachEscape(line, found)
		}
	}
}

// eachEscape gives text as it is, and as it stands in a URL or between quotes.
func eachEscape(text string, found func(string)) {
	found(text)
	escaped := url.QueryEscape(text)
	if escaped == text {
		return
	}
	inPath := strings.ReplaceAll(escaped, "+", "%20")
	for _, form := range []string{escaped, inPath, strings.ReplaceAll(inPath, "%2F", "/")} {
		found(form)
	}
	if strings.Contains(text, "'") {
		for _, quote := range []string{`'"'"'`, `'\''`, `''`} { // two shells' ways, and that of YAML and SQL
			found(strings.ReplaceAll(text, "'", quote))
		}
	}
	for _, quote := range `"'` {
		found(backslashed(text, quote, false))
	}
	found(backslashed(text, '"', true))
}

// backslashed gives text as JSON and Python write it between quotes.
func backslashed(text string, quote rune, ascii bool) string {
	const controls, letters = "\n\r\t\b\f", "nrtbf"
	var b strings.Builder
	for _, r := range text {
		switch at := strings.IndexRune(controls, r); {
		case r == quote || r == '\\':
			b.WriteString(`\` + string(r))
		case at >= 0:
			b.WriteString(`\` + letters[at:at+1])
		case r < ' ' || ascii && r >= utf8.RuneSelf:
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&b, `\u%04x`, unit)
			}
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// eachBase64 gives text in base64, alone and as a part of something longer, such as a
// file that slurp has read. There it may start at any of three offsets, and the digits at
// its ends also depend on its neighbours.
func eachBase64(text string, found func(string)) {
	found(base64.StdEncoding.EncodeToString([]byte(text)))
	if len(text) < distinctive {
		return
	}
	for offset := range 3 {
		digits := base64.RawStdEncoding.EncodeToString([]byte("  "[:offset] + text))
		found(digits[(offset*8+5)/6 : (offset+len(text))*8/6])
	}
}
