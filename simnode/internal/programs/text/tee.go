package text

import (
	"context"
	"io"
	"os"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runTee(_ context.Context, p machine.Process, o progutil.Options) int {
	text, err := p.Input("")
	return p.Check(err) | p.Print(text) | p.Each(o.Operands, func(name string) error {
		w, err := p.FS.OpenWriter(name, simutil.Pick(o.Has('a'), 0, os.O_TRUNC), 0o666&^p.Umask)
		if err == nil {
			_, err = io.WriteString(w, text)
		}
		return err
	})
}
