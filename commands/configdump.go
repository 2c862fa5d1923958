package commands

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
func (r *configRun) shownValue(s *config.Setting, v value.Value) value.Value {
	if s.Secret && value.Truth(v) && r.console.Secrets != nil {
		return value.Str(secret.Placeholder)
	}
	if text, ok := v.(value.String); ok {
		return value.Str(r.console.Secrets.Mask(text.Text))
	}
	return v
}

func (r *configRun) wanted(row dumpRow) bool {
	return row.origin != "default" || !r.Bool("only-changed")
}

// sections returns the plugins of one type that have a row to show. The base settings are of type "".
func (r *configRun) sections(pluginType string) []dumpSection {
	var sections []dumpSection
	for _, s := range r.settings {
		resolved := r.cfg.Of(s)
		row := dumpRow{s.Name, resolved.Origin.String(), r.shownValue(s, resolved.Value)}
		if s.ID() == "CONFIG_FILE" {
			row.origin = ""
		}
		if s.PluginType == pluginType && r.wanted(row) {
			sections = addRow(sections, s.Plugin, row)
		}
	}
	return sections
}

func addRow(sections []dumpSection, name string, row dumpRow) []dumpSection {
	if len(sections) == 0 || sections[len(sections)-1].name != name {
		sections = append(sections, dumpSection{name: name})
	}
	last := &sections[len(sections)-1]
	last.rows = append(last.rows, row)
	return sections
}

func (r *configRun) galaxySections() []dumpSection {
	var sections []dumpSection
	for _, o := range r.cfg.GalaxyServers() {
		row := dumpRow{o.Setting.Name, o.Origin.String(), r.shownValue(o.Setting, o.Value)}
		if row.name == "url" && value.IsNull(row.value) {
			row.origin = "REQUIRED"
		}
		sections = addRow(sections, o.Setting.Plugin, row)
	}
	return sections
}

func (r *configRun) dump() error {
	for _, o := range r.cfg.GalaxyServers() {
		if o.Err != nil && r.hasBase() {
			return exitWith(exitOptions, o.Err)
		}
	}
	if r.format != "display" {
		return r.show(r.dumpData())
	}
	var lines []string
	if r.hasBase() {
		lines = append(r.rowLines(r.sections("")[0].rows), "", "GALAXY_SERVERS:", "")
		for _, server := range r.galaxySections() {
			lines = append(append(lines, "", server.name, strings.Repeat("=", len(server.name))), r.rowLines(server.rows)...)
		}
	}
	for _, pluginType := range pluginTypes() {
		sections := r.sections(pluginType)
		if r.kind == "all" && (len(sections) > 0 || !r.Bool("only-changed")) {
			lines = append(lines, "", strings.ToUpper(pluginType)+":", strings.Repeat("=", len(pluginType)))
		}
		for _, plugin := range sections {
			lines = append(append(lines, "", plugin.name+":", strings.Repeat("_", len(plugin.name))), r.rowLines(plugin.rows)...)
		}
	}
	r.page(r.cfg, strings.Join(lines, "\n"))
	return nil
}

func (r *configRun) rowLines(rows []dumpRow) []string {
	var lines []string
	for _, row := range slices.SortedFunc(slices.Values(rows), func(a, b dumpRow) int { return strings.Compare(a.name, b.name) }) {
		if r.wanted(row) && (row.origin != "REQUIRED" || !r.Bool("only-changed")) {
			lines = append(lines, row.name+"("+row.origin+") = "+value.Text(row.value))
		}
	}
	return lines
}

func (r *configRun) dumpData() value.Value {
	data := &value.List{}
	if r.hasBase() {
		servers := &value.Map{}
		for _, server := range r.galaxySections() {
			rows := rowData(server.rows)
			for _, row := range rows.Items {
				row.(*value.Map).Set("type", value.Null{})
			}
			servers.Set(server.name, rows)
		}
		data.Items = append(rowData(r.sections("")[0].rows).Items, value.NewMap(1).Set("GALAXY_SERVERS", servers))
	}
	for _, pluginType := range pluginTypes() {
		plugins := &value.List{}
		for _, plugin := range r.sections(pluginType) {
			plugins.Items = append(plugins.Items, value.NewMap(1).Set(plugin.name, rowData(plugin.rows)))
		}
		if r.kind != "all" {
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

func (r *configRun) list() error {
	root := &value.Map{}
	for _, s := range r.settings {
		into := root
		if s.Plugin != "" {
			into = submap(submap(submap(root, "PLUGINS"), s.PluginType), s.Plugin)
		}
		into.Set(s.Name, describeSetting(s))
	}
	return r.show(root)
}

func submap(m *value.Map, name string) *value.Map {
	if !m.Has(name) {
		m.Set(name, &value.Map{})
	}
	v, _ := m.Get(name)
	return v.(*value.Map)
}

func describeSetting(s *config.Setting) *value.Map {
	m := value.NewMap(8).Set("description", value.Str(s.Doc)).Set("default", s.Default).Set("honoured", value.Bool(s.Honoured()))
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
