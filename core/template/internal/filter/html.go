package filter

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"

	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func htmlFilters() map[string]function {
	return map[string]function{
		"escape e":    plain(py.Escape),
		"forceescape": plain(func(in Value) Value { return py.Escape(py.Str(py.Text(in))) }),
		"safe":        plain(func(in Value) Value { return py.MarkupStr(py.Text(in)) }),
		"striptags":   plain(stripTags),
		"xmlattr":     xmlAttributes,
		"urlize":      urlize,
		"urlencode":   plain(urlEncode),
		"urldecode":   plain(urlDecode),
		"urlsplit":    urlSplit,
	}
}

func stripTags(in Value) Value {
	text := withoutMarked(withoutMarked(py.Text(in), "<!--", "-->"), "<", ">")
	return py.Str(html.UnescapeString(strings.Join(py.Fields(text), " ")))
}

// withoutMarked removes all from each opening to its closing, also where a removal makes an opening.
func withoutMarked(text, opening, closing string) string {
	rest := []byte(text)
	var kept []byte
	for {
		start := bytes.Index(rest, []byte(opening))
		if start < 0 {
			break
		}
		length := bytes.Index(rest[start:], []byte(closing))
		if length < 0 {
			break
		}
		kept = append(kept, rest[:start]...)
		again := min(len(kept), len(opening)-1) // bytes that are searched again, with what now follows them
		rest = rest[start+length+len(closing)-again:]
		copy(rest, kept[len(kept)-again:])
		kept = kept[:len(kept)-again]
	}
	return string(kept) + string(rest)
}

func xmlAttributes(c Call, in Value) Value {
	var attributes strings.Builder
	for _, e := range py.Entries(in) {
		if value.IsNull(e.Value) {
			continue
		}
		if strings.ContainsAny(py.AsString(e.Key), " \t\n\r\v\f/>=") {
			py.Fail("Invalid character in attribute name: %s", e.Key)
		}
		fmt.Fprintf(&attributes, ` %s="%s"`, py.Text(py.Escape(e.Key)), py.Text(py.Escape(e.Value)))
	}
	out := attributes.String()
	if !py.Flag(c.Bind("autospace?")[0], true) {
		out = strings.TrimPrefix(out, " ")
	}
	return py.Str(out)
}

// linker turns the addresses in a text into links.
type linker struct {
	matches    func(pattern, text string) bool
	attributes string
	limit      Value
	schemes    []string
}

func urlize(c Call, in Value) Value {
	p := c.Bind("trim_url_limit?", "nofollow?", "target?", "rel?", "extra_schemes?")
	rel := append(py.Fields(py.StringOr(py.Given(p[3]), "")), "noopener")
	if py.Flag(p[1], false) {
		rel = append(rel, "nofollow")
	}
	slices.Sort(rel)
	l := linker{
		matches: func(pattern, text string) bool {
			compiled := py.Must(c.Env.Regexes().Compile(pattern, re.IgnoreCase|re.Whole))
			return py.Must(compiled.Matches(text))
		},
		attributes: ` rel="` + py.Text(py.Escape(py.Str(strings.Join(slices.Compact(rel), " ")))) + `"`,
		limit:      py.Given(p[0]),
		schemes:    py.Map(py.Items(py.Or(py.Given(p[4]), py.Tuple())), py.AsString),
	}
	if py.Flag(p[2], false) {
		l.attributes += ` target="` + py.Text(py.Escape(p[2])) + `"`
	}
	pieces := py.Must(c.Env.Regexes().Compile(`\s+|\S+`, 0))
	words := py.Must(pieces.FindAll(py.Text(py.Escape(in)), 0))
	return py.Str(strings.Join(py.Map(words, func(m re.Match) string {
		word, _ := m.Group(0)
		head, middle, tail := cutPunctuation(word)
		return head + l.link(middle) + tail
	}), ""))
}

// cutPunctuation parts a word from the brackets and stops around it, but leaves it
// the closing brackets that it opened.
func cutPunctuation(word string) (head, middle, tail string) {
	middle = word
	for before := ""; before != middle; {
		before = middle
		middle = strings.TrimPrefix(strings.TrimLeft(middle, "(<"), "&lt;")
	}
	head = word[:len(word)-len(middle)]
	for before := ""; before != middle; {
		before = middle
		middle = strings.TrimSuffix(strings.TrimRight(middle, ")>.,\n"), "&gt;")
	}
	tail = word[len(head)+len(middle):]
	for _, pair := range [...][2]string{{"(", ")"}, {"<", ">"}, {"&lt;", "&gt;"}} {
		opened := strings.Count(middle, pair[0])
		if opened <= strings.Count(middle, pair[1]) {
			continue
		}
		for range min(opened, strings.Count(tail, pair[1])) {
			end := strings.Index(tail, pair[1]) + len(pair[1])
			middle += tail[:end]
			tail = tail[end:]
		}
	}
	return head, middle, tail
}

func (l linker) link(word string) string {
	const (
		named   = `(https?://|www\.)([\w%-]+\.)*([a-z]{2,63}|xn--[\w%]{2,59})`
		bare    = `([\w%-]{2,63}\.)+(com|net|int|edu|gov|org|info|mil)`
		numeric = `https?://(\d{1,3}(\.\d{1,3}){3}|\[([\da-f]{0,4}:){2}([\da-f]{0,4}:?){1,6}])`
		web     = `(` + named + `|` + bare + `|` + numeric + `)(:\d{1,5})?([/?#]\S*)?`
		mail    = `\S+@\w[\w.-]*\.\w+`
	)
	anchor := func(target, attributes, text string) string {
		return `<a href="` + target + `"` + attributes + ">" + text + "</a>"
	}
	address, explicit := strings.CutPrefix(word, "mailto:")
	switch {
	case l.matches(web, word):
		text := word
		if l.limit != nil && py.Len(py.Str(word)) > py.AsInt(l.limit) {
			text = py.Text(py.Slice(py.Str(word), nil, l.limit, nil)) + "..."
		}
		if !strings.HasPrefix(word, "https://") && !strings.HasPrefix(word, "http://") {
			word = "https://" + word
		}
		return anchor(word, l.attributes, text)
	case l.matches(mail, address) && (explicit || !strings.HasPrefix(word, "www.") && word[0] != '@' && !strings.Contains(word, ":")):
		return anchor("mailto:"+address, "", address)
	case slices.ContainsFunc(l.schemes, func(scheme string) bool { return word != scheme && strings.HasPrefix(word, scheme) }):
		return anchor(word, l.attributes, word)
	}
	return word
}
