package py

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// Args are the arguments of a call.
type Args struct {
	Func       string // for messages
	Positional []Value
	Names      []string
	Named      []Value
}

// Marker returns the first argument that is a marker, or nil.
func (a Args) Marker() *Marker {
	for _, list := range [...][]Value{a.Positional, a.Named} {
		for _, v := range list {
			if m, ok := v.(*Marker); ok {
				return m
			}
		}
	}
	return nil
}

// Bind matches the arguments to parameters, of which those that end in ? are
// optional, and returns their values: nil for one that was not given.
func (a Args) Bind(params ...string) []Value {
	if len(a.Positional) > len(params) {
		Fail("%s() takes at most %d arguments (%d given)", a.Func, len(params), len(a.Positional))
	}
	if len(a.Positional) == len(params) && len(a.Names) == 0 {
		return a.Positional
	}
	bound := make([]Value, len(params))
	copy(bound, a.Positional)
	for i, name := range a.Names {
		at := slices.IndexFunc(params, func(p string) bool { return strings.TrimSuffix(p, "?") == name })
		if at < 0 {
			Fail("%s() got an unexpected keyword argument '%s'", a.Func, name)
		}
		if bound[at] != nil {
			Fail("%s() got multiple values for argument '%s'", a.Func, name)
		}
		bound[at] = a.Named[i]
	}
	for i, p := range params {
		if bound[i] == nil && !strings.HasSuffix(p, "?") {
			Fail("%s() missing required argument '%s'", a.Func, p)
		}
	}
	return bound
}

// Unnamed is Bind for a function that takes no keyword arguments.
func (a Args) Unnamed(params ...string) []Value {
	if len(a.Names) > 0 {
		Fail("%s() takes no keyword arguments", a.Func)
	}
	return a.Bind(params...)
}

// Take removes a keyword argument and returns it, or nil.
func (a *Args) Take(name string) Value {
	i := slices.Index(a.Names, name)
	if i < 0 {
		return nil
	}
	v := a.Named[i]
	a.Names = slices.Concat(a.Names[:i], a.Names[i+1:])
	a.Named = slices.Concat(a.Named[:i], a.Named[i+1:])
	return v
}

// Rest checks that no keyword argument is left, and returns the positional ones.
func (a Args) Rest() []Value {
	if len(a.Names) > 0 {
		Fail("%s() got an unexpected keyword argument '%s'", a.Func, a.Names[0])
	}
	return a.Positional
}

// Keywords returns the keyword arguments as a map.
func (a Args) Keywords() *value.Map {
	m := value.NewMap(len(a.Names))
	for i, name := range a.Names {
		m.Set(name, a.Named[i])
	}
	return m
}

// Or returns v, or fallback if v was not given.
func Or(v, fallback Value) Value {
	if v == nil {
		return fallback
	}
	return v
}

// Flag returns the truth of v, or fallback if v was not given.
func Flag(v Value, fallback bool) bool {
	if v == nil {
		return fallback
	}
	return Truth(v)
}

// IntOr returns v as an int, or fallback if v was not given.
func IntOr(v Value, fallback int) int {
	if v == nil {
		return fallback
	}
	return AsInt(v)
}

// StringOr returns the string v, or fallback if v was not given.
func StringOr(v Value, fallback string) string {
	if v == nil {
		return fallback
	}
	return AsString(v)
}

// Given turns None into nil, for a parameter whose default is None.
func Given(v Value) Value {
	if value.IsNull(v) {
		return nil
	}
	return v
}
