package system

import (
	"fmt"
	"net"
	"time"

	"shevek/core/python/shlex"
)

// LogEntry is a line for a node's system log.
type LogEntry struct {
	Socket   string // on the node
	Facility int    // from 1 to 23. The severity is always info
	Tag      string
	Text     string // one line of at most MaxLogText bytes
}

const info = 6

// MaxLogText keeps an entry within the 8 kB that syslog daemons take by default.
const MaxLogText = 7900

// Log implements Node. It does not use log/syslog, which would wait for ever on a daemon that has stalled.
func (*OS) Log(e LogEntry) {
	line := fmt.Sprintf("<%d>%s %s: %s", e.Facility<<3|info, time.Now().Format(time.Stamp), e.Tag, e.Text)
	conn, err := net.Dial("unixgram", e.Socket)
	if err != nil { // syslog-ng may listen on a stream
		conn, err = net.Dial("unix", e.Socket)
		line += "\n"
	}
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.SetWriteDeadline(time.Now().Add(time.Second))
	_, _ = conn.Write([]byte(line))
}

// Log implements Node. The entry goes ahead of the next request.
func (s *Shell) Log(e LogEntry) {
	s.sendLater(fmt.Sprintf("_log %d.%d %s %s %s", e.Facility<<3, info, shlex.Quote(e.Tag), shlex.Quote(e.Text), shlex.Quote(e.Socket)))
}
