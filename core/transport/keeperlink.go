package transport

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"
)

// A link is one connection to the keeper's socket, and stands for one connection to a host. It
// opens with a byte that may carry open files. SSH's connection protocol follows in the clear, so
// the host's channels are the link's, and all else is a global request that holds JSON. Both ends
// are the same build.

// What a command asks of the keeper.
const (
	takeRequest    = "take"    // keptID, for a keptReply
	reserveRequest = "reserve" // loginRoute: make room for the login that follows
	logInRequest   = "log-in"  // negotiation, for a *loginFailure
	adoptRequest   = "adopt"   // the folder of an OpenSSH master of ours
	keepRequest    = "keep"    // keepTerms. Without it a connection ends with its link
	endRequest     = "end"     // the Name of a keptID
	pingRequest    = "keepalive@openssh.com"

	// tunnelChannel has a jump host connect onwards, for a login that names the tunnel's token.
	tunnelChannel = "tunnel@shevek"
	// closeRequest stands for closing a channel, which x/crypto would confirm before the host has.
	closeRequest = "close@shevek"
)

// What the keeper asks of a command during a login.
const (
	hostKeyRequest   = "host-key"  // the key
	nextRequest      = "next"      // serverState, for an attemptReply
	signRequest      = "sign"      // signing, for an ssh.Signature
	passwordRequest  = "password"  // nothing, for the password
	challengeRequest = "challenge" // challenge, for the answers
)

// keptID says which connection is meant.
type keptID struct {
	Name     string // the same for all connections of one user to one server
	Settings string // a digest of all else that decided the login
}

type keptReply struct{ Found, ForwardsAgent bool }

type keepTerms struct {
	keptID
	Lifetime      time.Duration // when idle; 0 is no limit
	AliveInterval time.Duration
	ForwardsAgent bool
}

// loginRoute completes the files of a link, which are a socket, a program's output and input, or none.
type loginRoute struct {
	KeepAlive bool   // of the socket
	Proxy     int    // the program's process id
	Tunnel    string // with no file, the token of a tunnelChannel
}

type tunnelSpec struct {
	Token string
	Route tcpRoute
}

// tcpRoute is the payload of RFC 4254, section 7.2.
type tcpRoute struct {
	Host       string
	Port       uint32
	Origin     string
	OriginPort uint32
}

type loginFailure struct {
	Text           string
	Declined       bool // the command's own answer ended it
	Mismatch       *ssh.AlgorithmNegotiationError
	Spoke, Greeted bool
}

type serverState struct {
	Version string
	Allowed []string
}

type attemptReply struct {
	Method     string
	Key        []byte
	Algorithms []string
}

type signing struct {
	Data      []byte
	Algorithm string
}

type challenge struct {
	Name, Instruction string
	Questions         []string
	Echoed            []bool
}

// declinedError is the other end's refusal of a request.
type declinedError string

func (e declinedError) Error() string { return string(e) }

// ask makes a request, and reads its reply into result.
func ask[Result any](link ssh.Conn, name string, argument any) (result Result, err error) {
	payload, _ := json.Marshal(argument) // no message has a type that can fail
	granted, reply, err := link.SendRequest(name, true, payload)
	if err != nil {
		return result, err
	} else if !granted {
		return result, declinedError(reply)
	}
	return result, json.Unmarshal(reply, &result)
}

// nothing is the argument or the result of a request that has none.
type nothing = *struct{}

// respond answers a request with what handle makes of its argument, and returns handle's error.
func respond[Argument, Result any](request *ssh.Request, handle func(Argument) (Result, error)) error {
	var argument Argument
	var result Result
	err := json.Unmarshal(request.Payload, &argument)
	if err == nil {
		result, err = handle(argument)
	}
	reply, _ := json.Marshal(result)
	if err != nil {
		reply = []byte(err.Error())
	}
	_ = request.Reply(err == nil, reply) // a link that has ended shows in its requests
	return err
}

// clearConn has x/crypto speak the connection protocol in the clear. That does so only with an
// OpenSSH master, so each end of a link plays the master's part of the opening to itself.
type clearConn struct {
	net.Conn
	opening  []byte
	buffered io.Reader
}

func (c *clearConn) Read(p []byte) (int, error) {
	if len(c.opening) == 0 {
		return c.buffered.Read(p)
	}
	n := copy(p, c.opening)
	c.opening = c.opening[n:]
	return n, nil
}

func (c *clearConn) Write(p []byte) (int, error) {
	if len(c.opening) > 0 {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

// newLink starts the protocol at either end of a link.
func newLink(stream net.Conn) (sshPeer, error) {
	const proxyGranted = 0x8000000f // from OpenSSH's PROTOCOL.mux
	return joinStream(&clearConn{Conn: stream, opening: masterOpening(proxyGranted), buffered: bufio.NewReaderSize(stream, 2048)})
}

// sendFiles opens a link. The files stay open here too.
func sendFiles(socket *net.UnixConn, files []syscall.Conn) error {
	var descriptors []int
	for _, file := range files {
		raw, err := file.SyscallConn()
		if err != nil {
			return err
		}
		if err := raw.Control(func(fd uintptr) { descriptors = append(descriptors, int(fd)) }); err != nil {
			return err
		}
	}
	var rights []byte
	if descriptors != nil {
		rights = unix.UnixRights(descriptors...)
	}
	_, _, err := socket.WriteMsgUnix([]byte{0}, rights, nil)
	return err
}

// receiveFiles is the other end of sendFiles.
func receiveFiles(socket *net.UnixConn) (files []*os.File, err error) {
	control := make([]byte, unix.CmsgSpace(2*4))
	_, size, _, _, err := socket.ReadMsgUnix(make([]byte, 1), control)
	if err != nil || size == 0 {
		return nil, err
	}
	header, data, _, err := unix.ParseOneSocketControlMessage(control[:size])
	if err != nil {
		return nil, err
	}
	descriptors, err := unix.ParseUnixRights(&unix.SocketControlMessage{Header: header, Data: data})
	for _, fd := range descriptors {
		files = append(files, os.NewFile(uintptr(fd), "connection"))
	}
	return files, err
}

// checkPeer fails unless the other end of a socket is a process of this user's.
func checkPeer(socket *net.UnixConn) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var uid int
	controlErr := raw.Control(func(fd uintptr) { uid, err = peerUID(int(fd)) })
	if err := errors.Join(controlErr, err); err != nil {
		return err
	}
	if uid != os.Geteuid() {
		return errors.New("the socket is another user's")
	}
	return nil
}

// hasHungUp reports whether the other end of a socket has closed it, even if that is yet to be read.
func hasHungUp(socket *net.UnixConn) bool {
	raw, err := socket.SyscallConn()
	if err != nil {
		return true
	}
	polled := []unix.PollFd{{Events: unix.POLLIN}}
	err = raw.Control(func(fd uintptr) {
		polled[0].Fd = int32(fd)
		_, _ = unix.Poll(polled, 0)
	})
	return err != nil || polled[0].Revents&unix.POLLHUP != 0
}
