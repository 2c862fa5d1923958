package module

import (
	"strings"
	"time"

	"shevek/core/python"
	"shevek/core/python/timefmt"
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
	zone := nodeZone(a.Host, a.Process.Env, a.Paths[0].Data)
	f, err := timefmt.Strptime(text, format, zone)
	if err != nil {
		return system.Stamp{}, failf("Error while obtaining timestamp for time %s using format %s: %v", text, format, err)
	}
	return system.Stamp{Time: time.Date(f.Year, f.Month, f.Day, f.Hour, f.Minute, f.Second, 0, zone)}, nil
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
