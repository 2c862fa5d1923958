package yamltext

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
)

// Change gives a value new text.
type Change struct {
	Leaf Leaf
	To   Scalar
	// Like may be a value's place in an earlier version of the text. Its indentation is kept. With
	// Restore, it holds To, and all its bytes are kept, unless it has moved to where they do not fit.
	Like    Place
	Restore bool
}

// Replace returns the text with the changes, which must be in the order of Leaves.
func (d *Document) Replace(changes []Change) (string, error) {
	want := d.Leaves()
	next := 0
	for i := range want {
		if next < len(changes) && want[i].node == changes[next].Leaf.node {
			want[i].Scalar = changes[next].To
			next++
		}
	}
	return d.checked(want, func(blocks bool) string {
		var b strings.Builder
		done := 0
		for _, change := range changes {
			p := d.Place(change.Leaf)
			b.WriteString(d.src.Text[done:p.start])
			if p.start > 0 && strings.ContainsRune(":-", rune(d.src.Text[p.start-1])) && p.written == p.comment {
				b.WriteByte(' ') // nothing was written after the key
			}
			b.WriteString(d.replacement(change, p, blocks))
			done = p.end
		}
		return b.String() + d.src.Text[done:]
	})
}

func (d *Document) replacement(change Change, p Place, blocks bool) string {
	if change.Restore && change.Like.setting == p.setting && (blocks || change.Like.indent == 0) {
		return change.Like.written
	}
	if change.Like.indent > 0 && change.Like.outerIndent == p.outerIndent {
		p.indent = change.Like.indent
	}
	return d.written(change.To, p, blocks)
}

// checked returns what write makes, once it has been read back as the values that are wanted.
// Blocks are tried first. They do not fit before a comment that is indented as far as they are.
func (d *Document) checked(want []Leaf, write func(blocks bool) string) (string, error) {
	for _, blocks := range []bool{true, false} {
		src := d.src
		src.Text = write(blocks)
		if after, err := Parse(src); err == nil && slices.EqualFunc(after.Leaves(), want, sameLeaf) {
			return src.Text, nil
		}
	}
	return "", value.Problemf(nil, "The value cannot be written into %s without changing another.", d.src.Name).
		WithRemedy("Write it as 'key: value' on a line of its own first.")
}

func sameLeaf(a, b Leaf) bool {
	if a.Tag == VaultTag {
		a.Text = strings.TrimSpace(a.Text)
		b.Text = strings.TrimSpace(b.Text)
	}
	return a.Scalar == b.Scalar && slices.Equal(a.Path, b.Path)
}

// written lays out a scalar for a place.
func (d *Document) written(s Scalar, p Place, blocks bool) string {
	if d.JSON && s.Tag == "" {
		return jsonText(s.Text)
	}
	if d.JSON && (s.Tag == VaultTag || s.Tag == UnsafeTag) {
		return `{"` + jsonKey(s.Tag) + `": ` + jsonText(s.Text) + "}"
	}
	lead := ""
	if p.anchor != "" {
		lead = "&" + p.anchor + " "
	}
	if s.Tag != "" {
		lead += s.Tag + " "
	}
	lineBreak := ""
	if blocks && !p.inFlow {
		indent := p.indent
		if indent == 0 {
			indent = p.outerIndent + 2
		}
		lineBreak = d.lineBreak() + strings.Repeat(" ", indent)
	}
	return lead + Text(s.Text, p.comment, lineBreak)
}

var rawInJSON = value.LazyRegexp(`[\x7f-\x9f\x{2028}\x{2029}\x{feff}\x{fffe}\x{ffff}]`)

// jsonText also escapes the characters that YAML refuses, or takes for a line break.
func jsonText(text string) string {
	written, _ := value.JSON{}.Format(value.Str(text)) // text always has a form
	return rawInJSON().ReplaceAllStringFunc(written, func(raw string) string { return fmt.Sprintf(`\u%04x`, []rune(raw)[0]) })
}

// Text writes text in quotes, with a comment after it. Text of several lines becomes a block if
// lineBreak, which is a line end and indentation, is not "", so that a diff shows which line changed.
func Text(text, comment, lineBreak string) string {
	if lineBreak != "" && strings.Contains(strings.TrimSuffix(text, "\n"), "\n") && !strings.ContainsAny(text, "\u0085\u2028\u2029") {
		block, _ := value.YAML{Style: '|', Width: -1}.Format(value.Str(text)) // text always has a form
		if header, _, _ := strings.Cut(block, "\n"); header == "|" || header == "|-" {
			return header + comment + strings.ReplaceAll("\n"+strings.TrimSuffix(text, "\n"), "\n", lineBreak)
		}
	}
	inQuotes, _ := value.YAML{Style: '"', Width: -1}.Format(value.Str(text))
	return strings.TrimSuffix(inQuotes, "\n") + comment
}

// Key writes a name so that YAML reads it back as that text.
func Key(name string) string {
	parsed, _ := value.Reader{}.YAML(&value.Source{Text: name + ": 1"})
	if m, ok := parsed.(*value.Map); ok && m.Len() == 1 && m.Has(name) {
		return name
	}
	return Text(name, "", "")
}
