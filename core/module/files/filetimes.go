package files

import (
	"time"

	"shevek/core/module"
	"shevek/core/python/timefmt"
	"shevek/core/system"
)

// stamp reads "now", "preserve", or a time in the node's zone.
func stamp(t *module.Context, text, format string) (system.Stamp, error) {
	if text == "now" || text == "preserve" {
		return system.Stamp{Now: text == "now"}, nil
	}
	a, err := t.Read(system.Query{Host: true, Process: true, Paths: []system.PathQuery{{Path: "/etc/localtime", Content: true}}})
	if err != nil {
		return system.Stamp{}, err
	}
	zone := module.NodeZone(a.Host, a.Process.Env, a.Paths[0].Data)
	f, err := timefmt.Strptime(text, format, zone)
	if err != nil {
		return system.Stamp{}, module.Failf("Error while obtaining timestamp for time %s using format %s: %v", text, format, err)
	}
	return system.Stamp{Time: time.Date(f.Year, f.Month, f.Day, f.Hour, f.Minute, f.Second, 0, zone)}, nil
}
