package filter

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

// Each kind of version is read into a key that Python's ordering of lists compares.

func versionTest(c Call, in Value) Value {
	p := c.Bind("version", "operator?", "strict?", "version_type?")
	op, ok := map[string]string{
		"==": "==", "=": "==", "eq": "==", "<": "<", "lt": "<", "<=": "<=", "le": "<=",
		">": ">", "gt": ">", ">=": ">=", "ge": ">=", "!=": "!=", "<>": "!=", "ne": "!=",
	}[py.StringOr(p[1], "eq")]
	key := looseVersion
	switch {
	case !value.IsNull(p[2]) && !value.IsNull(p[3]):
		py.Fail("Cannot specify both 'strict' and 'version_type'")
	case !py.Truth(in):
		py.Fail("Input version value cannot be empty")
	case !py.Truth(p[0]):
		py.Fail("Version parameter to compare against cannot be empty")
	case !ok:
		py.Fail("Invalid operator type (%s). Must be one of ==, =, eq, <, lt, <=, le, >, gt, >=, ge, !=, <>, ne", p[1])
	case py.Flag(p[2], false):
		key = strictVersion
	case py.Flag(p[3], false):
		key = map[string]func(string) Value{
			"loose": looseVersion, "strict": strictVersion, "semver": semanticVersion, "semantic": semanticVersion, "pep440": pythonVersion,
		}[py.Text(p[3])]
		if key == nil {
			py.Fail("Invalid version type (%s). Must be one of loose, strict, semver, semantic, pep440", p[3])
		}
	}
	a := key(versionText(in))
	b := key(versionText(p[0]))
	order := 1
	if py.Equal(a, b) {
		order = 0
	} else if py.Compare("<", a, b) {
		order = -1
	}
	return py.Bool(py.Holds(op, order))
}

func versionText(v Value) string {
	defer func() {
		if m := py.Recovered(recover()); m != nil {
			py.Fail("Version comparison failed: %s", python.Data(m.Message(false)))
		}
	}()
	return py.Decoded(v)
}

var (
	loosePattern  = value.LazyRegexp(`\d+|[a-z]+|[^\da-z.]+`)
	strictPattern = value.LazyRegexp(`^(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$`)
	semverPattern = value.LazyRegexp(`^(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)` +
		`(?:-((?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*)(?:\.(?:0|[1-9]\d*|\d*[a-zA-Z-][0-9a-zA-Z-]*))*))?` +
		`(?:\+[0-9a-zA-Z-]+(?:\.[0-9a-zA-Z-]+)*)?$`)
	pep440Pattern = value.LazyRegexp(`^v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d*))?` +
		`(-\d+|[-_.]?(?:post|rev|r)[-_.]?\d*)?([-_.]?dev[-_.]?\d*)?(?:\+([a-z0-9]+(?:[-_.][a-z0-9]+)*))?$`)
)

func versionParts(re *regexp.Regexp, text string) []string {
	parts := re.FindStringSubmatch(text)
	if parts == nil {
		py.Fail("Version comparison failed: invalid version number %s", py.Str(text))
	}
	return parts
}

func numberOrText(part string) Value {
	if n, ok := value.ParseInt(part, 10); ok && part[0] >= '0' {
		return n
	}
	return py.Str(part)
}

// digitsOf returns the number that part ends in, or 0.
func digitsOf(part string) Value {
	return numberOrText(cmp.Or(part[len(strings.TrimRight(part, "0123456789")):], "0"))
}

func looseVersion(text string) Value {
	return py.List(py.Map(loosePattern().FindAllString(text, -1), numberOrText))
}

func strictVersion(text string) Value {
	p := versionParts(strictPattern(), text)
	return py.Tuple(digitsOf(p[1]), digitsOf(p[2]), digitsOf(p[3]), py.Str(cmp.Or(p[4], "final")), digitsOf(p[5]))
}

// identifiers orders dotted parts, with numbers before or after words.
func identifiers(parts []string, numbersFirst bool) Value {
	return py.List(py.Map(parts, func(part string) Value {
		v := numberOrText(part)
		return py.Tuple(py.Bool(py.IsString(v) == numbersFirst), v)
	}))
}

func semanticVersion(text string) Value {
	p := versionParts(semverPattern(), text)
	return py.Tuple(digitsOf(p[1]), digitsOf(p[2]), digitsOf(p[3]), py.Bool(p[4] == ""), identifiers(strings.Split(p[4], "."), true))
}

func pythonVersion(text string) Value {
	p := versionParts(pep440Pattern(), strings.ToLower(py.Strip(text)))
	release := py.Map(strings.Split(p[2], "."), digitsOf)
	for len(release) > 0 && !py.Truth(release[len(release)-1]) {
		release = release[:len(release)-1]
	}
	stage := "z"
	post := py.Int(-1)
	dev := Value(value.Float(math.Inf(1)))
	switch {
	case slices.Contains([]string{"c", "pre", "preview"}, p[3]):
		stage = "r"
	case p[3] != "":
		stage = p[3][:1]
	case p[5] == "" && p[6] != "":
		stage = ""
	}
	if p[5] != "" {
		post = digitsOf(p[5])
	}
	if p[6] != "" {
		dev = digitsOf(p[6])
	}
	local := strings.FieldsFunc(p[7], func(r rune) bool { return strings.ContainsRune("-_.", r) })
	return py.Tuple(digitsOf(p[1]), py.List(release), py.Str(stage), digitsOf(p[4]), post, dev, identifiers(local, false))
}
