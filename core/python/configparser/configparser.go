// Package configparser reads INI files as Python's configparser does: keys in any case,
// = or :, values that go on in deeper lines, and a DEFAULT section under all others.
package configparser

import (
	"fmt"
	"strings"
	"unicode"

	"shevek/core/python"
)

// Default names the section whose entries every other inherits.
const Default = "DEFAULT"

// Dialect holds the choices in which the readers of such files differ.
type Dialect struct {
	Strict         bool // a section or a key that comes again is an error
	KeepCase       bool // of keys
	BareKeys       bool // a key needs no value
	InlineComments bool // a semicolon after white space starts a comment
}

// File is the sections of a file, in order. Default is among them if the file has it.
type File struct {
	Sections []*Section
	named    map[string]*Section
}

// Section is the entries under one name, in order.
type Section struct {
	Name     string
	Entries  []Entry
	keepCase bool
	index    map[string]int
}

// Entry is one key and its value.
type Entry struct {
	Key, Value string
	Bare       bool // it has no value
	Line       int  // from 1
}

// Fault is a kind of SyntaxError.
type Fault int

// The faults.
const (
	BadLine Fault = iota
	NoSection
	RepeatedSection
	RepeatedKey
)

// SyntaxError is the first line that makes no sense.
type SyntaxError struct {
	Fault        Fault
	Line         int
	Section, Key string // what is repeated
	FirstLine    int    // of a repeated key
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d is not valid in an INI file", e.Line)
}

// Parse reads the lines of a file.
func (d Dialect) Parse(lines []string) (*File, *SyntaxError) {
	p := parser{Dialect: d, file: File{named: map[string]*Section{}}}
	for i, line := range lines {
		if err := p.line(line, i+1); err != nil {
			return nil, err
		}
	}
	return &p.file, nil
}

type parser struct {
	Dialect
	file    File
	section *Section
	open    *Entry // the entry that a deeper line continues
	indent  int    // of the line that started it
	blanks  int    // the empty lines since its last one
}

func (p *parser) line(line string, number int) *SyntaxError {
	text := strings.TrimSpace(line)
	if text == "" {
		p.blanks++
		return nil
	}
	if text[0] == '#' || text[0] == ';' {
		return nil
	}
	if p.InlineComments {
		text, _, _ = strings.Cut(text, " ;")
		text, _, _ = strings.Cut(text, "\t;")
		text = strings.TrimSpace(text)
	}
	blanks := p.blanks
	p.blanks = 0
	indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
	if p.open != nil && indent > p.indent {
		if p.open.Bare {
			return &SyntaxError{Fault: BadLine, Line: number}
		}
		p.open.Value += strings.Repeat("\n", blanks+1) + text
		return nil
	}
	p.indent = indent
	if closing := strings.LastIndexByte(text, ']'); text[0] == '[' && closing > 1 {
		return p.header(text[1:closing], number)
	}
	return p.entry(text, number)
}

func (p *parser) header(name string, number int) *SyntaxError {
	p.open = nil
	p.section = p.file.Section(name)
	if p.section == nil {
		p.section = &Section{Name: name, keepCase: p.KeepCase, index: map[string]int{}}
		p.file.Sections = append(p.file.Sections, p.section)
		p.file.named[name] = p.section
	} else if p.Strict && name != Default {
		return &SyntaxError{Fault: RepeatedSection, Line: number, Section: name}
	}
	return nil
}

func (p *parser) entry(text string, number int) *SyntaxError {
	if p.section == nil {
		return &SyntaxError{Fault: NoSection, Line: number}
	}
	end := strings.IndexAny(text+"=", "=:")
	entry := Entry{Key: p.section.fold(strings.TrimSpace(text[:end])), Bare: end == len(text), Line: number}
	if end == 0 || entry.Bare && !p.BareKeys {
		return &SyntaxError{Fault: BadLine, Line: number}
	}
	if first, repeated := p.section.Get(entry.Key); repeated && p.Strict {
		return &SyntaxError{Fault: RepeatedKey, Line: number, Section: p.section.Name, Key: entry.Key, FirstLine: first.Line}
	}
	if !entry.Bare {
		entry.Value = strings.TrimSpace(text[end+1:])
	}
	p.open = p.section.set(entry)
	return nil
}

// Section returns a section as it was written, or nil.
func (f *File) Section(name string) *Section { return f.named[name] }

// Merge returns the entries of the sections in one. Of those with the same key, the first
// gives the place and the last gives the value. A nil section has none.
func Merge(sections ...*Section) *Section {
	merged := &Section{index: map[string]int{}}
	for _, s := range sections {
		if s == nil {
			continue
		}
		merged.keepCase = s.keepCase
		for _, entry := range s.Entries {
			merged.set(entry)
		}
	}
	return merged
}

func (s *Section) fold(key string) string {
	if s.keepCase {
		return key
	}
	return strings.ToLower(key)
}

func (s *Section) set(entry Entry) *Entry {
	i, known := s.index[entry.Key]
	if !known {
		i = len(s.Entries)
		s.index[entry.Key] = i
		s.Entries = append(s.Entries, Entry{})
	}
	s.Entries[i] = entry
	return &s.Entries[i]
}

// Get returns the entry of a key. A nil section has none.
func (s *Section) Get(key string) (Entry, bool) {
	if s == nil {
		return Entry{}, false
	}
	i, ok := s.index[s.fold(key)]
	if !ok {
		return Entry{}, false
	}
	return s.Entries[i], true
}

// Interpolate replaces %% in text, and %(key)s by the section's value for that key.
func (s *Section) Interpolate(text string) (string, error) {
	var b strings.Builder
	err := s.interpolate(&b, text, 0)
	return b.String(), err
}

func (s *Section) interpolate(b *strings.Builder, text string, depth int) error {
	const maxDepth = 10
	for {
		before, rest, found := strings.Cut(text, "%")
		b.WriteString(before)
		if !found {
			return python.CheckLength(b.Len())
		}
		if strings.HasPrefix(rest, "%") {
			b.WriteByte('%')
			text = rest[1:]
			continue
		}
		if !strings.HasPrefix(rest, "(") {
			return python.Errorf("'%%' must be followed by '%%' or '(', found: %s", python.Quoted("%"+rest))
		}
		key, after, closed := strings.Cut(rest[1:], ")s")
		entry, known := s.Get(key)
		if !closed || !known || depth == maxDepth {
			return python.Errorf("bad interpolation variable reference %s", python.Quoted("%"+rest))
		}
		if err := s.interpolate(b, entry.Value, depth+1); err != nil {
			return err
		}
		text = after
	}
}
