package observe

import (
	"path"
	"strconv"
	"strings"

	"shevek/core/system"
)

const (
	mountsFile = "/proc/self/mountinfo"
	limitsFile = "/proc/self/limits"
)

// bounds is what stands in the way of a session's writes, and shows in no file's attributes.
type bounds struct {
	mounts  map[string]string // the type of file system at each mount point
	maxFile int64             // as in Self
}

// boundsOf takes the texts of mountsFile and limitsFile, which a node may lack.
func boundsOf(texts [][]system.Text) *bounds {
	b := &bounds{mounts: map[string]string{}}
	for _, matched := range texts {
		for _, text := range matched {
			for line := range strings.Lines(text.Data) {
				b.note(text.Path, line)
			}
		}
	}
	return b
}

func (b *bounds) note(file, line string) {
	words := strings.Fields(line)
	switch {
	case file == limitsFile && strings.HasPrefix(line, "Max file size") && len(words) > 3:
		b.maxFile, _ = strconv.ParseInt(words[3], 10, 64) // "unlimited" gives 0
	case file == mountsFile && len(words) >= 10:
		point, err := strconv.Unquote(`"` + strings.ReplaceAll(words[4], `"`, `\"`) + `"`) // the kernel escapes in octal
		if err == nil {
			b.mounts[point] = words[len(words)-3]
		}
	}
}

// isMounted reports whether something is mounted on a real path. A bind mount may have its folder's
// device, and on an overlay a plain file may have another.
func (b *bounds) isMounted(real string, onOtherDevice bool) bool {
	if b.mounts[real] != "" {
		return true
	}
	for path.IsAbs(real) && real != "/" && b.mounts[real] == "" {
		real = path.Dir(real)
	}
	return onOtherDevice && !strings.Contains(b.mounts[real], "overlay")
}
