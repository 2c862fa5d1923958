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
	lastRaw := -1
	for i, word := range words {
		decoded := decodeEscapes(word.text)
		key, v, found := cutUnescaped(decoded)
		if key = strings.TrimSpace(key); found && (isOption == nil || isOption(key)) {
			options.Put(like(key), like(Unquote(strings.TrimSpace(v))))
			continue
		}
		if !found && strings.Contains(decoded, "=") {
			word.text = strings.ReplaceAll(decoded, `\=`, "=")
		}
		raw.WriteString(word.text + word.gap)
		lastRaw = i
	}
	if text := raw.String(); lastRaw == len(words)-1 && lastRaw >= 0 {
		options.Set(RawParams, like(text))
	} else if lastRaw >= 0 {
		options.Set(RawParams, like(strings.TrimSuffix(text, " ")))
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

// argWord is a word with the spaces and line breaks that follow it.
type argWord struct{ text, gap string }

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

// splitArgs splits at spaces and line breaks outside quotes and Jinja blocks. A
// backslash on its own joins its line to the next.
func splitArgs(text string) (words []argWord, balanced bool) {
	var nesting argNesting
	continued := false
	for text = strings.TrimLeft(text, " "); text != ""; {
		end := strings.IndexAny(text+" ", " \n")
		piece, gap := text[:end], text[end:min(end+1, len(text))]
		text = text[end+len(gap):]
		if piece == `\` && nesting.quote == 0 {
			continued = gap != "\n"
			continue
		}
		if gap == "\n" && continued {
			gap, continued = " ", false
		}
		switch last := len(words) - 1; {
		case nesting.open():
			words[last] = argWord{words[last].text + words[last].gap + piece, gap}
		case piece != "":
			words = append(words, argWord{piece, gap})
		case last >= 0:
			words[last].gap += gap
		}
		nesting.add(piece)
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
		b, text = append(b, before...), rest
		if i := strings.IndexByte(escapes, rest[0]); i >= 0 {
			b, text = append(b, plain[i]), rest[1:]
		} else if r, size := hexEscape(rest); size > 0 {
			b, text = utf8.AppendRune(b, r), rest[size:]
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
