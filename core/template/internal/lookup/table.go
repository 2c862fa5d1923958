package lookup

import (
	"slices"
	"strings"

	"shevek/core/python/configparser"
	"shevek/core/python/re"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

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
		format := csvFormat{o.text("encoding", "utf-8"), delimiter[0], o.number("keycol", 0)}
		column := py.Int(o.number("col", 1))
		if row := c.csvTable(o.text("file", "ansible.csv"), format).row(key); row != nil {
			cell = py.Index(value.Strs(row), column)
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

type iniFormat struct {
	encoding                       string
	properties, keepCase, bareKeys bool
}

type iniQuery struct {
	iniFormat
	section string
}

const propertiesSection = "java_properties"

// iniSection returns the entries of the section that o names, after those of [DEFAULT].
func (c Call) iniSection(o options) *configparser.Section {
	fileName := o.text("file", "ansible.ini")
	format := iniFormat{
		encoding: o.text("encoding", "utf-8"), properties: o.text("type", "ini") == "properties",
		keepCase: o.flag("case_sensitive", false), bareKeys: o.flag("allow_no_value", o.flag("allow_none", false)),
	}
	q := iniQuery{format, o.text("section", "global")}
	if format.properties {
		q.section = propertiesSection
	}
	file, unlock := c.parsed(fileName)
	defer unlock()
	if known := file.sections[q]; known != nil {
		return known
	}
	if file.inis[format] == nil {
		file.inis[format] = format.parse(file.text(format.encoding), py.Str(fileName))
	}
	section := file.inis[format].Section(q.section)
	if section == nil && q.section != configparser.Default {
		py.Fail("No section %s in %s.", py.Str(q.section), py.Str(fileName))
	}
	file.sections[q] = configparser.Merge(file.inis[format].Section(configparser.Default), section)
	return file.sections[q]
}

func (f iniFormat) parse(text string, fileName Value) *configparser.File {
	if f.properties {
		text = "[" + propertiesSection + "]\n" + text
	}
	dialect := configparser.Dialect{Strict: true, KeepCase: f.keepCase, BareKeys: f.bareKeys}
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
	return file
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
