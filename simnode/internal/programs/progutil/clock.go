package progutil

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// SetClock records whether the hardware clock keeps local time.
func SetClock(p machine.Process, local bool) int {
	return p.Save("/etc/adjtime", "0.0 0 0\n0\n"+simutil.Pick(local, "LOCAL\n", "UTC\n"))
}
