package text

import (
	"context"
	"encoding/base64"
	"io"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

func runBase64(_ context.Context, p machine.Process, o progutil.Options) int {
	if o.Has('d') {
		return progutil.CopyEach(p, o.Operands, func(r io.Reader) (io.Reader, error) { return base64.NewDecoder(base64.StdEncoding, r), nil })
	}
	const bytesPerLine = 57
	if o.Value('w') == "0" {
		return progutil.EachText(p, o.Operands, func(_ string, content []byte) { p.Print(base64.StdEncoding.EncodeToString(content)) })
	} else if o.Has('w') {
		return p.NotModelled()
	}
	return progutil.EachText(p, o.Operands, func(_ string, content []byte) {
		for line := range slices.Chunk(content, bytesPerLine) {
			p.Printf("%s\n", base64.StdEncoding.EncodeToString(line))
		}
	})
}
