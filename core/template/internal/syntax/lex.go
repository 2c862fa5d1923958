package syntax

import (
	"fmt"
	"strings"
	"unicode"

	"shevek/core/value"
)

type kind uint8

const (
	endOfText kind = iota
	data
	printBegin
	printEnd
	blockBegin
	blockEnd
	commentBegin
	lineBegin
	lineComment
	name
	literal
	operator
)

type token struct {
	kind  kind
	at    At
	text  string
	value value.Value // of a literal
}

type lexer struct {
	Config
	src    string
	pos    int
	tokens []token
}

func (l *lexer) failf(at int, format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...), Source: l.src, Offset: at})
}

func (l *lexer) emit(k kind, at int, text string) {
	l.tokens = append(l.tokens, token{kind: k, at: At(at), text: text})
}

func (l *lexer) rest() string { return l.src[l.pos:] }

func (l *lexer) accept(prefix string) bool {
	found := strings.HasPrefix(l.rest(), prefix)
	if found {
		l.pos += len(prefix)
	}
	return found
}

// IsSpace is Python's str.isspace for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func (l *lexer) skipSpace() { l.pos = len(l.src) - len(strings.TrimLeftFunc(l.rest(), IsSpace)) }

func normalize(text string, keepTrailing bool) string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	if !keepTrailing {
		text = strings.TrimSuffix(text, "\n")
	}
	return text
}

// document reads text and tags to the end.
func (l *lexer) document() {
	for l.pos < len(l.src) {
		start := l.pos
		k, at, end := l.nextOpening()
		l.pos = end
		sign := l.sign()
		l.text(start, at, sign, k != printBegin && k != endOfText)
		switch k {
		case commentBegin:
			l.comment(at)
		case lineComment:
			line, _, _ := strings.Cut(l.rest(), "\n")
			l.pos += len(line)
		case printBegin:
			l.emit(k, at, "")
			l.tag(k)
		case blockBegin, lineBegin:
			if k == blockBegin && l.rawTag("raw", false) {
				l.raw(at)
				continue
			}
			l.emit(blockBegin, at, "")
			l.tag(k)
		}
	}
}

func (l *lexer) sign() byte {
	if l.accept("-") || l.accept("+") {
		return l.src[l.pos-1]
	}
	return 0
}

// nextOpening finds the first opening delimiter; of two at one place, the longer.
func (l *lexer) nextOpening() (k kind, at, end int) {
	openings := [...]struct {
		kind kind
		text string
	}{{printBegin, l.VariableStart}, {blockBegin, l.BlockStart}, {commentBegin, l.CommentStart},
		{lineBegin, l.LineStatement}, {lineComment, l.LineComment}}
	for i := l.pos; i < len(l.src); i++ {
		for _, o := range &openings {
			if o.text == "" || l.src[i] != o.text[0] || !strings.HasPrefix(l.src[i:], o.text) || i+len(o.text) <= end {
				continue
			}
			from := i
			if o.kind == lineBegin || o.kind == lineComment {
				from = l.pos + len(strings.TrimRight(l.src[l.pos:i], " \t\v"))
			}
			if o.kind != lineBegin || from == 0 || l.src[from-1] == '\n' {
				k = o.kind
				at = from
				end = i + len(o.text)
			}
		}
		if k != endOfText {
			return k, at, end
		}
	}
	return endOfText, len(l.src), len(l.src)
}

// text emits src[start:end], trimmed as the tag after it asks.
func (l *lexer) text(start, end int, sign byte, beforeBlock bool) {
	text := l.src[start:end]
	if sign == '-' {
		text = strings.TrimRightFunc(text, IsSpace)
	} else if sign == 0 && beforeBlock && l.LstripBlocks {
		line := strings.LastIndexByte(text, '\n') + 1
		startsLine := line > 0 || start == 0 || l.src[start-1] == '\n'
		if startsLine && strings.TrimFunc(text[line:], IsSpace) == "" {
			text = text[:line]
		}
	}
	if text != "" {
		l.emit(data, start, strings.ReplaceAll(text, "\n", l.Newline))
	}
}

// closing reads the end of a block or comment, with the space that it trims.
func (l *lexer) closing(end string) bool {
	switch {
	case l.accept("+" + end):
	case l.accept("-" + end):
		l.skipSpace()
	case l.accept(end):
		if l.TrimBlocks {
			l.accept("\n")
		}
	default:
		return false
	}
	return true
}

func (l *lexer) comment(at int) {
	i := strings.Index(l.rest(), l.CommentEnd)
	if i < 0 {
		if l.rest() == "" {
			return
		}
		l.failf(at, "Missing end of comment tag")
	}
	if i > 0 && strings.ContainsRune("+-", rune(l.src[l.pos+i-1])) {
		i--
	}
	l.pos += i
	l.closing(l.CommentEnd)
}

// rawTag reads the rest of a raw or endraw tag, if that is what comes next.
func (l *lexer) rawTag(word string, trims bool) bool {
	start := l.pos
	l.skipSpace()
	if l.accept(word) {
		l.skipSpace()
		if !trims && l.accept(l.BlockEnd) {
			return true
		}
		if (trims || !strings.HasPrefix(l.rest(), "+")) && l.closing(l.BlockEnd) {
			return true
		}
	}
	l.pos = start
	return false
}

func (l *lexer) raw(at int) {
	start := l.pos
	for start < len(l.src) {
		i := strings.Index(l.rest(), l.BlockStart)
		if i < 0 {
			l.failf(at, "Missing end of raw directive")
		}
		end := l.pos + i
		l.pos = end + len(l.BlockStart)
		sign := l.sign()
		if l.rawTag("endraw", true) {
			l.text(start, end, sign, true)
			return
		}
		l.pos = end + 1
	}
}

// tag reads the inside of a tag that opened with k, and its end. With endOfText
// it reads a bare expression.
func (l *lexer) tag(k kind) {
	var open []byte // the closing brackets that are due
	for l.pos < len(l.src) || k == lineBegin && len(open) == 0 {
		at := l.pos
		if len(open) == 0 && l.tagEnd(k) {
			return
		}
		l.skipSpace()
		if l.pos > at {
			continue
		}
		if l.number() || l.name() || l.string(k == printBegin && l.RawStrings) {
			continue
		}
		open = l.balance(open, l.operator(), at)
	}
}

func (l *lexer) tagEnd(k kind) bool {
	at := l.pos
	switch k {
	case blockBegin:
		if l.closing(l.BlockEnd) {
			l.emit(blockEnd, at, "")
			return true
		}
	case lineBegin:
		l.skipSpace()
		if i := strings.LastIndexByte(l.src[at:l.pos], '\n'); i >= 0 || l.pos == len(l.src) {
			if l.pos < len(l.src) {
				l.pos = at + i + 1
			}
			l.emit(blockEnd, at, "")
			return true
		}
		l.pos = at
	case printBegin:
		if l.accept("-" + l.VariableEnd) {
			l.skipSpace()
		} else if !l.accept(l.VariableEnd) {
			return false
		}
		l.emit(printEnd, at, "")
		return true
	}
	return false
}

func (l *lexer) balance(open []byte, op string, at int) []byte {
	const opening, closing = "([{", ")]}"
	if i := strings.Index(opening, op); i >= 0 {
		return append(open, closing[i])
	}
	if !strings.Contains(closing, op) {
		return open
	}
	if len(open) == 0 {
		l.failf(at, "unexpected '%s'", op)
	}
	if due := open[len(open)-1]; due != op[0] {
		l.failf(at, "unexpected '%s', expected '%c'", op, due)
	}
	return open[:len(open)-1]
}
