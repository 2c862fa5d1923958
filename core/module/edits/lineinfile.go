package edits

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed lineinfile.yml
var lineinfileDoc string

// LineInFile is the lineinfile module.
func LineInFile() module.Definition { return module.Define(lineinfileDoc, runLineInFile) }

type lineArgs struct {
	State        string  `arg:"state"`
	Line         *string `arg:"line"`
	Regexp       *string `arg:"regexp"`
	SearchString *string `arg:"search_string"`
	InsertAfter  *string `arg:"insertafter"`
	InsertBefore *string `arg:"insertbefore"`
	Backrefs     bool    `arg:"backrefs"`
	FirstMatch   bool    `arg:"firstmatch"`
	Create       bool    `arg:"create"`
	editArgs
}

func runLineInFile(t *module.Context, a lineArgs) (module.Result, error) {
	for _, pattern := range []**string{&a.Regexp, &a.SearchString, &a.InsertAfter, &a.InsertBefore} {
		*pattern = opt.NonEmpty(*pattern)
	}
	file, err := t.Inspect(module.TextOf(a.Path))
	if err != nil {
		return module.Result{}, err
	}
	if err := a.check(file); err != nil {
		return module.Result{}, err
	}
	if file.Followed() == nil && a.State == "absent" {
		return module.Result{Data: module.Fields("msg", "file not present")}, nil
	}
	before, err := a.textOf(t, file)
	if err != nil {
		return module.Result{}, err
	}
	edit, err := newLineEdit(a, patternFlags(before))
	if err != nil {
		return module.Result{}, err
	}
	data := &value.Map{}
	after := before
	var msg string
	if a.State == "present" {
		edit.lines = slices.AppendSeq(roomForLines(before), strings.Lines(before))
		msg, err = edit.ensurePresent()
		if msg != "" {
			after = strings.Join(edit.lines, "")
		}
	} else {
		var found int
		after, found, err = edit.remove(before)
		if found > 0 {
			msg = fmt.Sprintf("%d line(s) removed", found)
		}
		data.Set("found", value.NewInt(found))
	}
	if err != nil {
		return module.Result{}, err
	}
	return a.save(t, file, before, after, msg, data)
}

func (a lineArgs) check(file *system.File) error {
	present := a.State == "present"
	switch {
	case module.IsDir(file):
	case present && a.Backrefs && a.Regexp == nil:
		return module.Failf("regexp is required with backrefs=true")
	case present && a.Line == nil:
		return module.Failf("line is required with state=present")
	case a.Line == nil && a.Regexp == nil && a.SearchString == nil:
		return module.Failf("one of line, search_string, or regexp is required with state=absent")
	}
	return a.checkEditable(file, "Destination", !present || a.Create)
}

// save writes the content if msg tells of an edit, and completes the result.
func (a lineArgs) save(t *module.Context, file *system.File, before, content, msg string, data *value.Map) (module.Result, error) {
	diff := contentDiff(t, a.Path, before, content)
	if file.Followed() == nil && (t.Check || msg == "") {
		return module.Result{Changed: msg != "", Data: data.Update(module.Fields("msg", msg, "backup", "", "diff", diff))}, nil
	}
	e, err := saveEdit(t, a.editArgs, file, content, msg != "")
	msg = e.extend(msg)
	return module.Result{Changed: msg != "", Data: data.Update(module.Fields("msg", msg, "backup", e.backup, "diff", e.diffs(a.Path, diff)))}, err
}

// lineEdit is a file's lines, each with its ending, being edited.
type lineEdit struct {
	lineArgs
	lines          []string
	wanted, anchor *re.Regexp
}

func newLineEdit(a lineArgs, flags re.Flags) (*lineEdit, error) {
	e := &lineEdit{lineArgs: a}
	var err error
	if a.Regexp != nil {
		if e.wanted, err = re.Compile(*a.Regexp, flags); err != nil {
			return nil, module.Crashf("%v", err)
		}
	}
	anchor := cmp.Or(a.InsertAfter, a.InsertBefore)
	if a.State == "present" && anchor != nil && *anchor != "BOF" && (*anchor != "EOF" || a.InsertAfter == nil) {
		if e.anchor, err = re.Compile(*anchor, flags); err != nil {
			return nil, module.Crashf("%v", err)
		}
	}
	return e, nil
}

