package services

import (
	"cmp"
	"context"
	"path"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func listUnits(p machine.Process, files bool, o progutil.Options) int {
	p.Doubt("only some of a real host's services are modelled")
	if !o.Flag("no-legend") {
		p.Println(simutil.Pick(files, "UNIT FILE STATE PRESET", "UNIT LOAD ACTIVE SUB DESCRIPTION"))
	}
	for _, u := range allUnits(p) {
		switch active, sub := u.activeState(); {
		case o.Has('t') && path.Ext(u.name) != "."+o.Value('t'):
		case files && (path.Base(u.file) == u.name || u.isScript()):
			p.Printf("%s %s enabled\n", u.name, u.fileState())
		case !files && !strings.Contains(u.name, "@.") && (active != "inactive" || o.Has('a') && u.fileState() == "enabled"):
			p.Printf("%s %s %s %s %[1]s\n", u.name, u.loadState(), active, sub)
		}
	}
	return 0
}

func runSystemctl(ctx context.Context, p machine.Process, o progutil.Options) int {
	verb, names := o.Verb()
	const queries, installs, controls = "show status is-active is-enabled is-failed", "enable disable mask unmask", "start stop restart reload try-restart reload-or-restart"
	switch {
	case o.Flag("version"):
		return p.Println("systemd 257 (257-simulated)\n+PAM")
	case simutil.OneOf(cmp.Or(verb, "list-units"), "list-units list-unit-files") && len(names) == 0:
		return listUnits(p, verb == "list-unit-files", o)
	case verb == "list-jobs":
		return p.Println("No jobs running.")
	case verb == "is-system-running":
		return p.Println("running")
	case verb == "reboot":
		return runReboot(ctx, p, progutil.Options{})
	case !simutil.OneOf(verb, "daemon-reload daemon-reexec") && (len(names) == 0 && verb != "show" || !simutil.OneOf(verb, queries+" "+installs+" "+controls)):
		return p.NotModelled()
	case p.FS.UID != 0 && !simutil.OneOf(verb, queries):
		return p.Complain(1, "Failed to %s %s: %s", verb, findUnit(p, cmp.Or(strings.Join(names, " "), "systemd")).name, needsRoot)
	}
	status := 0
	for _, name := range names {
		u := findUnit(p, name)
		if u.file == "" && verb != "mask" && verb != "unmask" {
			doubtAbsent(p, u.name)
		} else if simutil.OneOf(verb, "status is-active reload try-restart") {
			doubtIdle(p, u.key)
		}
		switch {
		case simutil.OneOf(verb, queries):
			status = cmp.Or(u.query(verb, o), status)
		case simutil.OneOf(verb, controls):
			status = cmp.Or(u.control(ctx, verb), status)
		default:
			status = cmp.Or(u.install(verb), status)
			if status == 0 && o.Flag("now") {
				status = u.control(ctx, simutil.Pick(verb == "enable", "start", "stop"))
			}
		}
	}
	if status != 0 && o.Flag("no-block") {
		p.Doubt("systemctl waited for the job despite --no-block")
	}
	return status
}
