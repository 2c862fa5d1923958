package config

import (
	"path/filepath"
	"slices"
	"strings"

	"shevek/core/python/configparser"
	"shevek/core/value"
)

// IniEntry is one key of the configuration file.
type IniEntry struct {
	Section, Key, Value string
	Pos                 *value.Pos
}

// iniFile is a configuration file. Its zero value has no keys.
type iniFile struct {
	parsed configparser.File
	source *value.Source
}

// SplitIniKey splits section.key. A section may itself contain dots.
func SplitIniKey(name string) (section, key string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:dot], name[dot+1:]
}

// IniEntries returns every key of the configuration file, known or not, in order.
func (c *Config) IniEntries() []IniEntry {
	var entries []IniEntry
	for _, section := range c.ini.parsed.Sections {
		for _, entry := range section.Entries {
			entries = append(entries, c.ini.located(section, entry))
		}
	}
	slices.SortFunc(entries, func(a, b IniEntry) int { return a.Pos.Line - b.Pos.Line })
	return entries
}

func (f *iniFile) located(section *configparser.Section, entry configparser.Entry) IniEntry {
	return IniEntry{section.Name, entry.Key, entry.Value, &value.Pos{Source: f.source, Line: entry.Line}}
}

func (f *iniFile) get(name, key string) (IniEntry, bool) {
	own := f.parsed.Section(name)
	if own == nil {
		return IniEntry{}, false
	}
	for _, section := range []*configparser.Section{own, f.parsed.Section(configparser.Default)} {
		if entry, ok := section.Get(key); ok {
			return f.located(section, entry), true
		}
	}
	return IniEntry{}, false
}

func readIniFile(path string) (iniFile, error) {
	src := &value.Source{Name: path}
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		return iniFile{}, value.Problemf(&value.Pos{Source: src}, "Unsupported configuration file extension.").WithRemedy("Its name must end in .cfg or .ini.")
	}
	data, err := value.ReadFile(path)
	if err != nil {
		return iniFile{}, value.Problemf(nil, "The provided configuration file is missing or not accessible: %w.", err)
	}
	src.Text = value.DecodeText(string(data))
	return parseIni(src)
}

func parseIni(src *value.Source) (iniFile, error) {
	parsed, bad := configparser.Dialect{Strict: true, InlineComments: true}.Parse(value.SplitLines(src.Text))
	if bad != nil {
		return iniFile{}, iniProblem(src, bad)
	}
	return iniFile{*parsed, src}, nil
}

func iniProblem(src *value.Source, bad *configparser.SyntaxError) error {
	pos := &value.Pos{Source: src, Line: bad.Line}
	switch bad.Fault {
	case configparser.NoSection:
		return value.Problemf(pos, "This line comes before any section.").WithRemedy("Start the file with a section such as [defaults].")
	case configparser.RepeatedSection:
		return value.Problemf(pos, "The section [%s] appears twice.", bad.Section).WithRemedy("Merge the two.")
	case configparser.RepeatedKey:
		return value.Problemf(pos, "'%s' is already set in [%s], on line %d.", bad.Key, bad.Section, bad.FirstLine).
			WithRemedy("Remove one of the two.")
	}
	return value.Problemf(pos, "This line is not a section, a comment or 'key = value'.")
}
