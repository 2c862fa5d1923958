package services

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runTimedatectl(_ context.Context, p machine.Process, o progutil.Options) int {
	verb, rest := o.Verb()
	switch setting := strings.Join(rest, " "); {
	case verb == "" || verb == "status":
		p.Printf("                Time zone: %s (UTC, +0000)\n          RTC in local TZ: %s\n", strings.TrimPrefix(p.Real("/etc/localtime"), machine.Zoneinfo),
			simutil.Pick(simutil.OneOf("LOCAL", p.Machine.FileText("/etc/adjtime")), "yes", "no"))
		return 0
	case !simutil.OneOf(verb, "set-timezone set-local-rtc"):
		return p.NotModelled()
	case p.FS.UID != 0:
		return p.Complain(1, "Failed to set time zone: %s", needsRoot)
	case verb == "set-local-rtc":
		return progutil.SetClock(p, simutil.OneOf(setting, "yes true 1"))
	case !p.Machine.Exists(machine.Zoneinfo + setting):
		p.DoubtPath(machine.Zoneinfo+setting, false)
		return p.Complain(1, "Failed to set time zone: Invalid or not installed time zone '%s'", setting)
	default:
		return p.Check(p.Relink(".."+machine.Zoneinfo+setting, "/etc/localtime"))
	}
}
