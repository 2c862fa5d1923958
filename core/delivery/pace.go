package delivery

import (
	"io"
	"time"
)

// pacedWriter sends in bursts, and waits for each to arrive. An upload that filled SSH's
// window would put two megabytes ahead of every call on its connection, which on a thin
// link is seconds. The bursts grow until one adds half a round trip, or leastLag, to a call.
// A thin link is also left idle between them, since other hosts' uploads may share it.
type pacedWriter struct {
	w     io.Writer
	flush func() error // returns once all that was written has arrived
	now   func() time.Time
	sleep func(time.Duration)
}

const (
	leastBurst = 16 << 10
	leastLag   = 15 * time.Millisecond
	patience   = 3 // slow bursts in a row that blame the link, and not a busy processor

	thinPerByte = 160 * time.Nanosecond // 50 Mbit/s
	restsPerLag = 8
)

func (p pacedWriter) Write(data []byte) (sent int, err error) {
	trip, err := p.timed(nil)
	for burst, slow := leastBurst, 0; err == nil && sent < len(data); {
		part := data[sent:min(sent+burst, len(data))]
		var took time.Duration
		if took, err = p.timed(part); err == nil {
			sent += len(part)
		}
		trip = min(trip, took)
		lag := took - trip
		allowed := max(trip/2, leastLag)
		slow++
		switch {
		case lag < allowed/2:
			burst = min(burst*2, len(data))
			slow = 0
		case lag <= allowed:
			slow = 0
		case slow >= patience:
			burst = max(burst/2, leastBurst)
		}
		if lag > thinPerByte*time.Duration(len(part)) {
			p.sleep(restsPerLag * min(lag, allowed))
		}
	}
	return sent, err
}

func (p pacedWriter) timed(data []byte) (time.Duration, error) {
	start := p.now()
	_, err := p.w.Write(data)
	if err == nil {
		err = p.flush()
	}
	return p.now().Sub(start), err
}
