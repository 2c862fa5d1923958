package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runLsbRelease(_ context.Context, p machine.Process, o progutil.Options) int {
	release := map[string]string{}
	for _, row := range p.Machine.Rows("/etc/os-release", "=", 2) {
		release[row[0]] = strings.Trim(row[1], `"`)
	}
	vendor, _, _ := strings.Cut(release["NAME"], " ")
	for _, field := range []struct {
		option      rune
		label, text string
	}{
		{'i', "Distributor ID", vendor},
		{'d', "Description", release["PRETTY_NAME"]},
		{'r', "Release", release["VERSION_ID"]},
		{'c', "Codename", release["VERSION_CODENAME"]},
	} {
		if o.Has(field.option) || o.Has('a') {
			p.Println(simutil.Pick(o.Has('s'), "", field.label+":\t") + field.text)
		}
	}
	return 0
}
