package system

import "io"

// Stream is Stdout or Stderr.
type Stream uint8

// The streams.
const (
	Stdout Stream = iota
	Stderr
)

// Watcher sees a piece of a command's output, which it may not keep. The two streams
// may call it at once.
type Watcher func(Stream, []byte)

type watchWriter struct {
	watch  Watcher
	stream Stream
}

func (w watchWriter) Write(p []byte) (int, error) {
	w.watch(w.stream, p)
	return len(p), nil
}

// Reader returns r, and shows w what is read from it. w may be nil.
func (w Watcher) Reader(stream Stream, r io.Reader) io.Reader {
	if w == nil {
		return r
	}
	return io.TeeReader(r, watchWriter{w, stream})
}
