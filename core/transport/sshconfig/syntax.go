package sshconfig

import (
	"fmt"
	"strings"
)

// Line is one option with its value, from a file or a command line.
type Line struct {
	Name  string   // as it was written
	Key   string   // in lower case, under the option's current name
	Words []string // at least one
	Text  string   // the value before it is split into words
	Where string   // the file and line, or CommandLine
}

// Errorf returns an error that says where the line is.
func (l Line) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %s", l.Where, fmt.Sprintf(format, args...))
}

const blanks = " \t\r\n\f"

// parseLine gives a Line with no Key for a comment or a blank line.
func parseLine(text, where string) (Line, error) {
	text = strings.Trim(text, blanks)
	if text == "" || text[0] == '#' {
		return Line{}, nil
	}
	end := strings.IndexAny(text+" ", blanks+"=")
	l := Line{Name: strings.Trim(text[:end], `"`), Where: where}
	l.Key = currentName(strings.ToLower(l.Name))
	l.Text = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(text[end:], blanks), "="), blanks)
	var closed bool
	l.Words, closed = splitWords(l.Text)
	switch {
	case !closed:
		return l, l.Errorf("invalid quotes")
	case len(l.Words) == 0:
		return l, l.Errorf("no argument after keyword %q", l.Name)
	}
	return l, nil
}

func currentName(key string) string {
	switch key {
	case "challengeresponseauthentication", "skeyauthentication", "tisauthentication":
		return "kbdinteractiveauthentication"
	case "pubkeyacceptedkeytypes":
		return "pubkeyacceptedalgorithms"
	case "hostbasedkeytypes":
		return "hostbasedacceptedalgorithms"
	case "dsaauthentication":
		return "pubkeyauthentication"
	case "identityfile2":
		return "identityfile"
	case "keepalive":
		return "tcpkeepalive"
	case "protocolkeepalives":
		return "serveraliveinterval"
	case "setuptimeout":
		return "connecttimeout"
	}
	return key
}

// splitWords is not a shell's splitting: a backslash escapes only a quote, a backslash
// or an unquoted space. closed is false if a quote is left open.
func splitWords(text string) (words []string, closed bool) {
	for {
		text = strings.TrimLeft(text, " \t")
		if text == "" || text[0] == '#' {
			return words, true
		}
		var word []byte
		var quote byte
		for ; text != "" && (quote != 0 || text[0] != ' ' && text[0] != '\t'); text = text[1:] {
			switch c := text[0]; {
			case c == '\\' && len(text) > 1 && (strings.IndexByte(`'"\`, text[1]) >= 0 || quote == 0 && text[1] == ' '):
				text = text[1:]
				word = append(word, text[0])
			case quote == 0 && (c == '"' || c == '\''):
				quote = c
			case quote != 0 && c == quote:
				quote = 0
			default:
				word = append(word, c)
			}
		}
		if quote != 0 {
			return nil, false
		}
		words = append(words, string(word))
	}
}

// Match reports whether text fits a pattern in which * and ? are the only wildcards.
func Match(pattern, text string) bool {
	p := 0
	t := 0
	star := -1
	resume := 0
	for t < len(text) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			star = p
			resume = t
			p++
		case p < len(pattern) && (pattern[p] == '?' || pattern[p] == text[t]):
			p++
			t++
		case star >= 0:
			resume++
			p = star + 1
			t = resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// MatchAny reports whether text fits one of the patterns, and none of those that start with !.
func MatchAny(patterns []string, text string) bool {
	found := false
	for _, pattern := range patterns {
		if pattern, negated := strings.CutPrefix(pattern, "!"); Match(pattern, text) {
			if negated {
				return false
			}
			found = true
		}
	}
	return found
}
