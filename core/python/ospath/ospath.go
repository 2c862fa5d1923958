// Package ospath has the functions of Python's os.path that work on text alone. Unlike Go's,
// they clean nothing unless asked to.
package ospath

import (
	"cmp"
	"path"
	"strings"
)

// Join puts slashes between parts. An absolute part drops those before it.
func Join(first string, parts ...string) string {
	const usualLength = 128 // so much fits on the stack
	joined := append(make([]byte, 0, usualLength), first...)
	for _, part := range parts {
		if strings.HasPrefix(part, "/") {
			joined = joined[:0]
		} else if len(joined) > 0 && joined[len(joined)-1] != '/' {
			joined = append(joined, '/')
		}
		joined = append(joined, part...)
	}
	return string(joined)
}

// Split cuts a path at its last slash.
func Split(p string) (dir, name string) {
	dir, name = path.Split(p)
	if trimmed := strings.TrimRight(dir, "/"); trimmed != "" {
		dir = trimmed
	}
	return dir, name
}

// Dir returns what comes before the last name of a path.
func Dir(p string) string {
	dir, _ := Split(p)
	return dir
}

// Base returns the last name of a path, which is empty after a slash.
func Base(p string) string { return p[strings.LastIndexByte(p, '/')+1:] }

// SplitExt cuts off the extension. The dots that a name starts with do not begin one.
func SplitExt(p string) (root, extension string) {
	extension = path.Ext(strings.TrimLeft(Base(p), "."))
	return strings.TrimSuffix(p, extension), extension
}

// Normalize is normpath, which keeps exactly two leading slashes.
func Normalize(p string) string {
	if strings.HasPrefix(p, "//") && !strings.HasPrefix(p, "///") {
		return "/" + path.Clean(p)
	}
	return path.Clean(p)
}

// ExpandVars replaces $NAME and ${NAME}. A variable that is not set stays as it was written.
func ExpandVars(text string, lookup func(name string) (string, bool)) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(text, "$")
		if !found {
			return b.String() + text
		}
		name, after := cutVariable(rest)
		replacement, set := lookup(name)
		if !set || name == "" {
			replacement = "$" + rest[:len(rest)-len(after)]
		}
		b.WriteString(before + replacement)
		text = after
	}
}

// cutVariable reads what follows a dollar sign.
func cutVariable(text string) (name, rest string) {
	if inner, braced := strings.CutPrefix(text, "{"); braced {
		name, rest, closed := strings.Cut(inner, "}")
		if !closed { // it takes all that follows
			return "", ""
		}
		return name, rest
	}
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")
	return text[:len(text)-len(rest)], rest
}

// TildeUser returns whose home a path starts with: "" for the current user's.
func TildeUser(p string) (user string, found bool) {
	first, _, _ := strings.Cut(p, "/")
	return strings.CutPrefix(first, "~")
}

// ExpandUser replaces a leading ~ or ~user, unless homeOf knows no such user.
func ExpandUser(p string, homeOf func(user string) (string, bool)) string {
	user, found := TildeUser(p)
	if !found {
		return p
	}
	home, known := homeOf(user)
	if !known {
		return p
	}
	return cmp.Or(strings.TrimRight(home, "/")+p[1+len(user):], "/")
}
