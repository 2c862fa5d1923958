package agent

import (
	"bufio"
	endian "encoding/binary"
	"fmt"
	"io"
	"slices"
	"sync"
)

// A frame on the agent's stream is a header and a payload:
//
//	kind (1 byte) | request id (4) | payload length (4) | payload
//
// Both ends are the same build, so the stream has no version.
type frame struct {
	kind    frameKind
	id      uint32
	payload []byte
}

type frameKind byte

const (
	frameCall    frameKind = iota + 1 // to the agent: a request
	frameData                         // to the agent: the next piece of a request's upload
	frameEnd                          // to the agent: the upload is whole, or the payload says why not
	frameCancel                       // to the agent: stop the request
	framePull                         // from the agent: send the request's upload, or the files of it that the payload lists
	frameFetch                        // from the agent: the next piece of a request's download
	frameOutput                       // from the agent: a system.Stream in one byte, and what a watched command printed to it
	frameBeat                         // from the agent: the request is still going on
	frameReply                        // from the agent: the request's reply
	frameError                        // from the agent: why there is no reply
	frameAsk                          // from the agent: the request is about to make its first change
	frameProceed                      // to the agent: it may
	frameBatch                        // to the agent: a Batch, whose requests have this id and those after it
	frameNotMade                      // from the agent: its batch has stopped before this request
	frameLog                          // to the agent: a request of which only the Log counts, and that has no reply
)

const (
	headerSize  = 9
	maxRequest  = 1 << 30
	uploadPiece = 256 << 10
)

// frameWriter sends each frame in one write. It is safe for concurrent use.
type frameWriter struct {
	mu    sync.Mutex
	w     io.Writer
	limit int // of a payload
}

func (fw *frameWriter) send(kind frameKind, id uint32, payload []byte) error {
	if len(payload) > fw.limit {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(payload), fw.limit)
	}
	return fw.sendInPlace(kind, id, append(make([]byte, headerSize, headerSize+len(payload)), payload...))
}

// sendInPlace sends a payload that follows headerSize spare bytes.
func (fw *frameWriter) sendInPlace(kind frameKind, id uint32, b []byte) error {
	b[0] = byte(kind)
	endian.BigEndian.PutUint32(b[1:], id)
	endian.BigEndian.PutUint32(b[5:], uint32(len(b)-headerSize))
	fw.mu.Lock()
	defer fw.mu.Unlock()
	_, err := fw.w.Write(b)
	return err
}

// readFrame takes memory only as the payload arrives, whatever the header claims.
// The payload reuses spare if it fits.
func readFrame(r *bufio.Reader, spare []byte, limit int) (frame, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return frame{}, err
	}
	f := frame{kind: frameKind(header[0]), id: endian.BigEndian.Uint32(header[1:]), payload: spare[:0]}
	size := int(endian.BigEndian.Uint32(header[5:]))
	if f.kind < frameCall || f.kind > frameLog || size > limit {
		return frame{}, fmt.Errorf("the agent's stream is damaged at %q", header)
	}
	for len(f.payload) < size {
		have := len(f.payload)
		more := min(size-have, max(have, 1<<18))
		f.payload = slices.Grow(f.payload, more)[:have+more]
		if _, err := io.ReadFull(r, f.payload[have:]); err != nil {
			return frame{}, err
		}
	}
	return f, nil
}
