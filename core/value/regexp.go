package value

import (
	"regexp"
	"sync"
)

// LazyRegexp keeps compilation out of the start-up of commands that never need it.
func LazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
