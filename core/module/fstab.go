package module

import (
	"slices"
	"strconv"
	"strings"
)

// fstabEntry is the six fields of a line of /etc/fstab, as they are written there.
type fstabEntry [6]string

const (
	fstabDevice = iota
	fstabPath
	fstabType
	fstabOptions
	fstabDump
	fstabPass
)

// parseFstabLine fails for a comment, and for a line with too few or too many fields.
func parseFstabLine(line string) (entry fstabEntry, ok bool) {
	line, _, _ = strings.Cut(line, "#")
	parts := strings.Fields(line)
	copy(entry[:], parts)
	return entry, 4 <= len(parts) && len(parts) <= 6
}

func escapeFstab(field string) string {
	return strings.NewReplacer(`\`, `\134`, " ", `\040`, "&", `\046`, "\t", `\011`, "\n", `\012`).Replace(field)
}

// unescapeFstab reads a field of /etc/fstab, or of the kernel's lists of mounts.
func unescapeFstab(field string) string {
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

// about reports whether a line defines the same mount. Swap areas share one path, and
// differ by device.
func (e fstabEntry) about(line string) bool {
	other, ok := parseFstabLine(line)
	bySource := other[fstabPath] == "none" && other[fstabType] == "swap" && e[fstabDevice] != ""
	return ok && other[fstabPath] == e[fstabPath] && (!bySource || other[fstabDevice] == e[fstabDevice])
}

// setIn returns the lines with the entry in place of those about the same mount, or last.
func (e fstabEntry) setIn(lines []string) []string {
	text := strings.Join(e[:], " ")
	if !slices.ContainsFunc(lines, e.about) {
		return append(slices.Clone(lines), text)
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		if old, _ := parseFstabLine(line); e.about(line) && old != e {
			lines[i] = text
		}
	}
	return lines
}

// mountInfo is a line of /proc/self/mountinfo.
type mountInfo struct{ device, root, path, source string }

func parseMountInfo(text string) (mounts []mountInfo) {
	for _, line := range linesOf(text) {
		if parts := strings.Split(line, " "); len(parts) >= 10 {
			mounts = append(mounts, mountInfo{parts[2], unescapeFstab(parts[3]), unescapeFstab(parts[4]), unescapeFstab(parts[len(parts)-2])})
		}
	}
	return mounts
}
