package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runLocaleGen(_ context.Context, p machine.Process, o progutil.Options) int {
	names := o.Operands
	for _, row := range p.Machine.Rows("/etc/locale.gen", "", 1) {
		if row[0] != "" && row[0][0] != '#' {
			names = append(names, row[0])
		}
	}
	return p.Save(machine.LocaleFile, strings.ReplaceAll(simutil.JoinLines(names), ".UTF-8", ".utf8"))
}
