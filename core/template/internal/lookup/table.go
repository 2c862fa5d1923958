package lookup

import (
	"slices"
	"strings"

	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func (c Call) readEncoded(o options, fallback string) string {
	return py.Decode(c.read("files", o.text("file", fallback), "Unable to access the file %s: No such file or directory.").Text, o.text("encoding", "utf-8"), "surrogateescape")
}

func csvFile(c Call) (found []Value) {
	if len(c.Positional) == 0 {
		py.Fail("Search key is required but was not found")
	}
	for _, term := range c.Positional {
		o, key := c.options().withInline(term, "%s is not a valid option", "col", "default", "delimiter", "file", "encoding", "keycol")
		if key == "" {
			py.Fail("Search key is required but was not found")
		}
		delimiter := []rune(strings.Replace(o.text("delimiter", "TAB"), "TAB", "\t", 1))
		if len(delimiter) != 1 {
			py.Fail(`"delimiter" must be a 1-character string`)
		}
		cell, keyColumn, column := o.get("default"), py.Int(o.number("keycol", 0)), py.Int(o.number("col", 1))
		for _, fields := range csvRows(c.readEncoded(o, "ansible.csv"), delimiter[0]) {
			if row := value.Strs(fields); py.Text(py.Index(row, keyColumn)) == key {
				cell = py.Index(row, column)
				break
			}
		}
		if cell != nil {
			found = append(found, spread([]Value{cell})...)
		}
	}
	return found
}

func ini(c Call) (found []Value) {
	for _, term := range c.Positional {
		o, key := iniTerm(c.options(), py.AsString(term))
		text, section := c.readEncoded(o, "ansible.ini"), o.text("section", "global")
		if o.text("type", "ini") == "properties" {
			section = "java_properties"
			text = "[" + section + "]\n" + text
		}
		f := iniFile{name: py.Str(o.text("file", "ansible.ini")), caseSensitive: o.flag("case_sensitive", false), bareKeys: o.flag("allow_no_value", o.flag("allow_none", false))}
		entries := f.section(text, section)
		read := func(v Value) []Value {
			if py.IsString(v) && o.flag("interpolation", true) {
				v = py.Str(f.interpolate(py.Text(v), entries, 0))
			}
			return slices.DeleteFunc(spread([]Value{v}), value.IsNull)
		}
		if o.flag("re", false) {
			pattern := c.Env.Regexes().Compile(key, py.RegexFlags{}, py.AtStart)
			for name, v := range entries.All() {
				if texts := read(v); pattern.Matches(name) {
					found = append(found, texts...)
				}
			}
		} else if v, ok := entries.Get(f.key(key)); ok {
			found = append(found, read(v)...)
		} else {
			found = append(found, spread([]Value{py.Or(o.get("default"), py.Str(""))})...)
		}
	}
	return found
}

// iniTerm reads `key option=value ...`, in which the key and the values may have spaces.
func iniTerm(o options, term string) (_ options, key string) {
	if !strings.Contains(term, "=") && !strings.Contains(strings.TrimSpace(term), " ") {
		return o, term
	}
	known := []string{"type", "section", "file", "re", "encoding", "default", "case_sensitive", "allow_no_value", "interpolation"}
	current := ""
	for _, word := range py.Fields(term) {
		name, text, isOption := strings.Cut(word, "=")
		switch {
		case isOption && slices.Contains(known, name):
			current = name
			o.Set(name, py.Str(text))
		case current != "":
			o.Set(current, py.Str(o.text(current, "")+" "+word))
		case isOption:
			py.Fail("%s is not a valid option.", py.Str(name))
		default:
			key = strings.TrimPrefix(key+" "+word, " ")
		}
	}
	if key == "" {
		py.Fail("No key to look up was provided as first term within string inline options: %s", py.Str(term))
	}
	return o, key
}

// iniFile reads text as Python's configparser does.
type iniFile struct {
	name                    Value
	caseSensitive, bareKeys bool
}

func (f iniFile) key(name string) string {
	if f.caseSensitive {
		return name
	}
	return py.Lower(name)
}

// section returns the entries of one section, after those of [DEFAULT].
func (f iniFile) section(text, wanted string) *value.Map {
	sections := map[string]*value.Map{"DEFAULT": {}}
	var current *value.Map
	key, keyIndent, blanks := "", 0, 0
	for n, line := range py.Map(splitLines(text), py.Text) {
		content := py.Strip(line)
		indent := strings.Index(line, content)
		name, closed := content[min(1, len(content)):max(strings.LastIndexByte(content, ']'), min(1, len(content)))], strings.Contains(content, "]")
		switch {
		case content == "":
			blanks++
			continue
		case content[0] == '#' || content[0] == ';':
			continue
		case key != "" && indent > keyIndent:
			current.Set(key, py.Str(py.AsString(py.Field(current, key))+strings.Repeat("\n", blanks+1)+content))
		case content[0] == '[' && closed:
			if sections[name] != nil && name != "DEFAULT" {
				py.Fail("line %d: section %s already exists", n+1, py.Str(name))
			} else if name != "DEFAULT" {
				sections[name] = &value.Map{}
			}
			current, key = sections[name], ""
		default:
			key, keyIndent = f.entry(current, content, n+1), indent
		}
		blanks = 0
	}
	if sections[wanted] == nil {
		py.Fail("No section %s in %s.", py.Str(wanted), f.name)
	}
	return sections["DEFAULT"].Clone().Update(sections[wanted])
}

func (f iniFile) entry(section *value.Map, content string, line int) string {
	end := strings.IndexAny(content+"=", "=:")
	key, v := f.key(py.Strip(content[:end])), py.None()
	switch {
	case section == nil:
		py.Fail("line %d: File contains no section headers.", line)
	case section.Has(key):
		py.Fail("Duplicate option in %s, line %d: %s", f.name, line, py.Str(key))
	case end < len(content):
		v = py.Str(py.Strip(content[end+1:]))
	case !f.bareKeys:
		py.Fail("line %d has no = or :", line)
	}
	section.Set(key, v)
	return key
}

func (f iniFile) interpolate(text string, entries *value.Map, depth int) string {
	before, after, found := strings.Cut(text, "%")
	if !found {
		return text
	}
	if rest, ok := strings.CutPrefix(after, "%"); ok {
		return before + "%" + f.interpolate(rest, entries, depth)
	}
	name, rest, closed := strings.Cut(strings.TrimPrefix(after, "("), ")s")
	const deepest = 10
	v, ok := entries.Get(f.key(name))
	if !strings.HasPrefix(after, "(") || !closed || !ok || depth >= deepest {
		py.Fail("bad interpolation in %s; write %%%% for %%, or pass interpolation=false", py.Str(text))
	}
	return before + f.interpolate(py.Text(v), entries, depth+1) + f.interpolate(rest, entries, depth)
}
