package py

import (
	"unicode/utf8"

	"shevek/core/value"
)

// characters finds the characters of a string by their number.
type characters struct {
	text   string
	starts []int32 // of each character, and then the end; nil if each is one byte
}

func charactersOf(text string) characters {
	count := utf8.RuneCountInString(text)
	if count == len(text) {
		return characters{text: text}
	}
	starts := make([]int32, 0, count+1)
	for start := range text {
		starts = append(starts, int32(start))
	}
	return characters{text, append(starts, int32(len(text)))}
}

func (c characters) len() int {
	if c.starts == nil {
		return len(c.text)
	}
	return len(c.starts) - 1
}

func (c characters) between(from, to int) string {
	if c.starts == nil {
		return c.text[from:to]
	}
	return c.text[c.starts[from]:c.starts[to]]
}

// item is s[key], where c is of s.
func (c characters) item(s value.String, key Value) (Value, bool) {
	i, ok := place(key, c.len())
	if !ok {
		return nil, false
	}
	return value.String{Text: c.between(i, i+1), Marks: s.Marks & Markup}, true
}

// slice is s[start:stop:step], where c is of s.
func (c characters) slice(s value.String, start, stop, step Value) Value {
	r := SliceRange(c.len(), start, stop, step)
	if r.Step == 1 {
		return value.String{Text: c.between(r.Start, r.Start+r.Len()), Marks: s.Marks & Markup}
	}
	picked := make([]byte, 0, r.Len())
	for n := range r.Len() {
		i := r.Start + n*r.Step
		picked = append(picked, c.between(i, i+1)...)
	}
	return value.String{Text: string(picked), Marks: s.Marks & Markup}
}

// Indexer is GetItem and Slice for a template that may index one string many times. It
// remembers where the characters of the last few long strings are. The zero value is ready.
type Indexer struct {
	known *[4]characters
	next  int
}

func (x *Indexer) charactersOf(text string) characters {
	const short = 64
	if len(text) <= short {
		return charactersOf(text)
	}
	if x.known == nil {
		x.known = new([4]characters)
	}
	for _, c := range x.known {
		if c.text == text { // which is at once for two that share their bytes
			return c
		}
	}
	x.next = (x.next + 1) % len(x.known)
	x.known[x.next] = charactersOf(text)
	return x.known[x.next]
}

// GetItem is the package's GetItem.
func (x *Indexer) GetItem(v, key Value) Value {
	if s, ok := v.(value.String); ok {
		if item, ok := x.charactersOf(s.Text).item(s, key); ok {
			return item
		}
	}
	return GetItem(v, key)
}

// Slice is the package's Slice.
func (x *Indexer) Slice(v, start, stop, step Value) Value {
	if s, ok := v.(value.String); ok {
		return x.charactersOf(s.Text).slice(s, start, stop, step)
	}
	return Slice(v, start, stop, step)
}