func (e *lineEdit) isTheLine(line string) bool { return strings.TrimRight(line, "\r\n") == *e.Line }

// matches tries regexp or search_string on a line.
func (e *lineEdit) matches(line string) (bool, error) {
	if e.wanted != nil {
		return e.wanted.Matches(line)
	}
	return e.SearchString != nil && strings.Contains(line, *e.SearchString), nil
}

// withBackrefs returns the wanted line, with the groups of a line that matches.
func (e *lineEdit) withBackrefs(line string) (string, error) {
	match, err := e.wanted.Find(line)
	if err != nil {
		return "", err
	}
	return match.Expand(*e.Line)
}

// remove returns content without the lines that match, and how many those were.
func (e *lineEdit) remove(content string) (rest string, found int, err error) {
	var kept strings.Builder
	kept.Grow(len(content))
	for line := range strings.Lines(content) {
		matched, err := e.matches(line)
		if err != nil {
			return "", 0, err
		}
		if matched || e.wanted == nil && e.SearchString == nil && e.isTheLine(line) {
			found++
		} else {
			kept.WriteString(line)
		}
	}
	return kept.String(), found, nil
}

// ensurePresent returns what it did, or "" for nothing.
func (e *lineEdit) ensurePresent() (string, error) {
	at := -1
	text := *e.Line
	for i, line := range e.lines {
		matched, err := e.matches(line)
		if err != nil {
			return "", err
		}
		if !matched {
			continue
		}
		at = i
		if e.Backrefs {
			if text, err = e.withBackrefs(line); err != nil {
				return "", module.Crashf("%v", err)
			}
		}
		if e.FirstMatch {
			break
		}
	}
	if e.hasLines(text, at) {
		return "", nil
	}
	if at < 0 {
		var place int
		var err error
		if at, place, err = e.findPlace(); err != nil || at < 0 && e.Backrefs {
			return "", err
		}
		if at < 0 {
			return e.insert(place), nil
		}
	}
	text = strings.TrimSuffix(text, "\n") + "\n"
	if e.lines[at] == text {
		return "", nil
	}
	e.lines[at] = text
	return "line replaced", nil
}

// hasLines reports whether text has a line break, and is in the file already as whole
// lines. If a line was matched, at is its index, and it must be one of them.
func (e *lineEdit) hasLines(text string, at int) bool {
	if !strings.Contains(text, "\n") {
		return false
	}
	wanted := slices.Collect(strings.Lines(strings.TrimSuffix(text, "\n") + "\n"))
	for start := 0; start+len(wanted) <= len(e.lines); start++ {
		end := start + len(wanted)
		if (at < 0 || start <= at && at < end) && slices.Equal(e.lines[start:end], wanted) {
			return true
		}
	}
	return false
}

// findPlace returns where the line itself is, and where the anchor would put
// it. Each is -1 if there is none.
func (e *lineEdit) findPlace() (at, place int, err error) {
	at = -1
	place = -1
	for i, line := range e.lines {
		if e.isTheLine(line) {
			at = i
			continue
		}
		if e.anchor == nil {
			continue
		}
		matched, err := e.anchor.Matches(line)
		if err != nil {
			return 0, 0, err
		}
		if !matched {
			continue
		}
		place = i
		if e.InsertAfter != nil {
			place++
		}
		if e.FirstMatch {
			break
		}
	}
	return at, place, nil
}

func (e *lineEdit) insert(place int) string {
	switch anchor := cmp.Or(e.InsertAfter, e.InsertBefore); {
	case anchor != nil && *anchor == "BOF":
		place = 0
	case place < 0:
		place = len(e.lines)
		if place > 0 && strings.TrimRight(e.lines[place-1], "\r\n") == e.lines[place-1] {
			e.lines[place-1] += "\n"
		}
	case e.InsertAfter != nil && place < len(e.lines) && e.isTheLine(e.lines[place]):
		return ""
	}
	e.lines = slices.Insert(e.lines, place, *e.Line+"\n")
	return "line added"
}
