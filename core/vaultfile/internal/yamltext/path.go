package yamltext

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// Path leads to a value, by the keys of mappings and the places in lists.
type Path []string

var pathStep = value.LazyRegexp(`^(?:\.([^.\[]+)|\.?\[(?:(\d+)|"([^"]*)"|'([^']*)')\])`)

// ParsePath reads such as db.password, users[0].key and hosts["db.example.com"].
func ParsePath(text string) (Path, error) {
	var path Path
	for rest := "." + text; rest != ""; {
		match := pathStep().FindStringSubmatch(rest)
		if match == nil {
			return nil, value.Problemf(nil, "'%s' is not a key.", text).
				WithRemedy(`Write it like db_password, db.password, users[0].key or hosts["db.example.com"].`)
		}
		path = append(path, strings.Join(match[1:], ""))
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// CheckDots fails if the steps from a missing one on spell a key that has dots in it, and that is there.
func (p Path) CheckDots(missing int, file string, has func(key string) bool) error {
	for end := missing + 2; end <= len(p); end++ {
		if key := strings.Join(p[missing:end], "."); has(key) {
			return value.Problemf(nil, "%s has no key '%s', but one named '%s'.", file, p[:missing+1], key).
				WithRemedy("Write it as '" + slices.Concat(p[:missing], Path{key}, p[end:]).String() + "'.")
		}
	}
	return nil
}

func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step == "" || strings.ContainsAny(step, ".["):
			b.WriteString(`["` + step + `"]`)
		case i > 0:
			b.WriteString("." + step)
		default:
			b.WriteString(step)
		}
	}
	return b.String()
}
