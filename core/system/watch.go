package system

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
