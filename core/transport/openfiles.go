package transport

import (
	"net"
	"syscall"
)

// filesOfProgram is what a running program holds open here: its three pipes, and its handle.
const filesOfProgram = 4

// OpenFiles returns about how many of this process's open files a connection takes.
func OpenFiles(conn Conn) int {
	switch conn := conn.(type) {
	case *sshConn:
		return conn.files
	case *masterConn:
		return conn.files
	case *keptConn:
		return conn.files
	case *programConn:
		return 3 * filesOfProgram // a session for the login user, one for root, and an upload
	}
	return 0
}

func filesOf(stream net.Conn) int {
	if t, ok := stream.(*tunnel); ok && t.complaint != nil {
		return filesOfProgram
	} else if _, isSocket := stream.(syscall.Conn); isSocket {
		return 1
	}
	return 0
}
