package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"shevek/core/value"
)

// IniEntry is one key of the configuration file.
type IniEntry struct {
	Section, Key, Value string
	Pos                 *value.Pos
}

// iniFile is a file in the dialect of Python's configparser: keys in any case, = or :,
// indented continuation lines, ' ;' comments and a [DEFAULT] section under all others.
type iniFile struct {
	sections []string
	entries  []IniEntry
	index    map[[2]string]int
}

const fallbackSection = "DEFAULT"

// SplitIniKey splits section.key. A section may itself contain dots.
func SplitIniKey(name string) (section, key string) {
	dot := strings.LastIndexByte(name, '.')
	return name[:dot], name[dot+1:]
}

// IniEntries returns every key of the configuration file, known or not, in order.
func (c *Config) IniEntries() []IniEntry { return c.ini.entries }

func (f *iniFile) get(section, key string) (IniEntry, bool) {
	i, ok := f.index[[2]string{section, key}]
	if !ok && slices.Contains(f.sections, section) {
		i, ok = f.index[[2]string{fallbackSection, key}]
	}
	if !ok {
		return IniEntry{}, false
	}
	return f.entries[i], true
}

func readIniFile(path string) (iniFile, error) {
	src := &value.Source{Name: path}
	if ext := filepath.Ext(path); ext != ".cfg" && ext != ".ini" {
		return iniFile{}, value.Problemf(&value.Pos{Source: src}, "The name of a configuration file must end in .cfg or .ini.")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return iniFile{}, value.Problemf(nil, "Cannot read the configuration file: %w.", err)
	}
	src.Text = value.DecodeText(string(data))
	return parseIni(src)
}

func parseIni(src *value.Source) (iniFile, error) {
	p := iniParser{iniFile: iniFile{index: map[[2]string]int{}}}
	for i, line := range value.SplitLines(src.Text) {
		if err := p.line(line, &value.Pos{Source: src, Line: i + 1}); err != nil {
			return iniFile{}, err
		}
	}
	for i := range p.entries {
		p.entries[i].Value = strings.TrimRightFunc(p.entries[i].Value, unicode.IsSpace)
	}
	return p.iniFile, nil
}

type iniParser struct {
	iniFile
	section string
	open    *IniEntry // the entry that a deeper line continues
	indent  int       // of the line that started it
}

func (p *iniParser) line(line string, pos *value.Pos) error {
	text := strings.TrimSpace(line)
	if strings.HasPrefix(text, "#") || strings.HasPrefix(text, ";") {
		return nil
	}
	for _, comment := range []string{" ;", "\t;"} {
		text, _, _ = strings.Cut(text, comment)
	}
	text = strings.TrimSpace(text)
	indent := len(line) - len(strings.TrimLeftFunc(line, unicode.IsSpace))
	switch closing := strings.LastIndexByte(text, ']'); {
	case p.open != nil && (text == "" || indent > p.indent):
		p.open.Value += "\n" + text
	case text == "":
	case text[0] == '[' && closing > 1:
		p.section, p.open = text[1:closing], nil
		if p.section != fallbackSection && slices.Contains(p.sections, p.section) {
			return value.Problemf(pos, "The section [%s] appears twice.", p.section).WithRemedy("Merge the two.")
		}
		p.sections = append(p.sections, p.section)
	default:
		p.indent = indent
		return p.entry(text, pos)
	}
	return nil
}

func (p *iniParser) entry(text string, pos *value.Pos) error {
	split := strings.IndexAny(text, "=:")
	if p.section == "" {
		return value.Problemf(pos, "This line comes before any section.").WithRemedy("Start the file with a section such as [defaults].")
	}
	if split <= 0 {
		return value.Problemf(pos, "This line is not a section, a comment or 'key = value'.")
	}
	key := strings.ToLower(strings.TrimSpace(text[:split]))
	if first, ok := p.index[[2]string{p.section, key}]; ok {
		return value.Problemf(pos, "'%s' is already set in [%s], on line %d.", key, p.section, p.entries[first].Pos.Line).
			WithRemedy("Remove one of the two.")
	}
	p.index[[2]string{p.section, key}] = len(p.entries)
	p.entries = append(p.entries, IniEntry{p.section, key, strings.TrimSpace(text[split+1:]), pos})
	p.open = &p.entries[len(p.entries)-1]
	return nil
}
