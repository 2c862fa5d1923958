package doc

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"sync"

	"shevek/core/value"
)

// pageFiles has what only a reader needs, and so is kept out of the specs that a run parses
// and the agent carries. Each file of pages/TYPE maps the names of some plugins to their examples,
// and to a module's return values or another plugin's summary and options. An entry also
// serves the names under its aliases.
//
//go:embed pages
var pageFiles embed.FS

// writtenPages returns the entries of pageFiles by type, each read on first use.
var writtenPages = sync.OnceValue(func() map[string]func() (*value.Map, error) {
	byType := map[string]func() (*value.Map, error){}
	for _, kind := range []string{"module", "filter", "test", "lookup"} {
		byType[kind] = sync.OnceValues(func() (*value.Map, error) { return readPages(kind) })
	}
	return byType
})

// readPages returns the entries of one type by their full names.
func readPages(kind string) (*value.Map, error) {
	entries := &value.Map{}
	paths, _ := fs.Glob(pageFiles, "pages/"+kind+"/*.yml") // the pattern is valid
	for _, path := range paths {
		text, _ := pageFiles.ReadFile(path) // it is embedded
		file, err := parse(path, string(text))
		if err != nil {
			return nil, err
		}
		for name := range file.All() {
			entry := mapAt(file, name)
			for _, served := range append(value.Texts(at(entry, "aliases")), name) {
				if entries.Has(fullName(served)) {
					return nil, fmt.Errorf("%s has a second page for %s", path, served)
				}
				entries.Set(fullName(served), entry.Clone().Set("aliases", otherNames(entry, name, served)))
			}
		}
	}
	return entries, nil
}

// otherNames lists the name and the aliases of an entry, less one of them.
func otherNames(entry *value.Map, name, less string) value.Value {
	names := append([]string{name}, value.Texts(at(entry, "aliases"))...)
	return value.Strs(slices.DeleteFunc(names, func(other string) bool { return other == less }))
}

// readOwn fills the page of something that is built in.
func (p *Page) readOwn(kind, full string) (err error) {
	if kind == "module" {
		p.Doc, err = builtIn(shortName(full))
	} else {
		p.Doc = ownPlugin(kind, full)
	}
	read := writtenPages()[kind]
	if err != nil || read == nil {
		return err
	}
	entries, err := read()
	for key, part := range mapAt(entries, full).All() {
		switch {
		case key == "examples":
			p.Examples = part
		case key == "return":
			p.Returns = part
		case value.Truth(part):
			p.Doc.Set(key, part)
		}
	}
	return err
}
