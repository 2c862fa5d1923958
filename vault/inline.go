package vault

import (
	"bytes"
	"regexp"
	"strings"
	"sync"
)

// Inline is vault text inside a YAML or JSON document. Offsets are in bytes.
type Inline struct {
	// Start and End enclose the whole value, from its tag to its last digit or
	// closing quote. Tagged is false for vault text that is not a !vault or
	// __ansible_vault value, such as in a comment; then they enclose the text alone.
	Start, End int
	Tagged     bool
	Line       int
	Text       []byte // for Decrypt
	// Anchor and Comment are what else a block value has on its first line, with their leading space.
	Anchor, Comment string
	// Break is the line end and indentation of a block value's lines; "" for a quoted value.
	Break string

	textStart, textEnd int
	separator          string
}

const inlineGap = `(?:[ \t]*[\r\n][ \t\r\n]*|(?:\\r)?\\n)`

var (
	inlineHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$ANSIBLE_VAULT;\d\.\d;\w+(?:;[^\r\n\\"]*[^\s\\"])?`)
	})
	inlineLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + inlineGap + `)([0-9a-fA-F]+)(?:[ \t]*(?:[\r\n]|$)|["'\\])`)
	})
	// looseLine is inlineLine for text that may be in a comment or a quotation.
	looseLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(` + inlineGap + `(?:[#>;/]+[ \t]*)?)([0-9a-fA-F]+)(?:[ \t]*(?:[\r\n]|$)|["'\\])`)
	})
	// inlineLead matches what comes just before the header.
	inlineLead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:!vault(?:-encrypted)?([ \t]+&\S+)?\s+(?:\|[-+0-9]*([ \t]+#[^\r\n]*)?\s+|(["']))|(\{)\s*"__ansible_vault"\s*:\s*")$`)
	})
	inlineClose = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + inlineGap + `?["']`) })
)

// FindInline returns the vault text in a document, in order. It works on the bytes
// and does not parse the document, so that every other byte can be left alone.
func FindInline(document []byte) []Inline {
	var found []Inline
	line := 1
	counted := 0
	for _, header := range inlineHeader().FindAllIndex(document, -1) {
		line += bytes.Count(document[counted:header[0]], []byte("\n"))
		counted = header[0]
		v := Inline{Start: header[0], Line: line, textStart: header[0], textEnd: header[1]}
		if v.readLead(document) {
			v.readText(document, inlineLine())
			v.readEnd(document)
		} else {
			v.readText(document, looseLine())
		}
		found = append(found, v)
	}
	return found
}

func (v *Inline) readLead(document []byte) bool {
	const longestLead = 1000
	from := max(v.textStart-longestLead, 0)
	lead := document[from:v.textStart]
	at := inlineLead().FindSubmatchIndex(lead)
	if at == nil || bytes.HasPrefix(bytes.TrimSpace(lead[bytes.LastIndexAny(lead[:at[0]], "\r\n")+1:]), []byte("#")) {
		return false
	}
	v.Start = from + at[0]
	v.Tagged = true
	v.Anchor = string(lead[max(at[2], 0):max(at[3], 0)])
	v.Comment = string(lead[max(at[4], 0):max(at[5], 0)])
	if quoted := at[6] >= 0 || at[8] >= 0; !quoted {
		lineEnd := bytes.LastIndexAny(lead, "\r\n")
		v.Break = string(lead[len(bytes.TrimSuffix(lead[:max(lineEnd, 0)], []byte("\r"))):])
	}
	return true
}

func (v *Inline) readText(document []byte, line *regexp.Regexp) {
	v.Text = bytes.Clone(document[v.textStart:v.textEnd])
	for {
		at := line.FindSubmatchIndex(document[v.textEnd:])
		if at == nil {
			break
		}
		rest := document[v.textEnd:]
		if v.separator == "" {
			v.separator = strings.TrimLeft(string(rest[at[2]:at[3]]), " \t")
		}
		v.Text = append(append(v.Text, '\n'), rest[at[4]:at[5]]...)
		v.textEnd += at[5]
	}
	v.End = v.textEnd
}

// readEnd takes in the quote and the brace that close a value.
func (v *Inline) readEnd(document []byte) {
	if v.Break == "" {
		v.End += len(inlineClose().Find(document[v.End:]))
	}
	if document[v.Start] == '{' {
		v.End += bytes.IndexByte(document[v.End:], '}') + 1
	}
}

// Rewrite returns what stands from Start to End with text in place of the value's
// vault text, laid out in the same way.
func (v Inline) Rewrite(document, text []byte) []byte {
	laidOut := bytes.ReplaceAll(bytes.TrimSpace(text), []byte("\n"), []byte(v.separator))
	return bytes.Join([][]byte{document[v.Start:v.textStart], laidOut, document[v.textEnd:v.End]}, nil)
}
