package basic

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

// runningProcesses are the first one and the running services.
func runningProcesses(m *machine.Machine) []string {
	running := m.RunningNow()
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(running)), func(name string) bool { return !running[name] })
	return append([]string{strings.TrimSpace(m.FileText("/proc/1/comm"))}, simutil.Collect(names, func(name string) string { return simutil.Pick(name == "ssh", "sshd", name) })...)
}

func runPgrep(_ context.Context, p machine.Process, o progutil.Options) int {
	given, _ := o.Verb()
	pattern, err := regexp.Compile(simutil.Pick(o.Has('x'), "^("+given+")$", given))
	if err != nil {
		return p.NotModelled()
	}
	status := 1
	for i, name := range runningProcesses(p.Machine) {
		if pattern.MatchString(name) {
			status = p.Println(strconv.Itoa(i + 1))
		}
	}
	if status != 0 || o.Has('f') {
		p.Doubt("pgrep looked only at the names of the running services")
	}
	return status
}
