package report

import (
	"fmt"
	"strings"

	"shevek/core/engine/event"
	"shevek/core/value"
)

// showDiff prints the diff of a result that changed something, if one was asked for.
func (c *Console) showDiff(o *event.Outcome, style Style, contextLines int) {
	if text := c.diffOf(o, style, contextLines); text != "" {
		c.Print(Plain, text)
	}
}

// diffOf returns what --diff shows of a result.
func (c *Console) diffOf(o *event.Outcome, style Style, contextLines int) string {
	diffs, _ := o.Result.Data.Get("diff")
	if !o.Diff || o.NoLog || !o.Result.Changed || o.Result.Failed || diffs == nil {
		return ""
	}
	list, ok := diffs.(*value.List)
	if !ok {
		list = value.NewList(diffs)
	}
	var text strings.Builder
	for _, item := range list.Items {
		if diff, ok := item.(*value.Map); ok {
			text.WriteString(c.formatDiff(diff, style, contextLines))
		}
	}
	return text.String()
}

func (c *Console) formatDiff(diff *value.Map, style Style, contextLines int) string {
	var b strings.Builder
	for _, skip := range [][2]string{
		{"dst_binary", "destination file appears to be binary"}, {"src_binary", "source file appears to be binary"},
		{"dst_larger", "destination file size is greater than "}, {"src_larger", "source file size is greater than "},
	} {
		if limit, ok := diff.Get(skip[0]); ok {
			if strings.HasSuffix(skip[1], " ") {
				skip[1] += value.Text(limit)
			}
			fmt.Fprintf(&b, "diff skipped: %s\n", skip[1])
		}
	}
	if diff.Has("before") && diff.Has("after") {
		lines := hunks(c.diffText(diff, "before", style), c.diffText(diff, "after", style), contextLines, c.Secrets)
		if len(lines) > 0 {
			header := "--- " + diffHeader(diff, "before") + "\n+++ " + diffHeader(diff, "after") + "\n"
			for line := range strings.Lines(c.Safe(header + strings.Join(lines, ""))) {
				b.WriteString(c.paint(diffColour(line), line))
			}
			b.WriteString("\n")
		}
	}
	if prepared, ok := diff.Get("prepared"); ok {
		b.WriteString(value.Text(prepared))
	}
	return b.String()
}

// ShowTextChange prints the lines in which two texts differ, each after indent.
func (c *Console) ShowTextChange(indent, before, after string) { c.showHunks(indent, before, after, 1) }

func (c *Console) showHunks(indent, before, after string, contextLines int) {
	for line := range strings.Lines(strings.Join(hunks(before, after, contextLines, c.Secrets), "")) {
		c.Print(diffColour(line), indent+line)
	}
}

func diffHeader(diff *value.Map, side string) string {
	if header, ok := diff.Get(side + "_header"); ok {
		return side + ": " + value.Text(header)
	}
	return side
}

func diffColour(line string) Colour {
	switch line[0] {
	case '+':
		return DiffAdded
	case '-':
		return DiffRemoved
	case '@':
		return DiffPlace
	}
	return Plain
}

func (c *Console) diffText(diff *value.Map, side string, style Style) string {
	switch v, _ := diff.Get(side); v := v.(type) {
	case value.Null:
		return ""
	case *value.Map:
		return strings.TrimPrefix(c.formatResult(Style{Notation: min(style.Notation, AsYAML)}, v, indented), "\n") + "\n"
	default:
		return value.Text(v)
	}
}
