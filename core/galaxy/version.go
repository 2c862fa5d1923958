package galaxy

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// compareVersions orders semantic versions, and looser ones such as 1.2 and v3 by the same rules.
func compareVersions(a, b string) int {
	releaseA, preA := splitVersion(a)
	releaseB, preB := splitVersion(b)
	if order := slices.CompareFunc(releaseA, releaseB, comparePart); order != 0 {
		return order
	}
	if len(preA) == 0 || len(preB) == 0 {
		return cmp.Compare(len(preB), len(preA)) // a release follows its pre-releases
	}
	return slices.CompareFunc(preA, preB, comparePart)
}

func splitVersion(version string) (release, pre []string) {
	version, _, _ = strings.Cut(strings.TrimPrefix(version, "v"), "+")
	numbers, suffix, _ := strings.Cut(version, "-")
	for release = strings.Split(numbers, "."); len(release) < 3; {
		release = append(release, "0")
	}
	return release, strings.FieldsFunc(suffix, func(r rune) bool { return r == '.' })
}

func isNumber(part string) bool { return part != "" && strings.Trim(part, "0123456789") == "" }

func comparePart(a, b string) int {
	switch {
	case isNumber(a) && isNumber(b):
		a = strings.TrimLeft(a, "0")
		b = strings.TrimLeft(b, "0")
		return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
	case isNumber(a):
		return -1
	case isNumber(b):
		return 1
	}
	return cmp.Compare(a, b)
}

func isPrerelease(version string) bool {
	_, pre := splitVersion(version)
	return len(pre) > 0
}

// isVersion also makes sure that the text is safe in the name of a file.
func isVersion(version string) bool {
	release, _ := splitVersion(version)
	return !slices.ContainsFunc(release, func(part string) bool { return !isNumber(part) }) &&
		!strings.ContainsFunc(version, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune(".+-", r) })
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// IsCollectionName reports whether name is NAMESPACE.NAME.
func IsCollectionName(name string) bool {
	parts := strings.Split(name, ".")
	return len(parts) == 2 && !slices.ContainsFunc(parts, func(part string) bool {
		return part == "" || isNumber(part[:1]) || strings.ContainsFunc(part, func(r rune) bool { return !isWordRune(r) })
	})
}

// Range is the versions that a requirement takes, such as "*" or ">=1.0.0,!=1.1.0".
type Range string

// every reports whether test holds for each of the range's comparisons.
func (r Range) every(test func(operator, version string) bool) bool {
	for clause := range strings.SplitSeq(string(r), ",") {
		clause = strings.TrimSpace(clause)
		version := strings.TrimLeft(clause, "<>=!")
		operator := strings.TrimSuffix(clause, version)
		version = strings.TrimSpace(version)
		if version != "*" && !test(operator, version) {
			return false
		}
	}
	return true
}

func (r Range) valid() bool {
	return r.every(func(operator, version string) bool {
		return isVersion(version) && slices.Contains([]string{"", "=", "==", "!=", "<", "<=", ">", ">="}, operator)
	})
}

// exact reports whether the range names one version.
func (r Range) exact() bool {
	return !r.every(func(operator, _ string) bool { return strings.Trim(operator, "=") != "" })
}

// allows is true of every range for a collection whose version is unknown.
func (r Range) allows(version string) bool {
	return version == unknownVersion || r.every(func(operator, bound string) bool {
		switch order := compareVersions(version, bound); {
		case operator == "!=":
			return order != 0
		case order < 0:
			return strings.HasPrefix(operator, "<")
		case order > 0:
			return strings.HasPrefix(operator, ">")
		}
		return operator != "<" && operator != ">"
	})
}
