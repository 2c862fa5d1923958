package edits

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/opt"
	"shevek/core/python/ospath"
	"shevek/core/python/re"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed blockinfile.yml
var blockinfileDoc string

// BlockInFile is the blockinfile module.
func BlockInFile() module.Definition { return module.Define(blockinfileDoc, runBlockInFile) }

type blockArgs struct {
	State          string  `arg:"state"`
	Block          string  `arg:"block"`
	Marker         string  `arg:"marker"`
	Begin          string  `arg:"marker_begin"`
	End            string  `arg:"marker_end"`
	InsertAfter    *string `arg:"insertafter"`
	InsertBefore   *string `arg:"insertbefore"`
	Create         bool    `arg:"create"`
	AppendNewline  bool    `arg:"append_newline"`
	PrependNewline bool    `arg:"prepend_newline"`
	editArgs
}

func runBlockInFile(t *module.Context, a blockArgs) (module.Result, error) {
	file, err := t.Inspect(module.TextOf(a.Path))
	if err != nil {
		return module.Result{}, err
	}
	if err := a.checkEditable(file, "Path", a.Create); err != nil {
		return module.Result{}, err
	}
	missing := file.Followed() == nil
	switch {
	case missing && a.State == "absent":
		return module.Result{Data: module.Fields("msg", "File "+a.Path+" not present")}, nil
	case missing && file.Err != nil && file.Err.Errno != system.ENOENT && !t.Check:
		return module.Result{}, module.Failf("Error creating %s Error code: %d Error description: %s", ospath.Dir(a.Path), int(file.Err.Errno), file.Err.Reason())
	}
	before, err := a.textOf(t, file)
	if err != nil {
		return module.Result{}, err
	}
	after, err := a.edit(before)
	if err != nil {
		return module.Result{}, module.Crashf("%v", err)
	}
	var msg string
	switch {
	case missing:
		msg = "File created"
	case after == before:
	case a.State == "absent" || a.Block == "":
		msg = "Block removed"
	default:
		msg = "Block inserted"
	}
	diff := contentDiff(t, a.Path, before, after)
	if missing && t.Check {
		return module.Result{Changed: true, Data: module.Fields("msg", msg, "diff", diff)}, nil
	}
	e, err := saveEdit(t, a.editArgs, file, after, msg != "")
	msg = e.extend(msg)
	return module.Result{Changed: msg != "", Data: module.NoteBackup(module.Fields("msg", msg, "diff", e.diffs(a.Path, diff)), e.backup)}, err
}

// splitKeepingEnds is Python's bytes.splitlines(True), for which a lone CR ends a line too.
func splitKeepingEnds(text string) []string {
	lines := roomForLines(text)
	for line := range strings.Lines(text) {
		for {
			end := strings.IndexByte(line, '\r') + 1
			if end == 0 || end == len(line) || line[end] == '\n' {
				break
			}
			lines = append(lines, line[:end])
			line = line[end:]
		}
		lines = append(lines, line)
	}
	return lines
}

// markerLine puts a mark in the marker. As in Ansible, it may have backslash escapes.
func (a blockArgs) markerLine(mark string) (string, error) {
	if !strings.Contains(mark, `\`) { // which would start an escape
		return strings.ReplaceAll(a.Marker, "{mark}", mark) + "\n", nil
	}
	place, err := re.Compile("{mark}", re.Bytes)
	if err != nil {
		return "", err
	}
	line, _, err := place.Substitute(a.Marker, mark, 0)
	return line + "\n", err
}

func (a blockArgs) edit(content string) (string, error) {
	begin, beginErr := a.markerLine(a.Begin)
	end, endErr := a.markerLine(a.End)
	if err := cmp.Or(beginErr, endErr); err != nil {
		return "", err
	}
	// Markers that are alike cannot say where a block ends, so only the same block is known again.
	whole := begin + strings.TrimSuffix(a.Block, "\n") + "\n" + end
	if begin == end && a.State == "present" && a.Block != "" && strings.Contains("\n"+content, "\n"+whole) {
		return content, nil
	}
	lines := splitKeepingEnds(content)
	first := lastIndex(lines, begin)
	last := lastIndex(lines, end)
	at := min(first, last)
	if at >= 0 {
		lines = slices.Delete(lines, at, max(first, last)+1)
	} else {
		var err error
		if at, err = a.place(content, lines); err != nil {
			return "", err
		}
	}
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		lines[at-1] += "\n"
	}
	var block string
	if a.State == "present" {
		if a.Block != "" {
			block = whole
		}
		if a.PrependNewline && at > 0 && lines[at-1] != "\n" {
			block = "\n" + block
		}
		if a.AppendNewline && at < len(lines) && lines[at] != "\n" {
			block += "\n"
		}
	}
	return strings.Join(slices.Insert(lines, at, block), ""), nil
}

func lastIndex(lines []string, wanted string) int {
	for i, line := range slices.Backward(lines) {
		if line == wanted {
			return i
		}
	}
	return -1
}

var multilineFlag = value.LazyRegexp(`^(\(\?[a-z]+\))*\(\?[a-z]*m[a-z]*\)`)

// place returns the line before which a new block goes.
func (a blockArgs) place(content string, lines []string) (int, error) {
	anchor := opt.NonEmpty(cmp.Or(a.InsertAfter, a.InsertBefore))
	after := a.InsertAfter != nil
	switch {
	case anchor == nil, after && *anchor == "EOF":
		return len(lines), nil
	case !after && *anchor == "BOF":
		return 0, nil
	}
	pattern, err := re.Compile(*anchor, patternFlags(content))
	if err != nil {
		return 0, err
	}
	if multilineFlag().MatchString(*anchor) { // the first match in the whole file counts
		match, err := pattern.Find(content)
		if match == nil {
			return len(lines), searchFailure(err)
		}
		start, end := match.Span(0)
		if after {
			return min(strings.Count(content[:end], "\n")+1, len(lines)), nil
		}
		return strings.Count(content[:start], "\n"), nil
	}
	for i, line := range slices.Backward(lines) {
		matched, err := pattern.Matches(line)
		if matched && after {
			return i + 1, nil
		}
		if matched || err != nil {
			return i, searchFailure(err)
		}
	}
	return len(lines), nil
}

// searchFailure words the error, if any, of a search that reached its limit.
func searchFailure(err error) error {
	if err == nil {
		return nil
	}
	return module.Failf("%v", err)
}
