package re

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dlclark/regexp2"

	"shevek/core/python"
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

// parseTree reads a translated pattern, in which every backslash and parenthesis is syntax. It
// returns nil for one that Go's parser cannot take, as when it refers to a group.
func parseTree(translated string, options regexp2.RegexOptions) *syntax.Regexp {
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
	tree, _ := syntax.Parse(inGoSyntax(translated), flags)
	return tree
}

func inGoSyntax(translated string) string {
	var b strings.Builder
	for in := (python.Scanner{Rest: translated}); in.Rest != ""; {
		switch {
		case in.Prefix(`\u`):
			b.WriteString(`\x{` + in.RunUpTo(digits+"abcdef", 4) + "}")
		case in.Prefix(`\s`): // always in a set
			b.WriteString(`\s\v`)
		case slices.ContainsFunc([]string{"(?=", "(?!", "(?<=", "(?<!", "(?>"}, in.Prefix):
			b.WriteString("(?P<" + lookaround + ">")
		default:
			b.WriteByte(in.Rest[0])
			in.Rest = in.Rest[1:]
		}
	}
	return b.String()
}

func outlineOf(tree *syntax.Regexp) outline {
	if tree == nil {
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
func (o outline) windows(s string, yield func(start, end int) bool) {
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
		hit := from + found
		above, below := o.around(s, hit)
		from = below + 1
		if o.breaks > 0 {
			from = lineEnd(s, hit) + 1
		}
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
