package py

import (
	"fmt"

	"shevek/core/value"
)

// Marks that a string has only during evaluation.
const (
	// Markup text is safe in HTML, and escapes what is added to it.
	Markup value.Mark = 1 << 6
	// Embedded text is a string literal with a template in it.
	Embedded value.Mark = 1 << 7
)

// LazyList is a list whose items are templated when they are read.
type LazyList interface {
	Value
	Len() int
	At(i int) Value
	// Open evaluates the items, but not what they contain.
	Open() *value.List
}

// TextList is a list that may know its items as a set.
type TextList interface {
	// Texts returns the items if all are text, or nil.
	Texts() map[string]bool
}

// LazyMap is a mapping whose values are templated when they are read.
type LazyMap interface {
	Value
	Keys() []Value
	Has(key Value) bool
	Item(key Value) (Value, bool)
	// Open evaluates the values, but not what they contain.
	Open() *value.Map
}

// Object is a value with attributes of its own.
type Object interface {
	Value
	Attr(name string) (Value, bool)
}

// Callable is a function, method or macro.
type Callable interface {
	Value
	Call(args Args) Value
}

// Func is a built-in function or a bound method. A marker among its arguments
// is its result.
type Func struct {
	Name string
	Run  func(Args) Value
}

// Type implements value.Value.
func (*Func) Type() string { return "builtin_function_or_method" }

func (f *Func) String() string { return "<built-in method " + f.Name + ">" }

// Call implements Callable.
func (f *Func) Call(args Args) (result Value) {
	if m := args.Marker(); m != nil {
		return m
	}
	defer Capture(&result)
	args.Func = f.Name
	return f.Run(args)
}

// Capture is deferred to make a failure or a tripped marker the result. In
// Ansible a call that fails is an error only once its result is used.
func Capture(result *Value) {
	if m := Recovered(recover()); m != nil && m.Fatal {
		panic(m)
	} else if m != nil {
		*result = m
	}
}

// Extension is a list with more items after it, or a mapping updated with more entries. It
// exists only as the result of a template, on its way to be stored.
type Extension struct {
	Base, More Value
	Members    value.Members // of Base
}

// Type implements value.Value.
func (x Extension) Type() string { return x.Base.Type() }

// Omit is the value of `omit`.
type Omit struct{}

// Type implements value.Value.
func (Omit) Type() string { return "_OmitType" }

func (Omit) String() string { return "<<Omit>>" }

// Blank is the value of an inline if that is false and has no else.
type Blank struct{}

// Type implements value.Value.
func (Blank) Type() string { return "Undefined" }

func (Blank) String() string { return "Undefined" }

func (Blank) trip() {
	panic(Failure("the inline if-expression evaluated to false and no else section was defined."))
}

// Range is Python's range.
type Range struct{ Start, Stop, Step int }

// Type implements value.Value.
func (Range) Type() string { return "range" }

func (r Range) String() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// Len returns the number of items.
func (r Range) Len() int {
	switch {
	case r.Step > 0 && r.Start < r.Stop:
		return int((uint(r.Stop-r.Start)-1)/uint(r.Step) + 1)
	case r.Step < 0 && r.Start > r.Stop:
		return int((uint(r.Start-r.Stop)-1)/uint(-r.Step) + 1)
	}
	return 0
}

// At returns item i.
func (r Range) At(i int) Value { return Int(r.Start + i*r.Step) }

// Group is an item of the groupby filter: a pair whose parts have names.
type Group struct{ Pair *value.List }

// Type implements value.Value.
func (Group) Type() string { return "GroupTuple" }

// Len implements LazyList.
func (g Group) Len() int { return len(g.Pair.Items) }

// At implements LazyList.
func (g Group) At(i int) Value { return g.Pair.Items[i] }

// Open implements LazyList.
func (g Group) Open() *value.List { return g.Pair }

// Attr implements Object.
func (g Group) Attr(name string) (Value, bool) {
	switch name {
	case "grouper":
		return g.At(0), true
	case "list":
		return g.At(1), true
	}
	return nil, false
}

// Int returns n as a value.
func Int(n int) Value { return value.NewInt(n) }

// Str returns untrusted text as a value.
func Str(text string) Value { return value.String{Text: text} }

// Bool returns b as a value.
func Bool(b bool) Value { return value.Bool(b) }

// None returns Python's None.
func None() Value { return value.Null{} }

// List returns a list that owns items.
func List(items []Value) Value { return &value.List{Items: items} }

// Tuple returns a tuple.
func Tuple(items ...Value) Value { return &value.List{Items: items, Tuple: true} }

// MarkupStr returns text that is safe in HTML.
func MarkupStr(text string) Value { return value.String{Text: text, Marks: Markup} }

// IsMarkup reports whether v is text that is safe in HTML.
func IsMarkup(v Value) bool {
	s, ok := v.(value.String)
	return ok && s.Is(Markup)
}

// TypeName is the name of v's Python type.
func TypeName(v Value) string {
	if IsMarkup(v) {
		return "Markup"
	}
	return v.Type()
}
