package basic

import (
	"context"
	"fmt"
	"time"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runUptime(_ context.Context, p machine.Process, _ progutil.Options) int {
	now := time.Now().UTC().Format(time.TimeOnly)
	minutes := int(time.Since(p.Machine.Booted).Minutes())
	return p.Println(fmt.Sprintf(" %s up %d min,  1 user,  load average: 0.00, 0.00, 0.00", now, minutes))
}
