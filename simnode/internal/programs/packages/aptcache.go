package packages

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runAptCache(_ context.Context, p machine.Process, o progutil.Options) int {
	switch verb, names := o.Verb(); verb {
	case "pkgnames":
		p.Doubt("only some of a real host's packages are modelled")
		p.Print(simutil.JoinLines(slices.Sorted(maps.Keys(p.Machine.Catalog()))))
	case "policy":
		for _, name := range names {
			pkg, known := p.Machine.Available(name)
			if !known {
				doubtUnknown(p, name)
			} else {
				p.Machine.DoubtPackage(name)
				installed := p.Machine.Record(name).Version
				p.Printf("%s:\n  Installed: %s\n  Candidate: %s\n  Version table:\n %s %[3]s 500\n        500 simulated Packages\n",
					name, cmp.Or(installed, "(none)"), pkg.Version, simutil.Pick(installed == "", "   ", "***"))
			}
		}
	case "showpkg": // nothing is provided by another package
	default:
		return p.NotModelled()
	}
	return 0
}
