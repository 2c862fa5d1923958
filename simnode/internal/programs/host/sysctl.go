package host

import (
	"context"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runSysctl(_ context.Context, p machine.Process, o progutil.Options) int {
	settings := o.Operands
	status := 0
	if o.Has('a') {
		p.Doubt("sysctl listed only the commonest kernel settings")
		_ = p.Walk("/proc/sys", true, func(file string, info system.Info) error { // a missing tree lists nothing
			settings = append(settings, simutil.Pick(info.Kind == system.KindFile, []string{strings.TrimPrefix(file, "/proc/sys/")}, nil)...)
			return nil
		})
	} else if o.Has('p') || o.Flag("system") {
		files := simutil.Pick(len(settings) > 0, settings, append(simutil.Pick(o.Has('p'), nil, p.Glob("/etc/sysctl.d/*.conf")), "/etc/sysctl.conf"))
		settings = nil
		status = progutil.EachText(p, files, func(_ string, content []byte) { settings = append(settings, simutil.SplitLines(string(content))...) })
	}
	for _, setting := range settings {
		name, text, write := strings.Cut(strings.TrimSpace(setting), "=")
		name = strings.TrimSpace(name)
		if name == "" || name[0] == '#' || name[0] == ';' {
			continue
		}
		file := "/proc/sys/" + strings.ReplaceAll(name, ".", "/")
		switch known := p.Machine.Exists(file) || write && p.Machine.Assume("kernel setting", name); {
		case !known && o.Has('e'):
			p.Doubt("the kernel setting " + name + " is not modelled, and a real host may have it")
		case !known:
			p.Machine.NoteUnmodelled("sysctl")
			status = p.Failf(1, "cannot stat %s: No such file or directory", file)
		case write && p.FS.UID != 0:
			status = p.Failf(1, "permission denied on key %q", name)
		case write && simutil.IsID(strings.TrimSpace(p.Machine.FileText(file))) && strings.Trim(text, "-0123456789 \t") != "":
			status = p.Failf(1, "setting key %q: Invalid argument", name)
		default:
			if write {
				status |= p.Save(file, strings.Join(strings.Fields(text), "\t")+"\n")
			}
			if !o.Has('q') {
				p.Print(simutil.Pick(o.Has('n'), "", strings.ReplaceAll(name, "/", ".")+" = ") + p.Machine.FileText(file))
			}
		}
	}
	return status
}
