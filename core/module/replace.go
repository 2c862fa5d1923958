package module

import (
	"fmt"
	"slices"

	"shevek/core/system"
	"shevek/core/template"
)

type replaceArgs struct {
	Regexp   string `arg:"regexp"`
	Replace  string `arg:"replace"`
	After    string `arg:"after"`
	Before   string `arg:"before"`
	Encoding string `arg:"encoding"`
	editArgs
}

func runReplace(t *task, a replaceArgs) (Result, error) {
	if a.Regexp == "" {
		return Result{}, failf("regexp is empty, and would match between all characters. Give it a pattern.")
	}
	file, err := t.inspect(system.PathQuery{Path: a.Path, Content: true})
	if err != nil {
		return Result{}, err
	}
	if err := a.checkEditable(file, "Path", false); err != nil {
		return Result{}, err
	}
	codec, err := t.codec(a.Encoding)
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	before, err := codec.decode(string(file.Data), "surrogateescape")
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	section, err := a.section(before)
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	if section.Start < 0 {
		return Result{Data: fields("rc", 0, "msg", "Pattern for before/after params did not match the given file: "+a.sectionPattern())}, nil
	}
	re, err := template.CompileRegex("(?m)"+a.Regexp, false)
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	replaced, count, err := re.Substitute(before[section.Start:section.End], a.Replace)
	if err != nil {
		return Result{}, failf("Unable to process replace due to error: %v", err)
	}
	data, msg := fields("rc", 0), ""
	after := before[:section.Start] + replaced + before[section.End:]
	if after != before {
		if msg = fmt.Sprintf("%d replacements made", count); t.Diff {
			data.Set("diff", fields("before_header", a.Path, "before", []byte(before), "after_header", a.Path, "after", []byte(after)))
		}
	}
	content, err := codec.encode(after)
	if err != nil {
		return Result{}, crashf("%v", err)
	}
	e, err := t.saveEdit(a.editArgs, file, content, msg != "")
	msg = e.extend(msg)
	return Result{Changed: msg != "", Data: noteBackup(data, e.backup).Update(fields("msg", msg))}, err
}

func (a replaceArgs) sectionPattern() string {
	if a.After != "" && a.Before != "" {
		return a.After + "(?P<subsection>.*?)" + a.Before
	}
	return a.After + "(?P<subsection>.*)" + a.Before
}

// section returns the part of text that after and before leave. Its Start is -1 if
// they do not match.
func (a replaceArgs) section(text string) (template.Group, error) {
	if a.After == "" && a.Before == "" {
		return template.Group{End: len(text)}, nil
	}
	// A pattern that starts with .* matches at the start or nowhere, and is slow to fail elsewhere.
	re, err := template.CompileRegex("(?s)"+a.sectionPattern(), a.After == "")
	if err != nil {
		return template.Group{}, err
	}
	groups, err := re.Find(text)
	if i := slices.IndexFunc(groups, func(g template.Group) bool { return g.Name == "subsection" }); i >= 0 {
		return groups[i], nil
	}
	return template.Group{Start: -1}, err
}
