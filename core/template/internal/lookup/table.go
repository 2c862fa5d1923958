package lookup

import (
	"slices"
	"strings"

	"shevek/core/python/codecs"
	"shevek/core/python/configparser"
	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func (c Call) readEncoded(o options, fallback string) string {
	data := c.read("files", o.text("file", fallback), "Unable to access the file %s: No such file or directory.").Text
	return py.Must(codecs.Decode(data, o.text("encoding", "utf-8"), "surrogateescape"))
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
		cell := o.get("default")
		keyColumn := py.Int(o.number("keycol", 0))
		column := py.Int(o.number("col", 1))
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
		section := c.iniSection(o)
		read := func(entry configparser.Entry) []Value {
			if entry.Bare {
				return nil
			}
			if !o.flag("interpolation", true) {
				return []Value{py.Str(entry.Value)}
			}
			text, err := section.Interpolate(entry.Value)
			if err != nil {
				py.Fail("bad interpolation in %s; write %%%% for %%, or pass interpolation=false", py.Str(entry.Value))
			}
			return []Value{py.Str(text)}
		}
		if o.flag("re", false) {
			pattern := py.Must(c.Env.Regexes().Compile(key, re.AtStart))
			for _, entry := range section.Entries {
				texts := read(entry) // as in Ansible, a fault in any entry counts
				if py.Must(pattern.Matches(entry.Key)) {
					found = append(found, texts...)
				}
			}
		} else if entry, ok := section.Get(key); ok {
			found = append(found, read(entry)...)
		} else {
			found = append(found, spread([]Value{py.Or(o.get("default"), py.Str(""))})...)
		}
	}
	return found
}

// iniSection returns the entries of the section that o names, after those of [DEFAULT].
func (c Call) iniSection(o options) *configparser.Section {
	text := c.readEncoded(o, "ansible.ini")
	name := o.text("section", "global")
	if o.text("type", "ini") == "properties" {
		name = "java_properties"
		text = "[" + name + "]\n" + text
	}
	dialect := configparser.Dialect{
		Strict:   true,
		KeepCase: o.flag("case_sensitive", false),
		BareKeys: o.flag("allow_no_value", o.flag("allow_none", false)),
	}
	fileName := py.Str(o.text("file", "ansible.ini"))
	file, bad := dialect.Parse(py.Map(splitLines(text), py.Text))
	switch {
	case bad == nil:
	case bad.Fault == configparser.NoSection:
		py.Fail("line %d: File contains no section headers.", bad.Line)
	case bad.Fault == configparser.RepeatedSection:
		py.Fail("line %d: section %s already exists", bad.Line, py.Str(bad.Section))
	case bad.Fault == configparser.RepeatedKey:
		py.Fail("Duplicate option in %s, line %d: %s", fileName, bad.Line, py.Str(bad.Key))
	default:
		py.Fail("line %d has no = or :", bad.Line)
	}
	section := file.Section(name)
	if section == nil && name != configparser.Default {
		py.Fail("No section %s in %s.", py.Str(name), fileName)
	}
	return configparser.Merge(file.Section(configparser.Default), section)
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
