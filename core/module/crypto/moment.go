package crypto

import (
	"strconv"
	"strings"
	"time"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// stamp writes a time as results give it.
func stamp(at time.Time) string { return at.UTC().Format("20060102150405Z") }

// nodeTime returns the time by the node's clock, or by ours if it has none.
func nodeTime(t *module.Context) (time.Time, error) {
	answer, err := t.Read(system.Query{Host: true})
	now := answer.Host.Now
	if now.IsZero() {
		now = time.Now()
	}
	return now.UTC().Truncate(time.Second), err
}

var relativeTime = value.LazyRegexp(`^[+-](?:(\d{1,9})[wW])?(?:(\d{1,9})[dD])?(?:(\d{1,9})[hH])?(?:(\d{1,9})[mM])?(?:(\d{1,12})[sS]?)?$`)

// parseMoment reads the value of an option: a time as ASN.1 writes it, or a span from now such as +1w2d.
func parseMoment(option, text string, now time.Time) (time.Time, error) {
	if parts := relativeTime().FindStringSubmatch(text); parts != nil && len(text) > 1 {
		var seconds int64
		for i, unit := range [...]int64{7 * 86400, 86400, 3600, 60, 1} {
			count, _ := strconv.ParseInt(parts[i+1], 10, 64) // what is left out is 0
			seconds += count * unit
		}
		if strings.HasPrefix(text, "-") {
			seconds = -seconds
		}
		return time.Unix(now.Unix()+seconds, 0).UTC(), nil
	}
	if strings.HasPrefix(text, "+") || strings.HasPrefix(text, "-") {
		return time.Time{}, module.Failf(`The timespec "%s" for %s is invalid`, text, option)
	}
	for _, layout := range [...]string{"20060102150405Z0700", "200601021504Z0700"} {
		if at, err := time.Parse(layout, text); err == nil {
			return at.UTC(), nil
		}
	}
	return time.Time{}, module.Failf(`The time spec "%s" for %s is invalid`, text, option)
}
