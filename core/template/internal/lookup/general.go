package lookup

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/python"
	"shevek/core/template/internal/filter"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

const general = "community.general."

// ShortName returns the name under which a lookup is in the table. Those of community.general that
// are older than collections need not be written in full.
func ShortName(written string) string {
	switch short := strings.TrimPrefix(written, general); short {
	case "cartesian", "filetree", "flattened":
		return short
	}
	return value.PluginName(written)
}

// FullName returns the name of a lookup of the table with its collection.
func FullName(short string) string {
	switch {
	case strings.HasPrefix(short, general):
		return short
	case ShortName(general+short) == short:
		return general + short
	}
	return "ansible.builtin." + short
}

func flattened(c Call) []Value { return flattenTerms(nil, py.Map(c.Positional, py.Deep), 0) }

// flattenTerms opens lists at any depth. As in Ansible, the text None or null ends the list that it is in.
func flattenTerms(flat, terms []Value, depth int) []Value {
	py.CheckDepth(depth)
	for _, term := range terms {
		for term.Type() == "list" && py.Len(term) == 1 {
			depth++
			py.CheckDepth(depth)
			term = py.Items(term)[0]
		}
		switch {
		case py.IsString(term) && (py.Text(term) == "None" || py.Text(term) == "null"):
			return flat
		case term.Type() == "list":
			flat = flattenTerms(flat, py.Items(term), depth+1)
		default:
			flat = append(flat, term)
		}
		py.CheckItems(len(flat))
	}
	return flat
}

func cartesian(c Call) []Value {
	c.Positional = py.Map(c.Positional, func(term Value) Value {
		if py.IsString(term) || !py.IsIterable(term) {
			return py.Tuple(term)
		}
		return term
	})
	return spreadRows(filter.Product(termLists(c, "cartesian", "each")))
}

var collectionName = value.LazyRegexp(`^\w+\.\w+$`)

func collectionVersion(c Call) []Value {
	o := c.options()
	unversioned := py.Str(o.text("result_no_version", "*"))
	return py.Map(c.Positional, func(term Value) Value {
		name := py.AsString(term)
		if !collectionName().MatchString(name) {
			py.Fail("%s is not a FQCN", term)
		}
		if name == "ansible.builtin" {
			return unversioned
		}
		dir := c.Env.CollectionDir(name)
		if dir == "" {
			return py.Or(o.get("result_not_found"), py.None())
		}
		about := value.Field[*value.Map](c.mappingIn(dir, "MANIFEST.json"), "collection_info")
		if about == nil {
			about = c.mappingIn(dir, "galaxy.yml")
		}
		version, _ := about.Get("version")
		return py.Or(py.Given(version), unversioned)
	})
}

// mappingIn reads a file of JSON or YAML. It gives nil if that is missing, or holds no mapping.
func (c Call) mappingIn(dir, name string) *value.Map {
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	mapping, _ := py.Must(value.Reader{}.Data(c.Env.Read(path))).(*value.Map)
	return mapping
}

