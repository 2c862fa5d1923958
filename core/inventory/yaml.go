package inventory

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
)

func (f *file) readYAML() error {
	data, err := f.data()
	groups, isMap := data.(*value.Map)
	if err == nil && !value.Truth(data) && f.looksLikeYAML() {
		return fmt.Errorf("the file %w", errNothing)
	}
	if err == nil && groups.Len() == 0 {
		err = value.Problemf(f.pos(), "A YAML inventory must be a mapping of group names.").WithRemedy("Start with 'all:'.")
	}
	switch plugin, _ := groups.Get("plugin"); {
	case err != nil && !isMap && f.hasExt("") && !f.looksLikeYAML():
		return otherFormat{err}
	case err != nil:
		return err
	case value.Truth(plugin):
		return value.Problemf(groups.KeyPos("plugin"), "This file configures an inventory plugin.").
			WithRemedy("End its name in .yml, and keep 'auto' in enable_plugins.")
	case isListing(groups):
		return f.readListing(groups, nil)
	}
	for _, e := range groups.Entries() {
		if _, err := f.yamlGroup(e, groups.Pos); err != nil {
			return err
		}
	}
	return nil
}

// looksLikeYAML judges by the first line that says anything.
func (f *file) looksLikeYAML() bool {
	src, err := f.text()
	if err != nil {
		return false
	}
	for line := range strings.Lines(src.Text) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			return line == "---" || line[0] == '{' || strings.HasSuffix(line, ":")
		}
	}
	return false
}

// yamlGroup reads one group with all under it. It returns nil for an entry that it skips.
func (f *file) yamlGroup(e value.Entry, near *value.Pos) (*group, error) {
	body, isMap := e.Value.(*value.Map)
	if !isMap && !value.IsNull(e.Value) {
		f.warnf(cmp.Or(value.PosOf(e.Key), near), "Skipping '%s' as this is not a valid group definition", value.Text(e.Key))
		return nil, nil
	}
	g, err := f.namedGroup(e.Key, near)
	if err != nil {
		return nil, err
	}
	sections, err := f.yamlSections(g, body)
	for i := 0; err == nil && i < len(sections); i++ {
		err = f.yamlSection(g, sections[i].name, sections[i].entries)
	}
	return g, err
}

type section struct {
	name    string
	entries *value.Map
}

// yamlSections checks the shape of a group before any of it is used.
func (f *file) yamlSections(g *group, body *value.Map) ([]section, error) {
	var sections []section
	for name, v := range body.All() {
		if name != "vars" && name != "hosts" && name != "children" {
			if err := f.skipKey(g, name, v, body.KeyPos(name)); err != nil {
				return nil, err
			}
			continue
		}
		switch v := v.(type) {
		case value.Null:
		case *value.Map:
			sections = append(sections, section{name, v})
		case value.String:
			one := &value.Map{Pos: v.Pos}
			one.Put(v, value.Null{})
			sections = append(sections, section{name, one})
		default:
			return nil, value.Problemf(body.KeyPos(name), "'%s' of the group '%s' must be a mapping, not a %s.", name, g.name, v.Type()).
				WithRemedy("Write each entry as 'name:', with no '-' before it.")
		}
	}
	return sections, nil
}

// skipKey passes over a key that means nothing in a group, such as one of a mapping that is only
// there for its anchor. It refuses a misspelt section and a misplaced host or child, which would be lost.
func (f *file) skipKey(g *group, key string, v value.Value, pos *value.Pos) error {
	remedy := value.DidYouMean(key, []string{"vars", "children", "hosts"})
	misspelt := slices.Contains([]string{"var", "vars", "variables", "host", "hosts", "child", "childs", "children", "childrens"}, strings.ToLower(key))
	body, _ := v.(*value.Map)
	if misspelt || value.IsNull(v) || slices.ContainsFunc([]string{"hosts", "children", "ansible_host"}, body.Has) {
		return value.Problemf(pos, "The group '%s' has the key '%s', but only vars, children and hosts are valid.", g.name, key).
			WithRemedy(cmp.Or(remedy, "Put a host under 'hosts', and a group under 'children'."))
	}
	f.Warn(value.Problemf(pos, "Skipping the key '%s' of the group '%s': only vars, children and hosts are valid.", key, g.name).WithRemedy(remedy))
	return nil
}

func (f *file) yamlSection(g *group, name string, entries *value.Map) error {
	switch name {
	case "vars":
		return g.addVars(entries)
	case "hosts":
		return f.hostMapping(g, entries)
	}
	for _, e := range entries.Entries() {
		pos := cmp.Or(value.PosOf(e.Key), entries.Pos)
		child, err := f.yamlGroup(e, pos)
		if err != nil {
			return err
		}
		child = cmp.Or(child, f.groupNamed[value.Text(e.Key)])
		if child == nil {
			return value.Problemf(pos, "The child '%s' of the group '%s' must be a mapping or empty.", value.Text(e.Key), g.name)
		}
		if err := g.addChild(child, pos); err != nil {
			return err
		}
	}
	return nil
}

// hostMapping reads the hosts of a YAML or TOML group.
func (f *file) hostMapping(g *group, hosts *value.Map) error {
	for _, e := range hosts.Entries() {
		name, isText := e.Key.(value.String)
		if !isText {
			return value.Problemf(hosts.Pos, "Host pattern %s must be a string.", value.Repr(e.Key)).WithRemedy("Put quotes around it.")
		}
		vars, isMap := e.Value.(*value.Map)
		if !isMap && value.Truth(e.Value) {
			return value.Problemf(name.Pos, "The variables of the host '%s' must be a mapping, not a %s.", name.Text, e.Value.Type()).
				WithRemedy("Write each on a line of its own under the host, as 'name: value'.")
		}
		if err := f.addHosts(name.Text, g, vars, name.Pos); err != nil {
			return err
		}
	}
	return nil
}

// readAuto runs the plugin that a YAML file names.
func (f *file) readAuto() error {
	data, _ := f.data()
	options, _ := data.(*value.Map)
	name, _ := options.Get("plugin")
	if !value.Truth(name) {
		return otherFormat{value.Problemf(f.pos(), "This file names no inventory plugin.")}
	}
	if short := value.PluginName(value.Text(name)); short == "constructed" || short == "generator" {
		f.reading.Plugin = short
		return f.readPlugin(short)
	} else if f.hasPythonPlugin(value.Text(name)) {
		err := f.readWithPython(value.Text(name))
		if declined, ok := errors.AsType[otherFormat](err); ok {
			return lastWord(declined)
		}
		return err
	}
	f.reading.Plugin = value.Text(name)
	return &value.Problem{
		Summary: "The inventory plugin '" + value.Text(name) + "' was not found.",
		Remedy:  "Install its collection, with: shevek galaxy collection install NAME",
		Pos:     options.KeyPos("plugin"),
		Err:     errors.ErrUnsupported,
	}
}

func (f *file) readPlugin(name string) error {
	data, err := f.data()
	if err != nil {
		return otherFormat{err}
	}
	options, _ := data.(*value.Map)
	if named, _ := options.Get("plugin"); value.PluginName(value.Text(named)) != name {
		return otherFormat{value.Problemf(f.pos(), "This file does not have 'plugin: %s'.", name)}
	}
	if name == "generator" {
		return f.generate(options)
	}
	return f.construct(options)
}
