// Package inside is the part of Shevek that runs in a node's container. It boots the container, makes
// it what the fleet describes, and starts its sessions. The controller reaches it through one
// "docker exec", over whose streams they speak SSH: a session then costs a fork, and not another exec.
package inside

import (
	"io"
	"net"
	"time"

	"shevek/simnode"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/vfs"
)

// Program is where a container has Shevek.
const Program = "/.shevek"

// Command returns the command line that calls Main with args in a container.
func Command(args ...string) []string { return append([]string{Program, "sim", "node"}, args...) }

// The jobs of Main.
const (
	Boot  = "boot"  // be the first process
	Serve = "serve" // answer the controller on the standard streams
	Shell = "shell" // become a shell of the user who is named next
	SFTP  = "sftp"  // be the SFTP server
	hold  = "hold"  // hold the lock of a file for a time
)

// Confined follows Boot, Serve or Shell where CAP_SYS_ADMIN is only for setting the container up.
const Confined = "confined"

// The kinds of channel. The extra data of a session is the name of its user.
const (
	SessionChannel = "session"
	ControlChannel = "control" // one Request and its Reply, as JSON
)

// Request asks for one thing.
type Request struct {
	SetUp          *Plan
	Admit          string // a user, who is given an account if the plan has a guest
	AuthorizedKeys string // a user
	Changes, Mark  bool   // either or both
}

// Reply answers a Request.
type Reply struct {
	Problem, Remedy string
	User            string // after SetUp, the name of the image's user
	Keys            []byte
	Changes         simnode.Changes
}

// Plan is what a container is made into.
type Plan struct {
	User string // the image's, as USER[:GROUP]; "" is root
	// Plain says that sessions start as the engine's exec starts them, for any account. Otherwise
	// they start as under sshd, and only for Accounts and guests.
	Plain bool
	Boots bool // the first process is Boot
	Agent bool // all users start with the agent

	Packages   []string
	Accounts   []machine.Account
	Guest      *machine.Account
	UnixGroups map[string][]string
	Sudoers    string
	Files      []File
	Without    []string // patterns of the names of programs
	Failing    []string
	Mounts     []vfs.Mount // parents first
	Services   []machine.Service
	DpkgLock   time.Duration
}

// Unlimited is a mount's FreeBlocks or FreeInodes if it has no such limit.
const Unlimited = -1

// File is a machine.File whose content need not be text.
type File struct {
	machine.File
	Content []byte
}

// Streams is a connection made of a reader and a writer. It has no address and no deadlines.
type Streams struct {
	io.Reader
	io.WriteCloser
}

// LocalAddr implements net.Conn.
func (Streams) LocalAddr() net.Addr { return &net.UnixAddr{} }

// RemoteAddr implements net.Conn.
func (Streams) RemoteAddr() net.Addr { return &net.UnixAddr{} }

// SetDeadline implements net.Conn.
func (Streams) SetDeadline(time.Time) error { return nil }

// SetReadDeadline implements net.Conn.
func (Streams) SetReadDeadline(time.Time) error { return nil }

// SetWriteDeadline implements net.Conn.
func (Streams) SetWriteDeadline(time.Time) error { return nil }

// Version is what a build of this name calls itself in SSH, so that the controller knows its own.
func Version(build string) string { return "SSH-2.0-shevek " + build }