func randomString(c Call) []Value {
	o := c.options()
	random := py.NewRandom(nil)
	var drawn []Value
	draw := func(chars string, count int) {
		from := py.Chars(chars)
		if len(from) == 0 && count > 0 {
			py.Fail("Available characters cannot be None, please change constraints")
		}
		py.CheckItems(count)
		for range count {
			drawn = append(drawn, py.Str(from[random.Below(len(from))]))
		}
	}
	if seed := o.get("seed"); seed != nil {
		py.Fail("Shevek does not have the option seed of random_string. The password lookup has one.")
	}
	allowed := o.text("override_all", "")
	if allowed == "" {
		for _, class := range characterClasses(o) {
			if o.flag(class.option, true) {
				allowed += class.chars
			}
			draw(class.chars, max(o.number(class.least, 0), 0))
		}
	}
	draw(allowed, max(o.number("length", 8)-len(drawn), 0))
	random.Shuffle(drawn)
	text := strings.Join(py.Map(drawn, py.Text), "")
	if o.flag("base64", false) {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return []Value{py.Str(text)}
}

type characterClass struct{ option, least, chars string }

func characterClasses(o options) []characterClass {
	const lower = "abcdefghijklmnopqrstuvwxyz"
	special := o.text("override_special", "")
	if special == "" {
		special = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	}
	classes := []characterClass{
		{"upper", "min_upper", strings.ToUpper(lower)}, {"lower", "min_lower", lower},
		{"numbers", "min_numeric", "0123456789"}, {"special", "min_special", special},
	}
	if o.flag("ignore_similar_chars", false) {
		similar := o.text("similar_chars", "il1LoO0")
		for i, class := range classes {
			classes[i].chars = strings.Join(slices.DeleteFunc(py.Chars(class.chars), func(char string) bool { return strings.Contains(similar, char) }), "")
		}
	}
	return classes
}

func mergeVariables(c Call) []Value {
	o := c.options()
	if len(o.list("groups")) > 0 {
		py.Fail("Shevek does not have the option groups of merge_variables")
	}
	m := variableMerger{c.Env, c.setting(o, "override", "error", "warn", "ignore")}
	how := c.setting(o, "pattern_type", "regex", "prefix", "suffix")
	names := slices.Sorted(slices.Values(c.Env.VariableNames()))
	return py.Map(c.Positional, func(term Value) Value {
		pattern := py.AsString(term)
		merged := o.get("initial_value")
		for _, name := range slices.Compact(names) {
			if how == "prefix" && strings.HasPrefix(name, pattern) || how == "suffix" && strings.HasSuffix(name, pattern) ||
				how == "regex" && py.Must(py.Must(c.Env.Regexes().Compile(pattern, 0)).Matches(name)) {
				merged = m.add(merged, py.Trip(c.Env.Variable(name)))
			}
		}
		return py.Or(merged, py.None())
	})
}

// setting reads an option of merge_variables, which the environment may set too. The first choice is the default.
func (c Call) setting(o options, name string, choices ...string) string {
	chosen := choices[0]
	for _, entry := range c.Env.Environ() {
		if text, ok := strings.CutPrefix(entry, "ANSIBLE_MERGE_VARIABLES_"+strings.ToUpper(name)+"="); ok {
			chosen = text
		}
	}
	chosen = o.text(name, chosen)
	if !slices.Contains(choices, chosen) {
		py.Fail("The option %s must be one of %s, not %s", name, strings.Join(choices, ", "), python.Data(chosen))
	}
	return chosen
}

type variableMerger struct {
	env      Env
	override string
}

func (m variableMerger) add(merged, next Value) Value {
	switch {
	case !py.IsMap(next) && !py.IsList(next):
		py.Fail("Not supported type detected, variable must be a list or a dict")
	case merged == nil:
		return next
	case py.IsMap(merged) != py.IsMap(next):
		py.Fail("Unable to merge, not all variables are of the same type")
	}
	return m.merge(merged, next, nil)
}

func (m variableMerger) merge(old, next Value, path []string) Value {
	py.CheckDepth(len(path))
	switch {
	case py.IsList(old) && py.IsList(next):
		return py.List(slices.Concat(py.Items(old), py.Items(next)))
	case py.IsMap(old) && py.IsMap(next):
		merged := py.AsMap(old).Clone()
		for _, e := range py.Entries(next) {
			if had, ok := merged.Lookup(e.Key); ok {
				e.Value = m.merge(had, e.Value, append(path, py.Text(e.Key)))
			}
			merged.Put(e.Key, e.Value)
		}
		return merged
	}
	const overwritten = "The key %s with value %s will be overwritten with value %s"
	switch key := py.Str(strings.Join(path, ".")); m.override {
	case "error":
		py.Fail(overwritten, key, old, next)
	case "warn":
		m.env.Warn(overwritten, key, old, next)
	}
	return next
}
