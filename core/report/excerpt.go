package report

import (
	"fmt"
	"strconv"
	"strings"

	"shevek/core/secret"
	"shevek/core/value"
)

const (
	contextLines = 2   // shown above the line at fault
	excerptWidth = 120 // longer source lines are cut
)

// excerpt returns the numbered lines that lead up to pos, and a mark under it.
func excerpt(pos *value.Pos, secrets *secret.Set) string {
	if pos.Line == 0 || pos.Source.Text == "" {
		return ""
	}
	if pos.Source.Secret {
		return "(source not shown: the file is vaulted)"
	}
	lines := strings.Split(pos.Source.Text, "\n")
	if len(lines) < pos.Line {
		return ""
	}
	digits := len(strconv.Itoa(pos.Line))
	room := excerptWidth - digits - 1
	hidden := noLogLines(lines)
	var b strings.Builder
	var line []rune
	for n := max(pos.Line-contextLines, 1); n <= pos.Line; n++ {
		text := secrets.MaskSource(strings.TrimSuffix(lines[n-1], "\r"))
		if hidden[n-1] {
			text = "(hidden by no_log)"
		}
		line = []rune(strings.ReplaceAll(text, "\t", " "))
		if len(line) > room {
			line = append(line[:room-3], '.', '.', '.')
		}
		fmt.Fprintf(&b, "%*d%s\n", digits, n, strings.TrimRight(" "+string(line), " "))
	}
	indent := digits + pos.Column
	label := "column " + strconv.Itoa(pos.Column)
	switch {
	case pos.Column == 0:
		return b.String() + strings.Repeat(" ", digits+1) + strings.Repeat("^", len(line))
	case pos.Column > room:
		return strings.TrimSuffix(b.String(), "\n")
	case indent+2+len(label) > excerptWidth:
		return b.String() + strings.Repeat(" ", indent-len(label)-1) + label + " ^"
	}
	return b.String() + strings.Repeat(" ", indent) + "^ " + label
}

var (
	noLogKey = value.LazyRegexp(`(?:^[\s-]*|[{,]\s*)["']?no_log["']?\s*:`)
	noLogOff = value.LazyRegexp(`(?i)no_log["']?\s*:\s*["']?(?:false|no|off|0)\b`)
)

// noLogLines marks the lines of each task, block or play that has no_log. It goes by
// indentation, because the file may be one that does not parse.
func noLogLines(lines []string) []bool {
	hidden := make([]bool, len(lines))
	for at, line := range lines {
		if hidden[at] || !strings.Contains(line, "no_log") || len(noLogKey().FindAllString(line, -1)) <= len(noLogOff().FindAllString(line, -1)) {
			continue
		}
		depth := len(line) - len(strings.TrimLeft(line, " \t-"))
		first := at
		for first > 0 && isWithin(lines[first], depth) {
			first--
		}
		last := at
		for last+1 < len(lines) && isWithin(lines[last+1], depth) {
			last++
		}
		for n := first; n <= last; n++ {
			hidden[n] = strings.TrimSpace(lines[n]) != ""
		}
	}
	return hidden
}

// isWithin reports whether a line goes on with a mapping whose keys stand at depth.
func isWithin(line string, depth int) bool {
	content := strings.TrimLeft(line, " \t\r")
	return content == "" || content[0] == '#' || len(line)-len(content) >= depth
}
