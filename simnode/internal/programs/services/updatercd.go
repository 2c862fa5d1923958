package services

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runUpdateRcD(_ context.Context, p machine.Process, o progutil.Options) int {
	service, rest := o.Verb()
	if len(rest) != 1 || !simutil.OneOf(rest[0], "defaults enable disable") {
		return p.NotModelled()
	} else if p.FS.UID != 0 {
		return p.Failf(1, "error: Permission denied")
	}
	return p.Each([]string{service}, func(service string) error {
		if _, err := p.FS.Stat("/etc/init.d/"+service, true); err != nil {
			doubtAbsent(p, service)
			return err
		} else if rest[0] == "defaults" && p.Machine.Exists("/etc/rc0.d/K01"+service) {
			return nil // links that exist are the administrator's choice
		}
		return p.Machine.SetEnabled(service, rest[0] != "disable")
	})
}
