package basic

import (
	"context"
	"fmt"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runPs(_ context.Context, p machine.Process, _ progutil.Options) int {
	p.Doubt("ps listed only the running services, in columns of its own")
	lines := []string{"USER PID COMMAND"}
	for i, name := range runningProcesses(p.Machine) {
		lines = append(lines, fmt.Sprintf("root %d %s", i+1, name))
	}
	return p.Print(simutil.JoinLines(lines))
}
