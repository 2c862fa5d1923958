package python

import "fmt"

// MaxText is the most bytes that a string may grow to.
const MaxText = 256 << 20

// Error is a fault whose message keeps the user's data apart from the words around it,
// so that a caller who knows of a secret can leave the data out.
type Error struct {
	Format string
	Args   []any // as for fmt; the user's data is Data or Quoted
	Limit  bool  // a limit was reached, and the input may be sound
}

// Errorf returns an *Error.
func Errorf(format string, args ...any) error { return &Error{Format: format, Args: args} }

// Limitf returns the *Error of a limit that was reached.
func Limitf(format string, args ...any) error { return &Error{Format: format, Args: args, Limit: true} }

func (e *Error) Error() string { return fmt.Sprintf(e.Format, e.Args...) }

// Data is text of the user's that a message shows as it is.
type Data string

// Quoted is text of the user's that a message shows by its repr.
type Quoted string

func (q Quoted) String() string { return string(AppendRepr(nil, string(q), false)) }

// CheckLength enforces MaxText.
func CheckLength(n int) error {
	if n > MaxText || n < 0 {
		return Limitf("a string would be longer than %d MiB, which is the limit", MaxText>>20)
	}
	return nil
}
