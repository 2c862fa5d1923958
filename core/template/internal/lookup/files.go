package lookup

import (
	"slices"
	"strings"

	"shevek/core/python/ospath"
	"shevek/core/template/internal/py"
	"shevek/core/template/internal/syntax"
	"shevek/core/value"
)

// read finds and reads a file. missing is the message if there is none, with a %s for its name.
func (c Call) read(subdir, name, missing string) *value.Source {
	return c.Env.Read(c.mustFind(subdir, name, missing))
}

func (c Call) mustFind(subdir, name, missing string) string {
	path, tried := c.find(subdir, name)
	if path == "" {
		m := py.Failure(missing, py.Str(name))
		m.Searched = tried
		panic(m)
	}
	return path
}

func file(c Call) []Value {
	o := c.options()
	return py.Map(c.Positional, func(term Value) Value {
		text := c.read("files", py.Text(term), "Unable to access the file %s: File not found.").Text
		if o.flag("lstrip", false) {
			text = strings.TrimLeftFunc(text, syntax.IsSpace)
		}
		if o.flag("rstrip", true) {
			text = strings.TrimRightFunc(text, syntax.IsSpace)
		}
		return py.Str(text)
	})
}

func unvault(c Call) []Value {
	return py.Map(c.Positional, func(term Value) Value {
		return py.Str(c.read("files", py.Text(term), "Unable to find file matching %s").Text)
	})
}

func template(c Call) []Value {
	o := c.options()
	config := syntax.Config{
		TrimBlocks:    o.flag("trim_blocks", true),
		VariableStart: o.text("variable_start_string", ""), VariableEnd: o.text("variable_end_string", ""),
		CommentStart: o.text("comment_start_string", ""), CommentEnd: o.text("comment_end_string", ""),
	}
	extra := py.AsMap(py.Or(o.get("template_vars"), &value.Map{}))
	return py.Map(c.Positional, func(term Value) Value {
		return c.Env.Render(py.Text(term), c.read("templates", py.Text(term), "the template file %s could not be found for the lookup"), config, extra)
	})
}

func fileGlob(c Call) (found []Value) {
	for _, term := range c.Positional {
		var dirs []string
		dir, pattern := ospath.Split(py.AsString(term))
		if dir != "" {
			path, _ := c.find("files", dir)
			if path == "" {
				c.Env.Warn("Unable to find %s in expected paths.", py.Str(dir))
				continue
			}
			dirs = []string{path}
		} else {
			for _, root := range c.Env.Paths().Search {
				dirs = append(dirs, ospath.Join(root, "files"), root)
			}
		}
		for _, dir := range dirs {
			if matches := py.GlobFiles(ospath.Join(dir, pattern)); len(matches) > 0 {
				found = append(found, value.Strs(matches).Items...)
				break
			}
		}
	}
	return found
}

func firstFound(c Call) []Value {
	search := candidateSearch{Call: c, options: c.options()}
	if len(c.Positional) == 0 {
		c.Positional = search.options.list("files")
	}
	search.add(c.Positional, 0)
	subdir := "files"
	for _, kind := range [...]string{"var", "template"} {
		if strings.Contains(c.Env.Paths().Module, kind) {
			subdir = kind + "s"
		}
	}
	m := py.Failure("No file was found when using first_found.")
	for _, name := range search.names {
		path, tried := c.find(subdir, name)
		if path != "" {
			return []Value{py.Str(path)}
		}
		m.Searched = append(m.Searched, tried...)
	}
	if search.options.flag("skip", false) {
		return nil
	}
	panic(m)
}

// candidateSearch gathers the names that first_found tries.
type candidateSearch struct {
	Call
	options options
	names   []string
}

// defined drops undefined terms, which only with_first_found forgives.
func (s *candidateSearch) defined(terms []Value) []Value {
	return slices.DeleteFunc(slices.Clone(terms), func(v Value) bool {
		m, ok := v.(*py.Marker)
		if ok && m.Undefined && s.Loop {
			return true
		}
		py.Trip(v)
		return false
	})
}

func (s *candidateSearch) add(terms []Value, depth int) {
	py.CheckDepth(depth)
	for _, term := range s.defined(terms) {
		var files []string
		switch {
		case py.IsSequence(term):
			s.add(py.Elements(term), depth+1)
			continue
		case py.IsMap(term):
			s.options = options{py.AsMap(term)}
			files = s.split(s.options.get("files"), ",;")
		case py.IsString(term):
			files = s.split(term, ",;")
		default:
			py.Fail("Invalid term supplied. A string, dict or list is required, not '%s'.", term.Type())
		}
		dirs := s.split(s.options.get("paths"), ",:;")
		if dirs == nil {
			dirs = []string{""}
		}
		for _, dir := range dirs {
			for _, name := range files {
				s.names = append(s.names, ospath.Join(dir, name))
			}
		}
	}
}

func (s *candidateSearch) split(v Value, separators string) (parts []string) {
	if v == nil {
		return nil
	}
	for _, item := range s.defined([]Value{v}) {
		if !py.IsString(item) {
			for _, inner := range py.Elements(item) {
				parts = append(parts, s.split(inner, separators)...)
			}
			continue
		}
		parts = strings.Split(strings.Map(func(r rune) rune {
			if strings.ContainsRune(separators, r) {
				return ','
			}
			return r
		}, py.Text(item)), ",")
	}
	return parts
}
