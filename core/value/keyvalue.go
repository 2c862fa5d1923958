package value

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// RawParams is the key under which ParseKeyValues leaves what is not key=value.
const RawParams = "_raw_params"

// ParseKeyValues reads Ansible's short form, `a=1 b="x y" c={{ d | e }}`. Every
// value is a string with the marks and position of s. Other words, and those whose
// key isOption refuses, are joined under RawParams with their spacing. isOption may be nil.
func ParseKeyValues(s String, isOption func(key string) bool) (*Map, error) {
	words, balanced := splitArgs(s.Text)
	if !balanced {
		return nil, Problemf(s.Pos, "Failed to split the arguments: a quote or a Jinja block is not closed.")
	}
	like := func(text string) String { return String{Text: text, Marks: s.Marks, Pos: s.Pos} }
	options := &Map{Pos: s.Pos}
	var raw strings.Builder
	anyRaw := false
	for _, word := range words {
		decoded := decodeEscapes(word)
		key, v, found := cutUnescaped(decoded)
		if found && (isOption == nil || isOption(key)) {
			options.Put(like(strings.TrimSpace(key)), like(Unquote(strings.TrimSpace(v))))
			continue
		}
		if !found && strings.Contains(decoded, "=") {
			word = strings.ReplaceAll(decoded, `\=`, "=")
		}
		if raw.Len() > 0 && !strings.HasSuffix(raw.String(), "\n") {
			raw.WriteByte(' ')
		}
		raw.WriteString(word)
		anyRaw = true
	}
	if anyRaw {
		options.Set(RawParams, like(raw.String()))
	}
	return options, nil
}

// Unquote removes one pair of matching quotes from around text.
func Unquote(text string) string {
	n := len(text)
	if n > 1 && text[0] == text[n-1] && (text[0] == '"' || text[0] == '\'') && text[n-2] != '\\' {
		return text[1 : n-1]
	}
	return text
}

func cutUnescaped(word string) (key, v string, found bool) {
	for i := 1; i < len(word); i++ {
		if word[i] == '=' && word[i-1] != '\\' {
			return word[:i], word[i+1:], true
		}
	}
	return "", "", false
}

// argNesting is what is still open after some pieces of a word.
type argNesting struct {
	quote  byte
	depths [3]int
}

func (n *argNesting) add(piece string) {
	for i := range len(piece) {
		if c := piece[i]; (c == '"' || c == '\'') && (i == 0 || piece[i-1] != '\\') {
			switch n.quote {
			case 0:
				n.quote = c
			case c:
				n.quote = 0
			}
		}
	}
	for i, pair := range [3][2]string{{"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}} {
		n.depths[i] = max(n.depths[i]+strings.Count(piece, pair[0])-strings.Count(piece, pair[1]), 0)
	}
}

func (n *argNesting) open() bool { return *n != argNesting{} }

// splitArgs splits at spaces and line breaks outside quotes and Jinja blocks. A word
// keeps what follows it beyond one space. A backslash on its own joins its line to the next.
func splitArgs(text string) (words []string, balanced bool) {
	var nesting argNesting
	var last strings.Builder
	extend := func(more string) {
		if len(words) == 0 {
			words = []string{""}
		}
		last.WriteString(more)
		words[len(words)-1] = last.String()
	}
	lines := strings.Split(text, "\n")
	for n, line := range lines {
		continued := false
		for i, piece := range strings.Split(line, " ") {
			switch {
			case piece == `\` && nesting.quote == 0:
				continued = true
			case i > 0 && (piece == "" || nesting.open()):
				extend(" " + piece)
			case nesting.open():
				extend(piece)
			case piece != "":
				words = append(words, "")
				last.Reset()
				extend(piece)
			}
			nesting.add(piece)
		}
		if n < len(lines)-1 && !continued {
			extend("\n")
		}
	}
	return words, !nesting.open()
}

// decodeEscapes replaces Python's string escapes, but for octal ones, and leaves any other backslash.
func decodeEscapes(text string) string {
	const escapes, plain = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	var b []byte
	for {
		before, rest, found := strings.Cut(text, `\`)
		if !found || rest == "" {
			return string(b) + text
		}
		b = append(b, before...)
		text = rest
		if i := strings.IndexByte(escapes, rest[0]); i >= 0 {
			b = append(b, plain[i])
			text = rest[1:]
		} else if r, size := hexEscape(rest); size > 0 {
			b = utf8.AppendRune(b, r)
			text = rest[size:]
		} else {
			b = append(b, '\\')
		}
	}
}

// hexEscape reads xHH, uHHHH or UHHHHHHHH.
func hexEscape(text string) (r rune, size int) {
	kind := strings.IndexByte("xuU", text[0])
	if kind < 0 || len(text) <= 2<<kind {
		return 0, 0
	}
	size = 1 + 2<<kind
	code, err := strconv.ParseUint(text[1:size], 16, 31)
	if err != nil {
		return 0, 0
	}
	return rune(code), size
}
