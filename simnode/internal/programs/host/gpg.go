package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runGpg(_ context.Context, p machine.Process, o progutil.Options) int {
	if !o.Flag("with-colons") || len(o.Operands) > 1 {
		return p.NotModelled()
	}
	text, _ := p.Input(strings.Join(o.Operands, ""))
	prints := progutil.Fingerprints(text)
	if prints == nil {
		return p.Failf(2, "no valid OpenPGP data found.")
	}
	for i, id := range prints {
		p.Printf("%s:-:0:0:%s::::::\nfpr:::::::::%s:\n", simutil.Pick(i == 0, "pub", "sub"), id[24:], id)
	}
	return 0
}
