package template

import (
	"errors"

	"shevek/core/template/internal/py"
)

// This file lends Python's handling of text to the modules.

// caught turns a fault of package py into an error. It must be deferred.
func caught(err *error) {
	if m := py.Recovered(recover()); m != nil {
		*err = errors.New(m.Message(false))
	}
}

// Regex is a Python regular expression on text. A byte that is not UTF-8 is one character.
type Regex struct{ re *py.Regex }

// CompileRegex is Python's re.compile. If atStart, it matches as re.match does.
func CompileRegex(pattern string, atStart bool) (_ Regex, err error) {
	defer caught(&err)
	anchoring := py.Anywhere
	if atStart {
		anchoring = py.AtStart
	}
	return Regex{new(py.Regexes).Compile(pattern, py.RegexFlags{}, anchoring)}, nil
}

// Matches reports whether text has a match.
func (r Regex) Matches(text string) (_ bool, err error) {
	defer caught(&err)
	return r.re.Matches(text), nil
}

// Group is what a part of a Regex matched.
type Group struct {
	Name       string // if it has one
	Start, End int    // in bytes; -1 if the group took no part
}

// Find returns the whole of the first match and then its groups, or nil.
func (r Regex) Find(text string) (groups []Group, err error) {
	defer caught(&err)
	for _, match := range r.re.Find(text, 1) {
		for n := range r.re.Groups + 1 {
			start, end := match.Span(n)
			groups = append(groups, Group{r.re.GroupName(n), start, end})
		}
	}
	return groups, nil
}

// Substitute is Python's re.subn.
func (r Regex) Substitute(text, replacement string) (result string, count int, err error) {
	defer caught(&err)
	result, count = r.re.Substitute(text, replacement, 0)
	return result, count, nil
}

// Decode is Python's bytes.decode.
func Decode(data, encoding, errors string) (text string, err error) {
	defer caught(&err)
	return py.Decode(data, encoding, errors), nil
}

// Encode is Python's str.encode.
func Encode(text, encoding string) (data string, err error) {
	defer caught(&err)
	return py.Encode(text, encoding, "strict"), nil
}
