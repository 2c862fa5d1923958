package module

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"shevek/core/python"
	"shevek/core/system"
)

// fileTimes is the times that the file module is to set.
type fileTimes struct {
	access, modification system.Stamp
}

// plan returns the change that gives a file the times, if it lacks them.
func (ft fileTimes) plan(path string, info *system.Info, diff *stateDiff) []system.Change {
	differs := func(key string, have time.Time, want system.Stamp) bool {
		if want.Now {
			want.Time = time.Now()
		} else if want.IsZero() || want.Time.Equal(have) {
			return false
		}
		diff.note(key, seconds(have), seconds(want.Time))
		return true
	}
	modified, accessed := differs("mtime", info.Mtime, ft.modification), differs("atime", info.Atime, ft.access)
	if !modified && !accessed {
		return nil
	}
	return []system.Change{system.Chtimes{Path: path, Atime: ft.access, Mtime: ft.modification}}
}

// stamp reads "now", "preserve", or a time in the node's zone.
func (t *task) stamp(text, format string) (system.Stamp, error) {
	if text == "now" || text == "preserve" {
		return system.Stamp{Now: text == "now"}, nil
	}
	a, err := t.read(system.Query{Host: true, Process: true, Paths: []system.PathQuery{{Path: "/etc/localtime", Content: true}}})
	if err != nil {
		return system.Stamp{}, err
	}
	at, err := parseTime(text, format, nodeZone(a.Host, a.Process.Env, a.Paths[0].Data))
	if err != nil {
		return system.Stamp{}, failf("Error while obtaining timestamp for time %s using format %s: %v", text, format, err)
	}
	return system.Stamp{Time: at}, nil
}

// nodeZone returns the node's zone with its rules for summer time, if they can
// be had.
func nodeZone(host system.Host, env []string, localtime []byte) *time.Location {
	if name, set := python.LookupEnv(env, "TZ"); set {
		if zone, err := time.LoadLocation(strings.TrimPrefix(name, ":")); err == nil {
			return zone
		}
	} else if zone, err := time.LoadLocationFromTZData("Local", localtime); err == nil {
		return zone
	}
	return host.Now.Location()
}

// parseTime is Python's strptime, for the directives of a date and a time of day.
func parseTime(text, format string, zone *time.Location) (time.Time, error) {
	patterns := map[string]string{
		"Y": `\d{4}`, "y": `\d\d`, "m": `1[0-2]|0?[1-9]`, "d": `3[01]|[12]\d|[0 ]?[1-9]`, "H": `2[0-3]|[01]?\d`,
		"I": `1[0-2]|0?[1-9]`, "p": `[ap]m`, "M": `[0-5]?\d`, "S": `6[01]|[0-5]?\d`, "f": `\d{1,6}`,
		"b": `[a-z]{3}`, "B": `[a-z]+`, "a": `[a-z]{3}`, "A": `[a-z]+`, "z": `Z|[+-]\d\d:?\d\d`, "Z": `[a-z]+`,
	}
	var unknown string
	pattern := regexp.MustCompile(`%.|\s+|.`).ReplaceAllStringFunc(format, func(piece string) string {
		directive, isDirective := strings.CutPrefix(piece, "%")
		switch {
		case strings.TrimSpace(piece) == "":
			return `\s+`
		case !isDirective || directive == "%":
			return regexp.QuoteMeta(directive)
		case patterns[directive] == "":
			unknown = piece
			return ""
		}
		return "(?P<" + directive + ">" + patterns[directive] + ")"
	})
	re, err := regexp.Compile("(?i)^" + pattern + "$")
	if unknown != "" || err != nil {
		return time.Time{}, fmt.Errorf("Shevek does not support the directive %s", unknown)
	}
	mismatch := fmt.Errorf("time data '%s' does not match format '%s'", text, format)
	match := re.FindStringSubmatch(text)
	if match == nil {
		return time.Time{}, mismatch
	}
	n := map[string]int{"Y": 1900, "m": 1, "d": 1}
	for i, name := range re.SubexpNames() {
		number, _ := strconv.Atoi(strings.TrimSpace(match[i]))
		switch name {
		case "y":
			n["Y"] = 1969 + (number+31)%100
		case "I":
			n["H"] += number % 12
		case "p":
			if strings.EqualFold(match[i], "pm") && strings.Contains(format, "%I") {
				n["H"] += 12
			}
		case "b", "B":
			month, err := time.Parse(map[string]string{"b": "Jan", "B": "January"}[name], match[i])
			if err != nil {
				return time.Time{}, mismatch
			}
			n["m"] = int(month.Month())
		default:
			n[name] = number
		}
	}
	at := time.Date(n["Y"], time.Month(n["m"]), n["d"], n["H"], n["M"], n["S"], 0, zone)
	if int(at.Month()) != n["m"] {
		return time.Time{}, fmt.Errorf("day is out of range for month")
	}
	return at, nil
}
