package edits

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed ini_file.yml
var iniFileDoc string

// INIFile is the ini_file module.
func INIFile() module.Definition { return module.Define(iniFileDoc, runIniFile) }

type iniArgs struct {
	Path           string      `arg:"path"`
	Section        string      `arg:"section"`
	Conditions     value.Value `arg:"section_has_values"`
	Option         string      `arg:"option"`
	Value          *string     `arg:"value"`
	Values         []string    `arg:"values"`
	State          string      `arg:"state"`
	Exclusive      bool        `arg:"exclusive"`
	NoExtraSpaces  bool        `arg:"no_extra_spaces"`
	IgnoreSpaces   bool        `arg:"ignore_spaces"`
	AllowNoValue   bool        `arg:"allow_no_value"`
	ModifyInactive bool        `arg:"modify_inactive_option"`
	Create         bool        `arg:"create"`
	Follow         bool        `arg:"follow"`
	Backup         bool        `arg:"backup"`
	module.FileAttrs
}

// iniCondition is an item of section_has_values.
type iniCondition struct {
	Option string   `arg:"option"`
	Value  *string  `arg:"value"`
	Values []string `arg:"values"`
}

// iniEdit is a file's lines being edited.
type iniEdit struct {
	iniArgs
	conditions []iniCondition
	msg        string // of the last change; "" for none
}

func runIniFile(t *module.Context, a iniArgs) (module.Result, error) {
	e := &iniEdit{iniArgs: a}
	e.Values = valuesOf(a.Value, a.Values)
	if a.State == "present" && !a.AllowNoValue && len(e.Values) == 0 {
		return module.Result{}, module.Failf("Parameter 'value(s)' must be defined if state=present and allow_no_value=False.")
	}
	for _, item := range value.Items(a.Conditions) {
		condition := argspec.Bind[iniCondition](item.(*value.Map))
		condition.Values = valuesOf(condition.Value, condition.Values)
		e.conditions = append(e.conditions, condition)
	}
	file, _, err := t.ReadText(a.Path, system.Query{})
	if err != nil {
		return module.Result{}, err
	}
	if !file.Exists() && !a.Create {
		return module.Result{}, module.Failf("Destination %s does not exist!", a.Path).With("rc", 257)
	}
	before := strs.UnixNewlines(strings.TrimPrefix(file.Text(), "\ufeff"))
	lines := strs.Lines(before)
	if lines == nil {
		lines = []string{""}
	}
	after := strs.JoinLines(e.apply(lines))
	changed := e.msg != "" || before != "" && !strings.HasSuffix(before, "\n")

	options := editArgs{Path: a.Path, Backup: a.Backup, Encoding: "utf-8", FileAttrs: a.FileAttrs}
	switch {
	case t.Check:
		options.FileAttrs = module.FileAttrs{}
	case a.Follow && file.Target != nil:
		options.Path = file.Real
		file.File = &system.File{Info: *file.Target}
	case file.Target != nil: // the link is replaced
		file.File = &system.File{Info: *file.Target}
	}
	saved, err := saveEdit(t, options, file.File, after, changed)
	data := module.Fields("diff", contentDiff(t, a.Path, before, after), "msg", cmp.Or(e.msg, "OK"), "path", a.Path)
	return module.Result{Changed: changed || saved.attrsChanged, Data: module.NoteBackup(data, saved.backup)}, err
}

// valuesOf returns the values that are given either way, each once.
func valuesOf(one *string, many []string) (values []string) {
	if one != nil {
		many = []string{*one}
	}
	for _, text := range many {
		if !slices.Contains(values, text) {
			values = append(values, text)
		}
	}
	return values
}

// iniSetting is a line that sets an option, or would if it were not a comment.
type iniSetting struct {
	inactive, hasValue bool
	value              string
}

func readSetting(line, option string) (s iniSetting, ok bool) {
	const blanks = " \t"
	line = strings.TrimLeft(line, blanks)
	if line != "" && (line[0] == '#' || line[0] == ';') && !strings.HasPrefix(line, option) {
		s.inactive = true
		line = strings.TrimLeft(line[1:], blanks)
	}
	rest, ok := strings.CutPrefix(line, option)
	rest, s.hasValue = strings.CutPrefix(strings.TrimLeft(rest, blanks), "=")
	s.value = strings.TrimLeft(rest, blanks)
	return s, ok && (s.hasValue || rest == "")
}

func (e *iniEdit) format(option, text string) string {
	if e.NoExtraSpaces {
		return option + "=" + text
	}
	return option + " = " + text
}

func (e *iniEdit) isHeading(line string) bool {
	rest, opens := strings.CutPrefix(line, "[")
	rest, named := strings.CutPrefix(strings.TrimLeft(rest, " \t"), strings.TrimSpace(e.Section))
	return opens && named && strings.HasPrefix(strings.TrimLeft(rest, " \t"), "]")
}

