package packages

import (
	"context"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runApk(_ context.Context, p machine.Process, o progutil.Options) int {
	m := p.Machine
	full := func(r machine.Record) string { return rpmFormat(r, "%{NAME}-%{VERSION}-r%{RELEASE}") }
	verb, names := o.Verb()
	switch {
	case verb == "info" || verb == "version":
		found := m.Matching(names)
		for _, r := range found {
			p.Println(simutil.Pick(o.Has('v') || verb == "version", full(r), r.Name) + simutil.Pick(verb == "version", " = "+r.Version, ""))
		}
		return simutil.StatusOf(len(found) > 0 || !o.Has('e'))
	case !simutil.OneOf(verb, "add del update upgrade"):
		return p.NotModelled()
	case p.FS.UID != 0 && !o.Flag("simulate"):
		return p.Complain(99, "ERROR: Unable to lock database: Permission denied")
	}
	affected, unknown := m.Plan(names, verb == "del")
	if verb != "del" {
		doubtSources(p)
	}
	if unknown != "" {
		doubtUnknown(p, unknown)
		return p.Complain(1, "ERROR: unable to select packages:\n  %s (no such package):\n    required by: world[%[1]s]", unknown)
	}
	for i, r := range affected {
		p.Machine.DoubtPackage(r.Name)
		p.Printf("(%d/%d) %s %s (%s)\n", i+1, len(affected), simutil.Pick(verb == "del", "Purging", "Installing"), r.Name, r.Version)
	}
	if o.Flag("simulate") {
		return 0
	}
	world := simutil.SplitLines(m.FileText(machine.APKWorld))
	for _, name := range names {
		world = append(simutil.Without(world, name), simutil.Pick(verb == "add", []string{name}, nil)...)
	}
	return carryOut(p, affected, verb == "del", o.Flag("purge")) | p.Save(machine.APKWorld, simutil.JoinLines(world))
}
