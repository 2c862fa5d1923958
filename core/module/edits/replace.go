package edits

import (
	_ "embed"
	"fmt"
	"strings"

	"shevek/core/module"
	"shevek/core/python/re"
)

//go:embed replace.yml
var replaceDoc string

// Replace is the replace module.
func Replace() module.Definition { return module.Define(replaceDoc, runReplace) }

type replaceArgs struct {
	Regexp  string `arg:"regexp"`
	Replace string `arg:"replace"`
	After   string `arg:"after"`
	Before  string `arg:"before"`
	editArgs
}

func runReplace(t *module.Context, a replaceArgs) (module.Result, error) {
	if a.Regexp == "" {
		return module.Result{}, module.Failf("regexp is empty, and would match between all characters. Give it a pattern.")
	}
	file, err := t.Inspect(module.TextOf(a.Path))
	if err != nil {
		return module.Result{}, err
	}
	if err := a.checkEditable(file, "Path", false); err != nil {
		return module.Result{}, err
	}
	before, err := a.textOf(t, file)
	if err != nil {
		return module.Result{}, err
	}
	start, end, err := a.section(before)
	if err != nil {
		return module.Result{}, module.Crashf("%v", err)
	}
	if start < 0 {
		return module.Result{Data: module.Fields("rc", 0, "msg", "Pattern for before/after params did not match the given file: "+a.sectionPattern())}, nil
	}
	pattern, err := re.Compile(a.Regexp, re.Multiline|re.OnNode)
	if err != nil {
		return module.Result{}, module.Crashf("%v", err)
	}
	replaced, count, err := pattern.Substitute(before[start:end], a.Replace, 0)
	if err != nil {
		return module.Result{}, module.Failf("Unable to process replace due to error: %v", err)
	}
	data := module.Fields("rc", 0)
	msg := ""
	after := before[:start] + replaced + before[end:]
	if after != before {
		msg = fmt.Sprintf("%d replacements made", count)
		if t.Diff {
			data.Set("diff", module.Fields("before_header", a.Path, "before", []byte(before), "after_header", a.Path, "after", []byte(after)))
		}
	}
	e, err := saveEdit(t, a.editArgs, file, after, msg != "")
	msg = e.extend(msg)
	return module.Result{Changed: msg != "", Data: module.NoteBackup(data, e.backup).Update(module.Fields("msg", msg))}, err
}

func (a replaceArgs) sectionPattern() string {
	if a.After != "" && a.Before != "" {
		return a.After + "(?P<subsection>.*?)" + a.Before
	}
	return a.After + "(?P<subsection>.*)" + a.Before
}

// section returns the bounds of the part of text that after and before leave, or -1 if
// they do not match.
func (a replaceArgs) section(text string) (start, end int, err error) {
	if a.After == "" && a.Before == "" {
		return 0, len(text), nil
	}
	flags := re.DotAll
	if a.After == "" {
		// A pattern that starts with .* matches at the start or nowhere, and is slow to fail elsewhere.
		flags |= re.AtStart
	}
	pattern, err := re.Compile(a.sectionPattern(), flags|re.OnNode)
	if err != nil {
		return -1, -1, err
	}
	after, afterIsText := re.Text(a.After)
	before, beforeIsText := re.Text(a.Before)
	if (afterIsText || a.After == "") && (beforeIsText || a.Before == "") {
		start, end = between(text, after, before)
		return start, end, nil
	}
	match, err := pattern.Find(text)
	if match == nil {
		return -1, -1, err
	}
	group, err := pattern.GroupNumber("subsection")
	if err != nil { // a set or a comment has swallowed it
		return -1, -1, nil
	}
	start, end = match.Span(group)
	return start, end, nil
}

// between is section for plain texts, of which one may be empty. It spares a long file a search by pattern.
func between(text, after, before string) (start, end int) {
	_, rest, found := strings.Cut(text, after)
	length := strings.LastIndex(rest, before)
	if after != "" && before != "" {
		length = strings.Index(rest, before)
	}
	if !found || length < 0 {
		return -1, -1
	}
	start = len(text) - len(rest)
	return start, start + length
}
