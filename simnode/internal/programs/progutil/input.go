package progutil

import (
	"bytes"
	"context"
	"io"

	"shevek/simnode/internal/machine"
)

// UntilDone returns a reader that ends with ctx.
func UntilDone(ctx context.Context, r io.Reader) io.Reader { return untilDone{ctx, r} }

type untilDone struct {
	ctx context.Context
	io.Reader
}

func (u untilDone) Read(p []byte) (int, error) {
	if err := u.ctx.Err(); err != nil {
		return 0, err
	}
	return u.Reader.Read(p)
}

// CopyEach writes each input to standard output through the reader that wrap makes.
func CopyEach(p machine.Process, paths []string, wrap func(io.Reader) (io.Reader, error)) int {
	return p.EachInput(paths, func(_ string, content io.Reader) error {
		content, err := wrap(content)
		if err == nil {
			_, err = io.CopyBuffer(struct{ io.Writer }{p.Stdout}, struct{ io.Reader }{content}, make([]byte, bufferFor(content))) // plain reads and writes
		}
		return err
	})
}

// bufferFor returns the size of a buffer for copying r, which is small for a small file.
func bufferFor(r io.Reader) int {
	const largest = 32 << 10
	if file, ok := r.(*bytes.Reader); ok {
		return min(file.Len()+1, largest)
	}
	return largest
}

// EachText is EachInput for programs that need all of the content.
func EachText(p machine.Process, paths []string, do func(name string, content []byte)) int {
	return p.EachInput(paths, func(name string, content io.Reader) error {
		data, err := machine.ReadAll(content)
		do(name, data)
		return err
	})
}
