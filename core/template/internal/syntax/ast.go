// Package syntax reads Jinja text into a tree. It evaluates nothing.
package syntax

import "shevek/core/value"

// At is a byte offset in Template.Source.
type At int

// Offset returns the offset itself, for the nodes that embed it.
func (a At) Offset() int { return int(a) }

// Expr is an expression.
type Expr interface{ Offset() int }

// Stmt is a statement.
type Stmt interface{ Offset() int }

// Template is a parsed text.
type Template struct {
	Source string // with every line ending turned into \n
	Body   []Stmt
}

// Expressions.
type (
	// Const is a literal scalar.
	Const struct {
		At
		Value value.Value
	}
	// Name is a variable.
	Name struct {
		At
		Name string
	}
	// List is a list or tuple display.
	List struct {
		At
		Items []Expr
		Tuple bool
	}
	// Dict is a dict display.
	Dict struct {
		At
		Keys, Values []Expr
	}
	// Attr is Of.Name.
	Attr struct {
		At
		Of   Expr
		Name string
	}
	// Index is Of[Key].
	Index struct {
		At
		Of, Key Expr
	}
	// Slice is Of[Start:Stop:Step]. Absent parts are nil.
	Slice struct {
		At
		Of, Start, Stop, Step Expr
	}
	// Unary is not, - or +.
	Unary struct {
		At
		Op string
		Of Expr
	}
	// Binary is arithmetic, and, or.
	Binary struct {
		At
		Op          string
		Left, Right Expr
	}
	// Concat is a run of ~.
	Concat struct {
		At
		Parts []Expr
	}
	// Compare is a chain such as a < b <= c.
	Compare struct {
		At
		Ops      []string
		Operands []Expr
	}
	// Cond is an inline if. Else may be nil.
	Cond struct {
		At
		Test, Then, Else Expr
	}
	// Call is Of(Args).
	Call struct {
		At
		Of   Expr
		Args Args
	}
	// Filter is Of|Name(Args), or Of is Name(Args). Of is nil where the input is a block.
	Filter struct {
		At
		Of   Expr
		Name string
		Args Args
		Test bool
	}
)

// Args are the arguments of a call.
type Args struct {
	Positional []Expr
	Names      []string
	Named      []Expr
	Star       Expr
	StarStar   Expr
}

// Signature lists the parameters of a macro. Defaults match the last parameters.
type Signature struct {
	Params   []string
	Defaults []Expr
}

// Statements. An assignment target is a Name, a List of targets, or an Attr of a namespace.
type (
	// Text is literal output.
	Text struct {
		At
		Text string
	}
	// Print is {{ Value }}.
	Print struct {
		At
		Value Expr
	}
	// If has one body for each test, and a further one for else.
	If struct {
		At
		Tests  []Expr
		Bodies [][]Stmt
	}
	// For is a loop.
	For struct {
		At
		Target, Over, Filter Expr
		Recursive            bool
		Body, Else           []Stmt
	}
	// Do evaluates an expression for its effects.
	Do struct {
		At
		Value Expr
	}
	// Jump is break or continue.
	Jump struct {
		At
		Break bool
	}
	// Set assigns a value.
	Set struct {
		At
		Target, Value Expr
	}
	// Capture is a set block, or with no Target a filter block.
	Capture struct {
		At
		Target, Filter Expr
		Body           []Stmt
	}
	// With opens a scope.
	With struct {
		At
		Targets, Values []Expr
		Body            []Stmt
	}
	// Autoescape is a scope that sets escaping.
	Autoescape struct {
		At
		On   Expr
		Body []Stmt
	}
	// Macro defines a macro, or with a Call is the body of a call block.
	Macro struct {
		At
		Name string
		Signature
		Call *Call
		Body []Stmt
	}
	// Include renders another template in place.
	Include struct {
		At
		Name                       Expr
		IgnoreMissing, WithContext bool
	}
	// Import binds another template As a module, or its Names as Aliases.
	Import struct {
		At
		Name           Expr
		As             string
		Names, Aliases []string
		WithContext    bool
	}
	// Extends names the parent template.
	Extends struct {
		At
		Name Expr
	}
	// Block is a part that a child template may replace.
	Block struct {
		At
		Name             string
		Scoped, Required bool
		Body             []Stmt
	}
)
