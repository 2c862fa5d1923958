package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runMktemp(_ context.Context, p machine.Process, o progutil.Options) int {
	template, _ := o.Verb()
	if template == "" || o.Has('p') {
		template = cmp.Or(o.Value('p'), p.Getenv("TMPDIR"), "/tmp") + "/" + cmp.Or(template, "tmp.XXXXXXXXXX")
	}
	stem := strings.TrimRight(template, "X")
	if len(template)-len(stem) < 3 {
		return p.NotModelled()
	}
	name := stem + rand.Text()[:min(len(template)-len(stem), 26)]
	if err := p.FS.Make(name, simutil.Pick(o.Has('d'), system.KindDir, system.KindFile), simutil.Pick[system.Perm](o.Has('d'), 0o700, 0o600)); err != nil {
		return p.Failf(1, "failed to create ‘%s’: %v", template, err)
	}
	return p.Println(name)
}
