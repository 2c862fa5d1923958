package progutil

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ExpandFormat replaces each %LETTER. ok is false for a letter that field does not know.
func ExpandFormat(format string, field func(letter byte) (string, bool)) (text string, ok bool) {
	var b strings.Builder
	for i := 0; i < len(format); i++ {
		if format[i] != '%' || i+1 == len(format) {
			b.WriteByte(format[i])
			continue
		}
		i++
		expanded, known := field(format[i])
		if !known {
			return "", false
		}
		b.WriteString(expanded)
	}
	return b.String(), true
}

// ParseDate reads the dates that date -d and touch -d are mostly given.
func ParseDate(text string) (time.Time, bool) {
	if seconds, err := strconv.ParseInt(strings.TrimPrefix(text, "@"), 10, 64); err == nil && text[0] == '@' {
		return time.Unix(seconds, 0).UTC(), true
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339, "2006-01-02 15:04", "200601021504.05", "200601021504"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC(), true
		}
	}
	return time.Now().UTC(), text == "" || text == "now"
}

// HumanSize writes a size as -h does.
func HumanSize(bytes int64) string {
	size := float64(bytes)
	units := []string{"", "K", "M", "G", "T"}
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	if size < 10 && units[0] != "" {
		return fmt.Sprintf("%.1f%s", size, units[0])
	}
	return fmt.Sprintf("%.0f%s", size, units[0])
}
