package host

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runModprobe(_ context.Context, p machine.Process, o progutil.Options) int {
	given, parameters := o.Verb()
	name := strings.ReplaceAll(given, "-", "_")
	loaded := p.Machine.Rows("/proc/modules", "", 1)
	if len(parameters) > 0 {
		p.Doubt("modprobe did not apply " + strings.Join(parameters, " "))
	}
	for _, file := range p.Glob("/etc/modprobe.d/*.conf") {
		if slices.ContainsFunc(progutil.Entries(p, file), func(entry []string) bool {
			return entry[0] != "blacklist" && strings.ReplaceAll(entry[1], "-", "_") == name
		}) {
			p.Doubt("modprobe did not apply " + file)
		}
	}
	switch known := simutil.RowWith(loaded, 0, name) >= 0; {
	case !known && !simutil.OneOf(name, machine.KernelModules) && !p.Machine.Assume("kernel module", name):
		p.Machine.NoteUnmodelled("modprobe")
		return p.Failf(1, "FATAL: Module %s not found in directory /lib/modules/%s", given, p.Machine.Uname().Release)
	case o.Has('n') || known != o.Has('r'):
		return 0
	case p.FS.UID != 0:
		return p.Failf(1, "ERROR: could not %s '%s': Operation not permitted", simutil.Pick(known, "remove", "insert"), name)
	case known:
		return p.Save("/proc/modules", simutil.JoinRows(slices.DeleteFunc(loaded, simutil.Named(name)), " "))
	}
	return p.Save("/proc/modules", simutil.JoinRows(append(loaded, []string{name, "16384 0 - Live 0x0"}), " "))
}
