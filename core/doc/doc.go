// Package doc finds the documentation of modules and plugins, and words it as
// ansible-doc does. Shevek's own comes from the argument specs and the files under
// pages; a user's is read from the plugin's file, which is never run.
package doc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/module/all"
	"shevek/core/module/argspec"
	"shevek/core/value"
)

// Shelf says where to look for one type of plugin.
type Shelf struct {
	Type        string   // module, lookup and so on
	Dirs        []string // of a user's plugins of that type
	Fragments   []string // of a user's documentation fragments
	Collections []string // folders that have ansible_collections in them, or are one
	Warn        func(text string)
}

// Page is the documentation of one plugin.
type Page struct {
	Name, File string // File is empty for what is built in
	Doc        *value.Map
	Examples   value.Value
	Returns    value.Value
}

const legacy = "ansible.legacy."

// Index returns the file of each plugin by its full name, with "" for what is built in.
func (s Shelf) Index() map[string]string {
	index := map[string]string{}
	for _, root := range slices.Backward(s.collectionRoots()) {
		dirs, _ := filepath.Glob(filepath.Join(root, "*", "*", "plugins", s.folder()))
		for _, dir := range dirs {
			collection, _ := filepath.Rel(root, filepath.Dir(filepath.Dir(dir)))
			addFiles(index, strings.ReplaceAll(collection, "/", ".")+".", dir)
		}
	}
	for _, dir := range slices.Backward(s.Dirs) {
		addFiles(index, legacy, dir)
	}
	if s.Type == "module" {
		for _, name := range action.Documented() {
			index[all.Modules().Collection(name)+"."+name] = ""
		}
	}
	for _, name := range ownPlugins(s.Type) {
		if _, installed := index[name]; !installed { // a collection's own page says more
			index[name] = ""
		}
	}
	return index
}

func (s Shelf) folder() string {
	if s.Type == "module" {
		return "modules"
	}
	return s.Type
}

func (s Shelf) collectionRoots() (roots []string) {
	for _, dir := range s.Collections {
		if filepath.Base(dir) != "ansible_collections" {
			dir = filepath.Join(dir, "ansible_collections")
		}
		roots = append(roots, dir)
	}
	return roots
}

// addFiles indexes a folder. Of the files with one name, the page is in the Python one, or else the YAML.
func addFiles(index map[string]string, prefix, dir string) {
	rank := func(path string) int { return slices.Index([]string{".yaml", ".yml", ".py"}, filepath.Ext(path)) }
	dir, _ = filepath.Abs(dir)
	listed, _ := os.ReadDir(dir) // most of the places to look do not exist
	for _, item := range listed {
		extension := filepath.Ext(item.Name())
		name := strings.TrimSuffix(item.Name(), extension)
		if item.IsDir() || name == "" || name == "__init__" || slices.Contains([]string{".pyc", ".md", ".txt", ".rst"}, extension) {
			continue
		}
		if known := index[prefix+name]; filepath.Dir(known) != dir || rank(item.Name()) > rank(known) {
			index[prefix+name] = filepath.Join(dir, item.Name())
		}
	}
}

// Find returns the page for a name as a task would write it, or nil if there is no such plugin.
func (s Shelf) Find(name string) (*Page, error) {
	index := s.Index()
	short := all.Modules().ShortName(name)
	for _, full := range []string{name, legacy + name, all.Modules().Collection(short) + "." + short, fullName(name)} {
		if file, ok := index[full]; ok {
			return s.Open(full, file)
		}
	}
	return nil, nil
}

// Suggest names the plugin that is nearest to one that was not found.
func (s Shelf) Suggest(name string) string {
	var names []string
	for _, full := range slices.Sorted(maps.Keys(s.Index())) {
		names = append(names, full, shortName(full))
	}
	return value.DidYouMean(name, names)
}

// Open reads the page of an entry of the Index.
func (s Shelf) Open(full, file string) (*Page, error) {
	p := &Page{Name: strings.TrimPrefix(full, legacy), File: file, Examples: value.Null{}, Returns: value.Null{}}
	dot := strings.LastIndexByte(full, '.')
	var err error
	if file == "" {
		err = p.readOwn(s.Type, full)
	} else if err = p.read(); err == nil {
		err = s.extend(p.Doc)
	}
	if err != nil {
		return nil, fmt.Errorf("%s %s Missing documentation (or could not parse documentation): %w", s.Type, p.Name, err)
	}
	collection := value.Str(strings.TrimSuffix(strings.TrimPrefix(full[:dot+1], legacy), "."))
	noteCollection(p.Doc, collection)
	p.Doc.Set("collection", collection).Set("filename", value.Str(file)).Set("plugin_name", value.Str(p.Name))
	return p, nil
}

