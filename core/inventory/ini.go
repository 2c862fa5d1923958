package inventory

import (
	"errors"
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/value"
)

var (
	sectionLine = value.LazyRegexp(`^\[([^:\]\s]+)(?::(\w+))?\]\s*(?:#.*)?$`)
	childLine   = value.LazyRegexp(`^([^:\]\s]+)\s*(?:#.*)?$`)
)

type iniReader struct {
	*file
	group   *group
	kind    string     // hosts, vars or children
	vars    *value.Map // of the open :vars section
	pending map[string]*promise
	awaited []string // the keys that pending has had, in order
}

// promise is a group that has been used and must be defined further down.
type promise struct {
	pos     *value.Pos
	parents []*group // none when a :vars section used it
}

func (f *file) readINI() error {
	src, err := f.text()
	if err != nil {
		return err
	}
	r := iniReader{file: f, group: f.ungrouped, kind: "hosts", pending: map[string]*promise{}}
	for i, line := range value.SplitLines(src.Text) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || line[0] == ';' {
			continue
		}
		if err := r.line(line, &value.Pos{Source: src, Line: i + 1}); err != nil {
			_ = r.closeVars() // the first fault is the one to report
			return err
		}
	}
	if err := r.closeVars(); err != nil {
		return err
	}
	return r.checkPromises()
}

func (r *iniReader) line(line string, pos *value.Pos) error {
	if line[0] == '[' {
		if m := sectionLine().FindStringSubmatch(line); m != nil {
			return r.section(r.groupName(m[1]), m[2], pos)
		}
		if strings.HasSuffix(line, "]") {
			return value.Problemf(pos, "This is not a valid section.").
				WithRemedy("Write [name], [name:vars] or [name:children], with no spaces.")
		}
	}
	switch r.kind {
	case "vars":
		return r.variable(line, pos)
	case "children":
		return r.child(line, pos)
	}
	return r.hosts(line, pos)
}

func (r *iniReader) section(name, kind string, pos *value.Pos) error {
	if kind == "" {
		kind = "hosts"
	}
	kinds := []string{"hosts", "vars", "children"}
	if !slices.Contains(kinds, kind) {
		return value.Problemf(pos, "The section [%s:%s] is of an unknown kind.", name, kind).
			WithRemedy(strings.TrimSpace("Use :vars or :children. " + value.DidYouMean(kind, kinds)))
	}
	if err := r.closeVars(); err != nil {
		return err
	}
	if kind == "vars" && r.groupNamed[name] == nil {
		r.await(name, pos)
	}
	r.group = r.addGroup(name)
	r.kind = kind
	if kind != "vars" {
		r.undefined = slices.DeleteFunc(r.undefined, func(u undefinedGroup) bool { return u.group == r.group })
	}
	if p := r.pending[name]; p != nil && kind != "vars" {
		delete(r.pending, name)
		for _, parent := range p.parents {
			if err := parent.addChild(r.group, p.pos); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *iniReader) await(name string, pos *value.Pos) *promise {
	if r.pending[name] == nil {
		r.pending[name] = &promise{pos: pos}
		r.awaited = append(r.awaited, name)
	}
	return r.pending[name]
}

func (r *iniReader) checkPromises() error {
	for _, name := range r.awaited {
		p := r.pending[name]
		if p == nil {
			continue
		}
		remedy := strings.TrimSpace("Add a [" + name + "] section, which may be empty. " + value.DidYouMean(name, namesOf(r.groups)))
		if len(p.parents) == 0 {
			r.undefined = append(r.undefined, undefinedGroup{r.groupNamed[name],
				value.Problemf(p.pos, "The section [%s:vars] is for a group that is not defined.", name).WithRemedy(remedy)})
			continue
		}
		return value.Problemf(p.pos, "The section [%s:children] names the group '%s', which is not defined.", p.parents[0].name, name).WithRemedy(remedy)
	}
	return nil
}

// undefinedGroup has variables, and waits for a later source to define it.
type undefinedGroup struct {
	group   *group
	problem *value.Problem
}

// checkDefined fails for variables that no source has given any hosts, as after a misspelling.
func (l *loader) checkDefined() error {
	for _, u := range l.undefined {
		if len(u.group.hosts)+len(u.group.children) == 0 {
			return value.Because(u.problem, nil, "Unable to parse "+u.problem.Pos.Source.Name+" as an inventory source")
		}
	}
	return nil
}

func (r *iniReader) child(line string, pos *value.Pos) error {
	m := childLine().FindStringSubmatch(line)
	if m == nil {
		return value.Problemf(pos, "Each line of [%s:children] must be the name of one group.", r.group.name)
	}
	name := r.groupName(m[1])
	if child := r.groupNamed[name]; child != nil {
		return r.group.addChild(child, pos)
	}
	p := r.await(name, pos)
	p.parents = append(p.parents, r.group)
	return nil
}

func (r *iniReader) variable(line string, pos *value.Pos) error {
	name, text, ok := strings.Cut(line, "=")
	if !ok {
		return value.Problemf(pos, "Each line of [%s:vars] must be name=value.", r.group.name)
	}
	name = strings.TrimSpace(name)
	if r.vars.Has(name) { // a layer of its own keeps both definitions
		if err := r.closeVars(); err != nil {
			return err
		}
	}
	if r.vars == nil {
		r.vars = &value.Map{Pos: pos}
	}
	return r.set(r.vars, name, strings.TrimSpace(text), pos)
}

func (r *iniReader) closeVars() error {
	vars := r.vars
	r.vars = nil
	return r.group.addVars(vars)
}

func (r *iniReader) set(vars *value.Map, name, text string, pos *value.Pos) error {
	marks := value.Trusted
	if pos.Source.Secret {
		marks |= value.Secret
	}
	v, err := parseLiteral(value.String{Text: text, Marks: marks, Pos: pos})
	if err != nil {
		return value.Problemf(pos, "The value of %s cannot be read: %w.", name, err).WithRemedy("Put a further pair of quotes around it to make it text.")
	}
	if pos.Source.Secret {
		value.AddSecrets(r.Reader.Secrets, v)
	}
	vars.Put(value.String{Text: name, Marks: marks, Pos: pos}, v)
	return nil
}

func (r *iniReader) hosts(line string, pos *value.Pos) error {
	words, err := shlex.Lexer{Separators: " \t", Comments: true}.Split(line)
	if errors.Is(err, shlex.ErrOpenEscape) {
		return value.Problemf(pos, "This host line ends in a backslash, but a line cannot be continued.")
	}
	if err != nil {
		return value.Problemf(pos, "This host line has a quote that is not closed.")
	}
	if len(words) == 0 {
		return nil
	}
	if entry := words[0]; entry == "---" || strings.HasSuffix(entry, ":") && !isIPv6(entry) {
		return value.Problemf(pos, "'%s' is not a host's name.", entry).WithRemedy("If this file is YAML, end its name in .yml.")
	}
	var vars *value.Map
	if len(words) > 1 {
		vars = value.NewMap(len(words) - 1)
	}
	for i, word := range words[1:] {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return value.Problemf(pos, "Word %d of this host line is not name=value.", i+2).
				WithRemedy("Put quotes around a value that has spaces, and no spaces around '='. A comment starts with '#'.")
		}
		if err := r.set(vars, name, text, pos); err != nil {
			return err
		}
	}
	return r.addHosts(words[0], r.group, vars, pos)
}
