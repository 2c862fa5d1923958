package py

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// Appender adds to lists and strings for a template that may build one in a loop. It keeps the
// room after its last few long results, so that adding to one of those copies nothing. No
// result can reach that room, so each stays as it was. The zero value is ready.
type Appender struct {
	lists              *[4][]Value
	texts              *[4]strings.Builder
	nextList, nextText int
}

const (
	longList = 32  // items
	longText = 256 // bytes
)

// Add is Binary for +.
func (x *Appender) Add(a, b Value) Value {
	switch a := a.(type) {
	case value.String:
		if more, ok := b.(value.String); ok && len(a.Text) >= longText && !a.Is(Markup) && !more.Is(Markup) {
			return Str(x.Join([]string{a.Text, more.Text}))
		}
	case *value.List:
		if len(a.Items) >= longList && !a.Tuple && IsList(b) && b.Type() == "list" {
			return List(x.concat(a.Items, Elements(b)))
		}
	}
	return Binary("+", a, b)
}

func (x *Appender) concat(items, more []Value) []Value {
	CheckItems(len(items) + len(more))
	if x.lists == nil {
		x.lists = new([4][]Value)
	}
	i := slices.IndexFunc(x.lists[:], func(result []Value) bool { return len(result) == len(items) && &result[0] == &items[0] })
	if i < 0 {
		x.nextList = (x.nextList + 1) % len(x.lists)
		i = x.nextList
		x.lists[i] = slices.Clip(items)
	}
	x.lists[i] = append(x.lists[i], more...)
	return slices.Clip(x.lists[i])
}

// Join is the package's Join with no separator. There must be a part.
func (x *Appender) Join(parts []string) string {
	if len(parts[0]) < longText {
		return Join(parts, "")
	}
	more := Join(parts[1:], "")
	CheckText(len(parts[0]) + len(more))
	text := x.builderOf(parts[0], len(more))
	text.WriteString(more)
	return text.String()
}

// builderOf returns a builder that holds text. A new one has room for so many more bytes.
func (x *Appender) builderOf(text string, room int) *strings.Builder {
	if x.texts == nil {
		x.texts = new([4]strings.Builder)
	}
	for i := range x.texts {
		if x.texts[i].String() == text { // which is at once for two that share their bytes
			return &x.texts[i]
		}
	}
	x.nextText = (x.nextText + 1) % len(x.texts)
	b := &x.texts[x.nextText]
	b.Reset()
	b.Grow(len(text) + room)
	b.WriteString(text)
	return b
}