// noteCollection says, wherever a version is given, what it is a version of.
func noteCollection(doc *value.Map, collection value.String) {
	if doc.Has("version_added") {
		doc.Set("version_added_collection", collection)
	}
	for _, key := range []string{"options", "suboptions"} {
		for _, option := range mapAt(doc, key).All() {
			if inner, ok := option.(*value.Map); ok {
				noteCollection(inner, collection)
			}
		}
	}
}

// builtIn reads one of Shevek's own, less the options that only its other half passes.
func builtIn(name string) (*value.Map, error) {
	doc, err := parse(name, action.Doc(name))
	if err == nil {
		err = Shelf{}.extend(doc)
	}
	if err != nil {
		return nil, err
	}
	options := mapAt(doc, "options")
	for lender, names := range mapAt(doc, "borrows").All() {
		lent, err := builtIn(lender)
		if err != nil {
			return nil, err
		}
		for _, option := range value.Texts(names) {
			options = options.Clone().Set(option, mapAt(mapAt(lent, "options"), option))
		}
	}
	options = options.Clone()
	for _, option := range options.Names() {
		if strings.HasPrefix(option, "_") {
			options.Delete(option)
		}
	}
	doc.Delete("borrows")
	doc.Delete("passes_other_options")
	return doc.Set("options", options), nil
}

func parse(name, text string) (*value.Map, error) {
	parsed, err := value.Reader{}.YAML(&value.Source{Name: name, Text: text})
	doc, ok := parsed.(*value.Map)
	if err == nil && !ok {
		err = fmt.Errorf("the DOCUMENTATION of %s is not a mapping", name)
	}
	return doc, err
}

// extend merges in the fragments that a page names. The page's own entries win.
func (s Shelf) extend(doc *value.Map) error {
	const key = "extends_documentation_fragment"
	names := value.Texts(at(doc, key))
	doc.Delete(key)
	for _, name := range names {
		text, err := s.fragment(name)
		if err != nil {
			return err
		}
		if text == "" {
			s.Warn("The documentation fragment " + name + " was not found, so what it adds is not shown.")
			continue
		}
		fragment, err := parse(name, text)
		if err == nil {
			err = s.extend(fragment)
		}
		if err != nil {
			return err
		}
		merge(doc, fragment)
	}
	return nil
}

func merge(doc, fragment *value.Map) {
	for key, added := range fragment.All() {
		own, present := doc.Get(key)
		ownMap, bothMaps := own.(*value.Map)
		addedMap, _ := added.(*value.Map)
		switch {
		case !present || value.IsNull(own):
			doc.Set(key, added)
		case bothMaps:
			merge(ownMap, addedMap)
		case key == "notes" || key == "seealso" || key == "requirements":
			doc.Set(key, value.NewList(slices.Concat(value.Items(own), value.Items(added))...))
		}
	}
}

// fragment returns the text of NAME or NAME.PART, either perhaps in a collection, or "".
func (s Shelf) fragment(name string) (string, error) {
	parts := strings.Split(strings.TrimPrefix(name, "ansible.builtin."), ".")
	dirs := s.Fragments
	if len(parts) > 2 {
		dirs = nil
		for _, root := range s.collectionRoots() {
			dirs = append(dirs, filepath.Join(root, parts[0], parts[1], "plugins", "doc_fragments"))
		}
		parts = parts[2:]
	}
	variable := "DOCUMENTATION"
	if len(parts) > 1 {
		variable = strings.ToUpper(parts[1])
	}
	for _, dir := range dirs {
		if source, err := value.ReadFile(filepath.Join(dir, parts[0]+".py")); !os.IsNotExist(err) {
			return pythonString(string(source), variable), err
		}
	}
	return argspec.Fragment(strings.Join(parts, ".")), nil
}

func at(m *value.Map, key string) value.Value {
	if v, _ := m.Get(key); !value.IsNull(v) {
		return v
	}
	return nil
}

func mapAt(m *value.Map, key string) *value.Map {
	inner, _ := at(m, key).(*value.Map)
	return inner
}

// Data returns the page as --json gives it.
func (p *Page) Data() *value.Map {
	return value.NewMap(4).Set("doc", p.Doc).Set("examples", p.Examples).Set("metadata", value.Null{}).Set("return", p.Returns)
}
