package secret

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// eachForm gives found the texts in which a secret may show, some of them twice.
func eachForm(text string, found func(string)) {
	eachEscape(text, found)
	eachBase64(text, found)
	eachPart(text, func(part string) { eachEscape(part, found) })
}

// eachPart gives the parts of a secret that may show alone.
func eachPart(text string, found func(string)) {
	telling := func(part string) {
		part = strings.Trim(part, blanks)
		if utf8.RuneCountInString(part) >= distinctive {
			found(part)
		}
	}
	if !strings.ContainsAny(text, "\n{=:") {
		return
	}
	// A key or a file is also met indented, line by line, or with a mark before each line.
	for line := range strings.Lines(text) {
		if line != text {
			telling(line)
		}
		for _, at := range assignedSecrets(line) {
			telling(strings.Trim(line[at.start:at.end], blanks+`"'`))
		}
		if strings.Contains(line, "{") {
			for _, literal := range templateTag().Split(line, -1) {
				telling(literal)
			}
		}
	}
}

var templateTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{.*?\}\}|\{%.*?%\}`) })

// eachEscape gives text as it is, and as it stands in a URL or between quotes.
func eachEscape(text string, found func(string)) {
	found(text)
	if strings.ContainsAny(text, regexSpecials) {
		found(regexEscaped(text))
	}
	escaped := url.QueryEscape(text)
	if escaped == text {
		return
	}
	inPath := strings.ReplaceAll(escaped, "+", "%20")
	for _, form := range []string{escaped, inPath, strings.ReplaceAll(inPath, "%2F", "/")} {
		found(form)
	}
	found(html.EscapeString(text))
	found(strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(text))
	if strings.Contains(text, "'") {
		// These are the ways of shells, once and twice over, and that of YAML and SQL.
		for _, quote := range []string{`'"'"'`, `'"'"'"'"'"'"'"'"'`, `'\''`, `''`} {
			found(strings.ReplaceAll(text, "'", quote))
		}
	}
	for _, quote := range `"'` {
		found(backslashed(text, quote, false))
	}
	inJSON := backslashed(text, '"', true)
	found(inJSON)
	found(backslashed(inJSON, '"', true))
}

// regexSpecials are the characters that Python's re.escape puts a backslash before.
const regexSpecials = "()[]{}?*+-|^$\\.&~# \t\n\r\v\f"

func regexEscaped(text string) string {
	escaped := make([]byte, 0, 2*len(text))
	for i := range len(text) {
		if strings.IndexByte(regexSpecials, text[i]) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, text[i])
	}
	return string(escaped)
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
