// Package shlex splits and quotes the words of a command line, as Python's shlex does.
package shlex

import (
	"errors"
	"slices"
	"strings"
)

// Quote returns s as one word of a POSIX shell. Text that needs no quotes gets none.
func Quote(s string) string {
	if s != "" && !strings.ContainsFunc(s, needsQuotes) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'"'"'`) + "'"
}

func needsQuotes(r rune) bool {
	alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
	return !alphanumeric && !strings.ContainsRune("@%+=:,./-_", r)
}

// Join quotes each word, and puts spaces between them.
func Join(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// The faults that splitting can find, in Python's words.
var (
	ErrOpenQuote  = errors.New("No closing quotation")
	ErrOpenEscape = errors.New("No escaped character")
)

// Split splits text at white space. Unlike in a shell, a backslash in double quotes
// escapes only a double quote and itself.
func Split(text string) ([]string, error) { return Lexer{Separators: " \t\r\n"}.Split(text) }

// Lexer is a way to split other than Split's.
type Lexer struct {
	Separators string // the ASCII characters between words
	Comments   bool   // an unquoted # ends the text, even within a word
}

// Split returns the words of text, without their quotes.
func (l Lexer) Split(text string) ([]string, error) {
	if !strings.ContainsAny(text, `"'\#`) {
		return slices.Collect(strings.FieldsFuncSeq(text, l.separates)), nil
	}
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		c := text[i]
		if l.Comments && quote == 0 && c == '#' {
			break
		}
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case c == '\\' && quote != '\'':
			i++
			if i == len(text) {
				return nil, ErrOpenEscape
			}
			if quote != 0 && text[i] != '"' && text[i] != '\\' {
				word = append(word, c)
			}
			word = append(word, text[i])
			inWord = true
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
			inWord = true
		case quote != 0 || !l.separates(rune(c)):
			word = append(word, c)
			inWord = true
		case inWord:
			words = append(words, string(word))
			word = word[:0]
			inWord = false
		}
	}
	if quote != 0 {
		return nil, ErrOpenQuote
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}

func (l Lexer) separates(r rune) bool { return strings.ContainsRune(l.Separators, r) }
