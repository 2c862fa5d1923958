package delivery

import (
	"bytes"
	"math/rand/v2"
	"testing"
	"time"
)

// thinLink is a link with a clock of its own.
type thinLink struct {
	trip, perMB time.Duration
	clock       time.Time
	arrived     bytes.Buffer
	queued      int
	longest     time.Duration // that a call would have queued behind the data
}

func (l *thinLink) Write(p []byte) (int, error) {
	l.queued += len(p)
	return l.arrived.Write(p)
}

func (l *thinLink) flush() error {
	busy := l.perMB * time.Duration(l.queued) / 1e6
	l.clock, l.queued, l.longest = l.clock.Add(l.trip+busy), 0, max(l.longest, busy)
	return nil
}

func (l *thinLink) now() time.Time        { return l.clock }
func (l *thinLink) sleep(d time.Duration) { l.clock = l.clock.Add(d) }

func TestPacedUploadLeavesRoomForCalls(t *testing.T) {
	const ms = time.Millisecond
	data := make([]byte, 9e6)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	for name, test := range map[string]struct{ trip, perMB, longest, least, most time.Duration }{
		"10 Mbit/s":        {ms, 800 * ms, 15 * ms, 60_000 * ms, 70_000 * ms},
		"10 Mbit/s, 50 ms": {50 * ms, 800 * ms, 25 * ms, 60_000 * ms, 100_000 * ms},
		"1 Gbit/s, 50 ms":  {50 * ms, 8 * ms, 25 * ms, 0, 1000 * ms},
	} {
		link := &thinLink{trip: test.trip, perMB: test.perMB}
		n, err := pacedWriter{link, link.flush, link.now, link.sleep}.Write(data)
		if n != len(data) || err != nil || !bytes.Equal(link.arrived.Bytes(), data) {
			t.Errorf("%s: sent %d of %d bytes: %v", name, n, len(data), err)
		}
		if total := link.clock.Sub(time.Time{}); link.longest > test.longest || total < test.least || total > test.most {
			t.Errorf("%s: a call could wait %v, and the upload took %v", name, link.longest, total)
		}
	}
}
