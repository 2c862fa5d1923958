// Package fstab reads and writes /etc/fstab and the kernel's lists of mounts.
package fstab

import (
	"slices"
	"strconv"
	"strings"
)

// Entry is the six fields of a line of /etc/fstab, as they are written there.
type Entry [6]string

const (
	Device = iota
	Path
	Type
	Options
	Dump
	Pass
)

// ParseLine fails for a comment, and for a line with too few or too many fields.
func ParseLine(line string) (entry Entry, ok bool) {
	line, _, _ = strings.Cut(line, "#")
	parts := strings.Fields(line)
	copy(entry[:], parts)
	return entry, 4 <= len(parts) && len(parts) <= 6
}

// Escape writes a field so that it stays one word.
func Escape(field string) string {
	return strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`).Replace(field)
}

// Unescape reads a field of /etc/fstab, or of the kernel's lists of mounts.
func Unescape(field string) string {
	var b strings.Builder
	for i := 0; i < len(field); i++ {
		if code, err := strconv.ParseUint(field[i+1:min(i+4, len(field))], 8, 8); field[i] == '\\' && i+3 < len(field) && err == nil {
			b.WriteByte(byte(code))
			i += 3
		} else {
			b.WriteByte(field[i])
		}
	}
	return b.String()
}

// About reports whether a line defines the same mount. Swap areas share one path, and
// differ by device.
func (e Entry) About(line string) bool {
	other, ok := ParseLine(line)
	bySource := other[Path] == "none" && other[Type] == "swap" && e[Device] != ""
	return ok && other[Path] == e[Path] && (!bySource || other[Device] == e[Device])
}

// SetIn returns the lines with the entry in place of those about the same mount, or last.
func (e Entry) SetIn(lines []string) []string {
	text := strings.Join(e[:], " ")
	if !slices.ContainsFunc(lines, e.About) {
		return append(slices.Clone(lines), text)
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		if old, _ := ParseLine(line); e.About(line) && old != e {
			lines[i] = text
		}
	}
	return lines
}

// DefaultPath is the system's own table.
const DefaultPath = "/etc/fstab"
