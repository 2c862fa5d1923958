package configdump

import (
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/secret"
	"shevek/core/value"
)

// dumpRow is a setting as dump shows it.
type dumpRow struct {
	name, origin string
	value        value.Value
}

// dumpSection is the rows of one plugin or Galaxy server.
type dumpSection struct {
	name string
	rows []dumpRow
}

// shownValue masks a secret setting, and the password in a URL.
func (sel *Selection) shownValue(s *config.Setting, v value.Value) value.Value {
	if s.Secret && value.Truth(v) && sel.Secrets != nil {
		return value.Str(secret.Placeholder)
	}
	if text, ok := v.(value.String); ok {
		return value.Str(sel.Secrets.Mask(text.Text))
	}
	return v
}

func (sel *Selection) wanted(row dumpRow) bool {
	return row.origin != "default" || !sel.OnlyChanged
}

// sections returns the plugins of one type that have a row to show. The base settings are of type "".
func (sel *Selection) sections(pluginType string) []dumpSection {
	var sections []dumpSection
	for _, s := range sel.settings {
		row := sel.rowOf(s)
		if s.ID() == "CONFIG_FILE" {
			row.origin = ""
		}
		if s.PluginType == pluginType && sel.wanted(row) {
			sections = addRow(sections, s.Plugin, row)
		}
	}
	return sections
}

func (sel *Selection) rowOf(s *config.Setting) dumpRow {
	for _, option := range sel.InPython {
		if option.Setting == s {
			return dumpRow{s.Name, option.Origin, sel.shownValue(s, option.Value)}
		}
	}
	resolved := sel.Config.Of(s)
	return dumpRow{s.Name, resolved.Origin.String(), sel.shownValue(s, resolved.Value)}
}

func addRow(sections []dumpSection, name string, row dumpRow) []dumpSection {
	if len(sections) == 0 || sections[len(sections)-1].name != name {
		sections = append(sections, dumpSection{name: name})
	}
	last := &sections[len(sections)-1]
	last.rows = append(last.rows, row)
	return sections
}

func (sel *Selection) galaxySections() []dumpSection {
	var sections []dumpSection
	for _, o := range sel.Config.GalaxyServers() {
		row := dumpRow{o.Setting.Name, o.Origin.String(), sel.shownValue(o.Setting, o.Value)}
		if row.name == "url" && value.IsNull(row.value) {
			row.origin = "REQUIRED"
		}
		sections = addRow(sections, o.Setting.Plugin, row)
	}
	return sections
}

// ServerError returns the first fault in the settings of the Galaxy servers, if Dump would show those.
func (sel *Selection) ServerError() error {
	for _, o := range sel.Config.GalaxyServers() {
		if o.Err != nil && sel.hasBase() {
			return o.Err
		}
	}
	return nil
}

// Dump gives each setting's value and origin, in the format display, json or yaml.
func (sel *Selection) Dump() (string, error) {
	if sel.Format != "display" {
		return sel.encode(sel.dumpData())
	}
	var lines []string
	if sel.hasBase() {
		lines = append(sel.rowLines(sel.sections("")[0].rows), "", "GALAXY_SERVERS:", "")
		for _, server := range sel.galaxySections() {
			lines = append(append(lines, "", server.name, strings.Repeat("=", len(server.name))), sel.rowLines(server.rows)...)
		}
	}
	for _, pluginType := range PluginTypes() {
		sections := sel.sections(pluginType)
		if sel.Type == "all" && (len(sections) > 0 || !sel.OnlyChanged) {
			lines = append(lines, "", strings.ToUpper(pluginType)+":", strings.Repeat("=", len(pluginType)))
		}
		for _, plugin := range sections {
			lines = append(append(lines, "", plugin.name+":", strings.Repeat("_", len(plugin.name))), sel.rowLines(plugin.rows)...)
		}
	}
	return strings.Join(lines, "\n"), nil
}

func (sel *Selection) rowLines(rows []dumpRow) []string {
	var lines []string
	for _, row := range slices.SortedFunc(slices.Values(rows), func(a, b dumpRow) int { return strings.Compare(a.name, b.name) }) {
		if sel.wanted(row) && (row.origin != "REQUIRED" || !sel.OnlyChanged) {
			lines = append(lines, row.name+"("+row.origin+") = "+value.Text(row.value))
		}
	}
	return lines
}

func (sel *Selection) dumpData() value.Value {
	data := &value.List{}
	if sel.hasBase() {
		servers := &value.Map{}
		for _, server := range sel.galaxySections() {
			rows := rowData(server.rows)
			for _, row := range rows.Items {
				row.(*value.Map).Set("type", value.Null{})
			}
			servers.Set(server.name, rows)
		}
		data.Items = append(rowData(sel.sections("")[0].rows).Items, value.NewMap(1).Set("GALAXY_SERVERS", servers))
	}
	for _, pluginType := range PluginTypes() {
		plugins := &value.List{}
		for _, plugin := range sel.sections(pluginType) {
			plugins.Items = append(plugins.Items, value.NewMap(1).Set(plugin.name, rowData(plugin.rows)))
		}
		if sel.Type != "all" {
			data.Items = append(data.Items, plugins.Items...)
		} else if pluginType != "shevek" || len(plugins.Items) > 0 {
			data.Items = append(data.Items, value.NewMap(1).Set(strings.ToUpper(pluginType)+"_PLUGINS", plugins))
		}
	}
	return data
}

func rowData(rows []dumpRow) *value.List {
	list := &value.List{}
	for _, row := range rows {
		list.Items = append(list.Items, value.NewMap(4).Set("name", value.Str(row.name)).Set("origin", value.Str(row.origin)).Set("value", row.value))
	}
	return list
}

// List describes each setting, in the format yaml or json.
func (sel *Selection) List() (string, error) {
	root := &value.Map{}
	for _, s := range sel.settings {
		into := root
		if s.Plugin != "" {
			into = submap(submap(submap(root, "PLUGINS"), s.PluginType), s.Plugin)
		}
		into.Set(s.Name, describeSetting(s))
	}
	return sel.encode(root)
}

func submap(m *value.Map, name string) *value.Map {
	if !m.Has(name) {
		m.Set(name, &value.Map{})
	}
	v, _ := m.Get(name)
	return v.(*value.Map)
}

func describeSetting(s *config.Setting) *value.Map {
	m := value.NewMap(8).Set("description", value.Str(s.Doc)).Set("default", s.Default).Set("honoured", value.Bool(s.Honoured))
	if s.Kind != config.Untyped {
		m.Set("type", value.Str(string(s.Kind)))
	}
	setEach := func(field string, names []string, item func(string) value.Value) {
		list := &value.List{}
		for _, name := range names {
			list.Items = append(list.Items, item(name))
			m.Set(field, list)
		}
	}
	named := func(name string) value.Value { return value.NewMap(1).Set("name", value.Str(name)) }
	setEach("env", s.EnvNames(), named)
	setEach("vars", s.VarNames(), named)
	setEach("choices", s.Choices(), func(choice string) value.Value { return value.Str(choice) })
	setEach("ini", s.IniKeys(), func(name string) value.Value {
		section, key := config.SplitIniKey(name)
		return value.NewMap(2).Set("section", value.Str(section)).Set("key", value.Str(key))
	})
	return m
}
