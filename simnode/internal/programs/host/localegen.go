package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runLocaleGen(_ context.Context, p machine.Process, o progutil.Options) int {
	names := simutil.Pick(p.Machine.Spec.Distribution.ID == "ubuntu", o.Operands, nil) // Debian's reads only its file
	for _, row := range p.Machine.Rows("/etc/locale.gen", "", 1) {
		if row[0] != "" && row[0][0] != '#' {
			names = append(names, row[0])
		}
	}
	supported := p.Machine.Rows("/usr/share/i18n/SUPPORTED", "", 1)
	for _, name := range names {
		if simutil.RowWith(supported, 0, name) < 0 {
			p.Doubt("locale-gen took the locale " + name + " for granted")
		}
	}
	return p.Save(machine.LocaleFile, strings.ReplaceAll(simutil.JoinLines(names), ".UTF-8", ".utf8"))
}
