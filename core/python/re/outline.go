package re

import (
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

// outline is what can be told of every match of a pattern. regexp2 needs its text as runes, and is
// far slower than a search for a string, so it is shown only the lines where a match may be.
type outline struct {
	literal string // every match has it; it has no newline
	// breaks is how many times a match, with all that it looks at, may pass a line break and the
	// blank lines after it.
	breaks int
	exact  string // all of every match, if the pattern is nothing but text
}

// unbounded is breaks for a pattern that needs the whole text.
const unbounded = 100

// lookaround is the name of a group that stands for one which Go's parser lacks.
const lookaround = "lookaround"

// outlineOf reads a translated pattern, in which every backslash and parenthesis is syntax.
func outlineOf(translated string, options regexp2.RegexOptions) outline {
	flags := syntax.Perl
	if options&regexp2.IgnoreCase != 0 {
		flags |= syntax.FoldCase
	}
	if options&regexp2.Multiline != 0 {
		flags &^= syntax.OneLine
	}
	if options&regexp2.Singleline != 0 {
		flags |= syntax.DotNL
	}
	translated = regexp.MustCompile(`\\u(....)`).ReplaceAllString(translated, `\x{$1}`)
	translated = regexp.MustCompile(`\(\?(<?[=!]|>)`).ReplaceAllString(translated, "(?P<"+lookaround+">")
	tree, err := syntax.Parse(translated, flags)
	if err != nil { // it refers to a group, for instance
		return outline{breaks: unbounded}
	}
	o := outline{literal: requiredLiteral(tree), breaks: lineBreaks(tree)}
	if isText(tree) {
		o.exact = fromRunes(tree.Rune)
	}
	return o
}

func isText(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0
}

// Text returns what a pattern matches, if that is one text whatever pattern it is joined to.
func Text(pattern string) (text string, ok bool) {
	r, err := Compile(pattern, 0)
	if err != nil || strings.Contains(pattern, "(?") || strings.Contains(pattern, "|") {
		return "", false
	}
	text = r.outline().exact
	return text, text != "" && utf8.ValidString(text)
}

func longest(texts []string) string {
	return slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) })
}

func requiredLiteral(tree *syntax.Regexp) string {
	switch {
	case isText(tree):
		return longest(strings.Split(fromRunes(tree.Rune), "\n"))
	case tree.Op == syntax.OpConcat, tree.Op == syntax.OpPlus, tree.Op == syntax.OpCapture && tree.Name != lookaround:
		literals := []string{""}
		for _, sub := range tree.Sub {
			literals = append(literals, requiredLiteral(sub))
		}
		return longest(literals)
	}
	return ""
}

func lineBreaks(tree *syntax.Regexp) (breaks int) {
	for _, sub := range tree.Sub {
		breaks += lineBreaks(sub)
	}
	switch tree.Op {
	case syntax.OpBeginText, syntax.OpEndText:
		return unbounded
	case syntax.OpAnyChar:
		return 1
	case syntax.OpLiteral:
		return strings.Count(string(tree.Rune), "\n")
	case syntax.OpCharClass:
		for bounds := range slices.Chunk(tree.Rune, 2) {
			if bounds[0] <= '\n' && '\n' <= bounds[1] {
				return 1
			}
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		if breaks > 0 && !isBlankClass(tree.Sub[0]) {
			return unbounded
		}
	default:
	}
	return breaks
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r >= 0x1c && r <= 0x1f }

func isBlankClass(tree *syntax.Regexp) bool {
	if tree.Op != syntax.OpCharClass {
		return false
	}
	for bounds := range slices.Chunk(tree.Rune, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			if !isBlank(r) {
				return false
			}
		}
	}
	return true
}

// windows yields in order the bounds of parts of s that, searched one by one, give the matches of s.
func (o outline) windows(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		if o.breaks >= unbounded || o.literal == "" && o.breaks > 0 {
			_ = strings.Contains(s, o.literal) && yield(0, len(s))
			return
		}
		start := 0
		end := -1
		for from := 0; from <= len(s); {
			found := strings.Index(s[from:], o.literal)
			if found < 0 {
				break
			}
			above, below := o.around(s, from+found)
			from = lineEnd(s, from+found) + 1
			if above > end {
				if end >= 0 && !yield(start, end) {
					return
				}
				start = above
			}
			end = below
		}
		if end >= 0 {
			yield(start, end)
		}
	}
}

// around returns the bounds of the lines that a match through the byte at i may look at.
func (o outline) around(s string, i int) (start, end int) {
	start = lineStart(s, i)
	end = lineEnd(s, i)
	for range o.breaks {
		start = lineStart(s, len(strings.TrimRightFunc(s[:start], isBlank)))
		end = lineEnd(s, len(s)-len(strings.TrimLeftFunc(s[end:], isBlank)))
	}
	return start, end
}

func lineStart(s string, i int) int { return strings.LastIndexByte(s[:i], '\n') + 1 }

func lineEnd(s string, i int) int {
	if n := strings.IndexByte(s[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(s)
}
