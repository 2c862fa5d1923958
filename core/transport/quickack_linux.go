package transport

import (
	"net"
	"syscall"
)

// quickAckConn acknowledges what arrives at once. Without a terminal, sshd holds a small
// packet back until the one before is acknowledged, which Linux puts off for 40 ms.
type quickAckConn struct {
	*net.TCPConn
	raw syscall.RawConn
}

func withQuickAck(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	return quickAckConn{tcp, raw}
}

func (c quickAckConn) Read(p []byte) (int, error) {
	_ = c.raw.Control(func(fd uintptr) { // the kernel forgets the option again and again
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1)
	})
	return c.TCPConn.Read(p)
}
