package packages

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runDpkg(_ context.Context, p machine.Process, o progutil.Options) int {
	o.Operands = simutil.Collect(o.Operands, func(name string) string { return strings.TrimSuffix(name, ":"+runtime.GOARCH) })
	format := map[rune]string{'l': `ii  ${Package} ${Version} ${Architecture}\n`, 'W': cmp.Or(o.Value('f'), `${Package}\t${Version}\n`)}
	switch {
	case o.Flag("print-architecture"):
		return p.Println(runtime.GOARCH)
	case o.Flag("set-selections"):
		text, err := p.Input("")
		for pair := range slices.Chunk(strings.Fields(text), 2) {
			err = cmp.Or(err, setSelection(p, pair[0], pair[len(pair)-1]))
		}
		return 2 * p.Check(err)
	case len(o.Set) == 0 && !o.Flag("get-selections"):
		return p.NotModelled()
	}
	doubtInstalled(p, o.Operands)
	if o.Has('W') && strings.Contains(format['W'], "${Version}") {
		p.Doubt("the versions of packages are not modelled")
	}
	for _, r := range p.Machine.Matching(o.Operands) {
		switch {
		case o.Has('s'):
			p.Print(r.Stanza())
		case o.Flag("get-selections"):
			p.Printf("%s\t\t\t\t\t%s\n", r.Name, r.Selection)
		default:
			p.Print(strings.NewReplacer(`\n`, "\n", `\t`, "\t", "${Package}", r.Name, "${binary:Package}", r.Name, "${Version}", r.Version,
				"${Architecture}", runtime.GOARCH, "${Status}", r.Selection+" ok installed", "${db:Status-Status}", "installed", "${Provides}", "", "${Multi-Arch}", "").Replace(format[simutil.Pick(o.Has('l'), 'l', 'W')]))
		}
	}
	status := 0
	for _, name := range o.Operands {
		if len(p.Machine.Matching([]string{name})) == 0 {
			status = p.Complain(simutil.StatusOf(o.Flag("get-selections")), "dpkg-query: no packages found matching %s", name)
		}
	}
	return status
}
