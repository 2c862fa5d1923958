// Package opt reads options that may be unset, which arrive as pointers.
package opt

import "strconv"

// Decimal returns a number as option takes it.
func Decimal(n *int) *string {
	if n == nil {
		return nil
	}
	return new(strconv.Itoa(*n))
}

// OrZero returns what p points to, or the zero value.
func OrZero[T any](p *T) (zero T) { return Or(p, zero) }

// Or returns an option, or a fallback if it is unset.
func Or[T any](option *T, fallback T) T {
	if option == nil {
		return fallback
	}
	return *option
}

// NonEmpty returns an option, or nil if it is empty. An empty pattern would match
// everything, and most often comes from a variable that has no value.
func NonEmpty(option *string) *string {
	if OrZero(option) == "" {
		return nil
	}
	return option
}

// Differs reports whether an option is set, and to something else than now.
func Differs[T comparable](wanted *T, now T) bool { return wanted != nil && *wanted != now }
