package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
)

func runLsmod(_ context.Context, p machine.Process) int {
	p.Doubt("lsmod listed only the modules that tasks have loaded")
	return p.Print("Module                  Size  Used by\n" + strings.ReplaceAll(p.Machine.FileText("/proc/modules"), " - Live 0x0", ""))
}
