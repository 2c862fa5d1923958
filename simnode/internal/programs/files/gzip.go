package files

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"path"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func compress(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data) // to memory
	_ = w.Close()
	return packed.Bytes()
}

func runGzip(ctx context.Context, p machine.Process, o progutil.Options) int {
	called := path.Base(p.Args[0])
	expand := o.Has('d') || called != "gzip"
	if expand && (o.Has('c') || called == "zcat" || len(o.Operands) == 0) {
		return progutil.CopyEach(p, o.Operands, func(r io.Reader) (io.Reader, error) { return gzip.NewReader(progutil.UntilDone(ctx, r)) })
	}
	return p.EachInput(o.Operands, func(name string, content io.Reader) (err error) {
		if expand {
			if content, err = gzip.NewReader(content); err != nil {
				return err
			}
		}
		data, err := machine.ReadAll(content)
		if !expand {
			data = compress(data)
		}
		if err != nil || o.Has('c') || name == "-" {
			p.Print(string(data))
			return err
		}
		info, _ := p.FS.Stat(name, true)
		target := simutil.Pick(expand, strings.TrimSuffix(name, ".gz"), name+".gz")
		if _, err := p.FS.Stat(target, false); err == nil && (!o.Has('f') || target == name) {
			return system.EEXIST
		} else if err := p.FS.WriteFile(target, data, info.Perm); err != nil || o.Has('k') {
			return err
		}
		return p.FS.Remove(name)
	})
}
