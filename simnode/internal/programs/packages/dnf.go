package packages

import (
	"cmp"
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runDnf(_ context.Context, p machine.Process, o progutil.Options) int {
	verb, names := o.Verb()
	switch {
	case !simutil.OneOf(verb, "install remove upgrade update autoremove makecache clean check-update") || strings.ContainsAny(strings.Join(names, ""), "@/*<>="):
		return p.NotModelled()
	case p.FS.UID != 0 && verb != "check-update":
		return p.Complain(1, "Error: This command has to be run with superuser privileges (under the root user on most systems).")
	case verb != "install" && verb != "remove":
		doubtUpgrade(p, verb, names)
		names = nil // all that is installed is the latest
	}
	doubtOptions(p, o, "cacheonly enablerepo disablerepo enableplugin disableplugin")
	if verb != "remove" && verb != "clean" {
		doubtSources(p)
	}
	for _, setting := range o.Long["setopt"] {
		if name, _, _ := strings.Cut(setting, "="); !simutil.OneOf(name, "install_weak_deps clean_requirements_on_remove localpkg_gpgcheck best sslverify") {
			p.Doubt("the setting " + name + " of dnf is not modelled")
		}
	}
	affected, unknown := p.Machine.Plan(names, verb == "remove")
	if unknown != "" && verb == "install" {
		doubtUnknown(p, unknown)
		p.Println("No match for argument: " + unknown)
		return p.Complain(1, "Error: Unable to find a match: %s", unknown)
	} else if len(affected) == 0 {
		return p.Println("Dependencies resolved.\nNothing to do.\nComplete!")
	}
	p.Println("Dependencies resolved.\n" + simutil.Pick(verb == "install", "Installing:", "Removing:"))
	for _, r := range affected {
		epoch, _, _ := versionParts(r)
		p.Println(rpmFormat(r, " %{NAME} %{ARCH} "+simutil.Pick(epoch == "", "", epoch+":")+"%{VERSION}-%{RELEASE} simulated 1 k"))
	}
	if !o.Has('y') {
		for _, r := range affected {
			p.Machine.DoubtPackage(r.Name)
		}
		return p.Complain(1, "Operation aborted.")
	}
	return cmp.Or(carryOut(p, affected, verb == "remove", false), p.Println("\nComplete!"))
}
