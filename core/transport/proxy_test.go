package transport

import "testing"

type brokenConn struct {
	Local
	closed bool
}

func (*brokenConn) Alive() bool { return false }

func (c *brokenConn) Close() error {
	c.closed = true
	return nil
}

func TestBrokenJumpConnectionIsClosed(t *testing.T) {
	broken := &brokenConn{}
	jump := &jumpHost{conn: broken}
	if _, err := jump.connect(t.Context(), &Client{}, Target{Host: "not a name"}); err == nil || !broken.closed {
		t.Errorf("got %v; the old connection is closed: %v", err, broken.closed)
	}
}
