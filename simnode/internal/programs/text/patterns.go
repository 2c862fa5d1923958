package text

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/dlclark/regexp2"
)

// untranslatable is a pattern that Go refuses, for what it would read otherwise than POSIX does.
const untranslatable = `\C`

// posixPattern words a basic or extended regular expression as Go does.
func posixPattern(pattern string, extended bool) string {
	var out strings.Builder
	atStart := true
	for pattern != "" {
		var piece string
		piece, pattern = posixPiece(pattern, extended)
		switch {
		case !extended && (piece == "*" && atStart || piece == "^" && !atStart):
			piece = `\` + piece
		case !extended && piece == "$" && pattern != "" && !strings.HasPrefix(pattern, `\)`) && !strings.HasPrefix(pattern, `\|`):
			piece = `\$`
		case piece == "?" && (atStart || strings.ContainsAny(out.String()[out.Len()-1:], "*+") && !strings.HasSuffix(out.String()[:out.Len()-1], `\`)):
			piece = untranslatable // to Go, flags or a lazy repeat
		}
		atStart = piece == "(" || piece == "|" || piece == "^"
		out.WriteString(piece)
	}
	return out.String()
}

// posixPiece translates the first character, escape or bracket expression.
func posixPiece(pattern string, extended bool) (piece, rest string) {
	const operators = "+?|(){}"
	switch first := pattern[:1]; {
	case first == "[":
		brackets := regexp.MustCompile(`^\[\^?\]?(?:\[:\w+:\]|[^\]])*\]`).FindString(pattern)
		if brackets == "" {
			return untranslatable, ""
		}
		return strings.ReplaceAll(brackets, `\`, `\\`), pattern[len(brackets):]
	case first != `\` && !extended && strings.Contains(operators, first):
		return `\` + first, pattern[1:]
	case first != `\` || len(pattern) == 1:
		return first, pattern[1:]
	}
	switch escaped := pattern[1:2]; {
	case escaped == "<" || escaped == ">":
		piece = `\b`
	case !extended && strings.Contains(operators, escaped):
		piece = escaped
	case strings.Contains("wWsSbB", escaped) || strings.Contains(`\.*[]^$/-"#=: `+operators, escaped):
		piece = `\` + escaped
	default:
		piece = untranslatable
	}
	return piece, pattern[2:]
}

// compilePOSIX compiles what posixPattern has made, to prefer the longest match.
func compilePOSIX(translated string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(translated)
	if err == nil {
		pattern.Longest()
	}
	return pattern, err
}

// matcher returns the parts of a line that match: all of them, or else just the first.
type matcher func(line string, all bool) ([]string, error)

// perlMatcher takes the part of PCRE that regexp2 shares, and \K.
func perlMatcher(pattern string) (matcher, error) {
	if regexp.MustCompile(`\\[^\W\dwWsSdDbBAzZtnrK]|-\[`).MatchString(strings.ReplaceAll(pattern, `\\`, "")) {
		return nil, errors.ErrUnsupported
	}
	compiled, err := regexp2.Compile(strings.NewReplacer(`\\`, `\\`, `\K`, `(?<kept>)`).Replace(pattern), regexp2.RE2)
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = time.Second
	return func(line string, all bool) (parts []string, err error) {
		runes := []rune(line)
		m, err := compiled.FindRunesMatch(runes)
		for ; m != nil; m, err = compiled.FindNextMatch(m) {
			start := m.Index
			if kept := m.GroupByName("kept"); kept != nil && len(kept.Captures) > 0 {
				start = kept.Index
			}
			parts = append(parts, string(runes[start:m.Index+m.Length]))
			if !all {
				break
			}
		}
		return parts, err
	}, nil
}
