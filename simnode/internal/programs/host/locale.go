package host

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runLocale(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Has('a') {
		return p.NotModelled()
	}
	return p.Print("C\nC.utf8\nPOSIX\n" + p.Machine.FileText(machine.LocaleFile))
}
