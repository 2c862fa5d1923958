package awk

import (
	"regexp"
	"strings"

	"shevek/simnode/internal/simutil"
)

const (
	keywords  = "BEGIN END break continue delete do else exit for func function getline if in next nextfile print printf return while"
	operators = `\+\+|--|&&|\|\||>>|!~|[-+*/%^=!<>]=|[-+*/%^=!<>~?:,;$(){}\[\]|\n]`
)

// tokens splits a program. A string keeps its quotes, and a pattern its slashes.
func tokens(source string) (all []string) {
	blank := regexp.MustCompile(`^(?:[ \t\r]|\\\n|#.*)*`)
	token := regexp.MustCompile(`^(?:"(?:[^"\\\n]|\\.)*"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|\w+|` + operators + `)`)
	pattern := regexp.MustCompile(`^/(?:\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]|[^/\\\n]|\\.)*/`)
	for last := ";"; ; {
		source = source[len(blank.FindString(source)):]
		if source == "" {
			return all
		}
		next := token.FindString(source)
		if source[0] == '/' && !endsOperand(last) {
			next = pattern.FindString(source)
		}
		if next == "" {
			refuse()
		}
		source = source[len(next):]
		if next != "\n" || !simutil.OneOf(last, ", { && || else do") {
			all = append(all, next)
			last = next
		}
	}
}

func endsOperand(token string) bool {
	return isName(token) || isNumeral(token) || token[0] == '"' || simutil.OneOf(token, ") ] ++ --")
}

func isNumeral(token string) bool { return strings.IndexAny(token, "0123456789.") == 0 }

func isRegexp(token string) bool { return len(token) > 1 && token[0] == '/' && token != "/=" }

func isName(token string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
	return token != "" && !isNumeral(token) && strings.Trim(token, letters) == "" && !simutil.OneOf(token, keywords)
}

// parser turns tokens into functions on a run.
type parser struct {
	*run
	tokens   []string
	printing bool // so that > is a redirection
}

// peek returns a token ahead, or "" beyond the end.
func (p *parser) peek(ahead int) string {
	if ahead >= len(p.tokens) {
		return ""
	}
	return p.tokens[ahead]
}

func (p *parser) next() string {
	token := p.peek(0)
	if token == "" {
		refuse()
	}
	p.tokens = p.tokens[1:]
	return token
}

// take passes the next token, if it is this one.
func (p *parser) take(token string) bool { return p.peek(0) == token && p.next() != "" }

func (p *parser) expect(token string) {
	if !p.take(token) {
		refuse()
	}
}

func (p *parser) name() string {
	if !isName(p.peek(0)) {
		refuse()
	}
	return p.next()
}

func (p *parser) skipBreaks() {
	for p.peek(0) == "\n" || p.peek(0) == ";" {
		p.next()
	}
}

func (p *parser) atEnd() bool { return strings.Contains("\n;}", p.peek(0)) }
