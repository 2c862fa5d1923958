package packages

import (
	"slices"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/value"
)

// requirement is a Python package with demands on its version, as in PEP 508.
type requirement struct {
	text    string // as pip is given it
	name    string // empty for a URL or a path
	demands []string
}

var requirementPattern = value.LazyRegexp(`^\s*(\w[\w.-]*)\s*(\[[^]]*\])?\s*\(?((?:[<>=!~]=?=?\s*[\w.*+!-]+\s*,?\s*)*)\)?\s*(?:;(.*))?$`)

// parseRequirement also writes a requirement in the standard way, as Ansible does.
func parseRequirement(text string) requirement {
	m := requirementPattern().FindStringSubmatch(text)
	if m == nil {
		return requirement{text: text}
	}
	r := requirement{name: m[1]}
	if m[3] != "" {
		r.demands = slices.Sorted(strings.FieldsSeq(strings.NewReplacer(" ", "", ",", " ").Replace(m[3])))
	}
	r.text = r.name + strings.ReplaceAll(m[2], " ", "") + strings.Join(r.demands, ",") +
		strs.If(m[4] != "", "; "+strings.ReplaceAll(strings.TrimSpace(m[4]), "'", `"`))
	return r
}

func canonicalPackage(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "-", ".", "-").Replace(name))
}

// accepts reports whether a version, or "" for none, meets the demands.
func (r requirement) accepts(version string) bool {
	return version != "" && !slices.ContainsFunc(r.demands, func(demand string) bool { return !meets(version, demand) })
}

func meets(version, demand string) bool {
	limit := strings.TrimLeft(demand, "<>=!~")
	operator := demand[:len(demand)-len(limit)]
	order := compareVersionPart(debianForm(version), debianForm(limit))
	if series, ok := strings.CutSuffix(limit, "*"); ok && strings.HasPrefix(version+".", series) {
		order = 0
	} else if ok {
		order = 1
	}
	switch {
	case operator == "~=":
		return order >= 0 && strings.HasPrefix(version+".", limit[:strings.LastIndexByte(limit, '.')+1])
	case operator == "!=":
		return order != 0
	case order == 0:
		return strings.Contains(operator, "=")
	}
	return strings.Contains(operator, map[bool]string{true: "<", false: ">"}[order < 0])
}

var pythonVersionPattern = value.LazyRegexp(`^v?([0-9.]*[0-9])[._-]?([^+]*)`)

// debianForm respells a version of PEP 440 so that Debian's order is the right one.
func debianForm(version string) string {
	m := pythonVersionPattern().FindStringSubmatch(strings.ToLower(version))
	if m == nil {
		return version
	}
	release := m[1]
	for strings.HasSuffix(release, ".0") {
		release = strings.TrimSuffix(release, ".0")
	}
	return release + strings.NewReplacer(".", "", "dev", "~~", "a", "~a", "b", "~b", "rc", "~c", "post", "post").Replace(m[2])
}