func (e *iniEdit) meetsConditions(section []string) bool {
	return !slices.ContainsFunc(e.conditions, func(c iniCondition) bool {
		return !slices.ContainsFunc(section, func(line string) bool {
			s, ok := readSetting(line, c.Option)
			return ok && (len(c.Values) == 0 || slices.Contains(c.Values, s.value))
		})
	})
}

// findSection returns where the wanted section's body starts and ends, or -1. With no
// name, it is what precedes the first heading.
func (e *iniEdit) findSection(lines []string) (start, end int) {
	for start = 0; start <= len(lines); start++ {
		if e.Section == "" && start > 0 || e.Section != "" && (start == 0 || !e.isHeading(lines[start-1])) {
			continue
		}
		for end = start; end < len(lines) && !strings.HasPrefix(lines[end], "["); {
			end++
		}
		if e.meetsConditions(lines[start:end]) {
			return start, end
		}
	}
	return -1, -1
}

func (e *iniEdit) apply(lines []string) []string {
	start, end := e.findSection(lines)
	switch {
	case start < 0 && e.State == "present":
		return append(lines, e.newSection()...)
	case start < 0, e.Option == "" && e.State == "present":
		return lines
	case e.Option == "":
		e.msg = "section removed"
		return slices.Delete(lines, max(start-1, 0), end)
	}
	body := slices.Clone(lines[start:end])
	if e.State == "present" {
		return slices.Replace(lines, start, end, e.setOption(body)...)
	}
	body = slices.DeleteFunc(body, func(line string) bool {
		s, ok := readSetting(line, e.Option)
		return ok && !s.inactive && (e.Exclusive || slices.Contains(e.Values, s.value))
	})
	if len(body) < end-start {
		e.msg = "option changed"
	}
	return slices.Replace(lines, start, end, body...)
}

func (e *iniEdit) newSection() []string {
	var lines module.Argv
	lines.AddIf(e.Section != "", "["+e.Section+"]")
	for _, c := range e.conditions {
		if c.Option != e.Option {
			lines.Add(e.linesFor(c.Option, c.Values)...)
		} else if !e.Exclusive {
			e.Values = valuesOf(nil, slices.Concat(e.Values, c.Values))
		}
	}
	e.msg = "only section added"
	if e.Option != "" {
		e.msg = "section and option added"
		lines.Add(e.linesFor(e.Option, e.Values)...)
	}
	return lines
}

func (e *iniEdit) linesFor(option string, values []string) (lines []string) {
	for _, text := range values {
		lines = append(lines, e.format(option, text))
	}
	if len(values) == 0 && e.AllowNoValue {
		return []string{option}
	}
	return lines
}

// rewrite gives a line a new text, unless only spaces would change and those are ignored.
func (e *iniEdit) rewrite(line *string, text string) {
	old, _ := readSetting(*line, e.Option)
	wanted, _ := readSetting(text, e.Option)
	if *line != text && (!e.IgnoreSpaces || old != wanted) {
		*line = text
		e.msg = "option changed"
	}
}

// setOption keeps the lines that have a wanted value, reuses or drops the option's other
// lines if it is exclusive, and adds what is still missing after the last setting.
func (e *iniEdit) setOption(body []string) []string {
	missing := slices.Clone(e.Values)
	bare := len(e.Values) == 0
	var others []int
	for i := range body {
		s, ok := readSetting(body[i], e.Option)
		switch at := slices.Index(missing, s.value); {
		case !ok || s.inactive && !e.ModifyInactive:
		case bare || at >= 0 && s.value == "" && e.AllowNoValue:
			e.rewrite(&body[i], e.Option)
			if bare {
				return body
			}
			missing = slices.Delete(missing, at, at+1)
		case at >= 0:
			e.rewrite(&body[i], e.format(e.Option, s.value))
			missing = slices.Delete(missing, at, at+1)
		default:
			others = append(others, i)
		}
	}
	if e.Exclusive && !e.AllowNoValue {
		for ; len(others) > 0 && len(missing) > 0; others, missing = others[1:], missing[1:] {
			e.rewrite(&body[others[0]], e.format(e.Option, missing[0]))
		}
		for _, i := range slices.Backward(others) {
			body = slices.Delete(body, i, i+1)
			e.msg = "option changed"
		}
	}
	if len(missing) == 0 && !bare {
		return body
	}
	end := len(body)
	for end > 0 && strings.IndexAny(strings.TrimLeft(body[end-1], " \t")+"#", "#;") == 0 {
		end--
	}
	e.msg = "option added"
	return slices.Insert(body, end, e.linesFor(e.Option, missing)...)
}
