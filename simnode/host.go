package simnode

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"sync/atomic"

	gossh "golang.org/x/crypto/ssh"

	"shevek/simnode/internal/machine"
)

// Host is a running node.
type Host struct {
	Name string
	Addr netip.AddrPort // once the server listens
	// HostKey is the key that a client should have on file. With the fault ChangedHostKey
	// the node shows another.
	HostKey gossh.PublicKey

	server   *Server
	node     Node
	link     linkFaults
	key      gossh.Signer
	gate     gate
	machine  *machine.Machine // nil for a container
	backend  Backend          // nil for any other
	commands atomic.Int64
}

// ReadFile returns the content of a file on the node.
func (h *Host) ReadFile(path string) ([]byte, error) {
	data, err := h.machine.ReadFile(path)
	return bytes.Clone(data), err
}

// WriteFile writes a file on the node as root, with the folders above it. A new one has mode 0644.
func (h *Host) WriteFile(path string, data []byte) error {
	return h.machine.WriteFile(path, string(data), 0o644)
}

// Running reports whether a service is running on the node.
func (h *Host) Running(service string) bool { return h.machine.Running(service) }

// LoginVersion returns a number to be taken before Shevek starts a session. While it stays the same, a new
// session would be just like that one. It reports false for a container, and if the connection has a fault.
func (h *Host) LoginVersion() (int64, bool) {
	if h.machine == nil || h.link != (linkFaults{}) {
		return 0, false
	}
	return h.machine.LoginVersion(), true
}

// User returns the name of the node's first user, or "" if it lists none.
func (h *Host) User() string {
	if h.backend != nil {
		return h.backend.User()
	}
	if len(h.node.Users) == 0 {
		return ""
	}
	return h.node.Users[0].Name
}

// ClientConfig returns the settings with which a user logs in to the node, and trusts it.
func (h *Host) ClientConfig(user string) *gossh.ClientConfig {
	return &gossh.ClientConfig{User: user, Auth: []gossh.AuthMethod{gossh.PublicKeys(h.server.client)}, HostKeyCallback: gossh.FixedHostKey(h.HostKey)}
}

// Connect logs in to the node, with no socket. The caller must close the client.
func (h *Host) Connect(ctx context.Context, user string) (*gossh.Client, error) {
	socket, err := h.Dial()
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	conn, channels, requests, err := gossh.NewClientConn(socket, h.Name, h.ClientConfig(user))
	if err != nil {
		return nil, errors.Join(ctx.Err(), err)
	}
	return gossh.NewClient(conn, channels, requests), nil
}

// Output is how a command went.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Run logs in and runs a command line with no terminal. The error is for the connection;
// a command that fails has a Status.
func (h *Host) Run(ctx context.Context, user, command string) (Output, error) {
	client, err := h.Connect(ctx, user)
	if err != nil {
		return Output{}, err
	}
	defer client.Close()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	session, err := client.NewSession()
	if err != nil {
		return Output{}, err
	}
	var stdout, stderr bytes.Buffer
	session.Stdout = &stdout
	session.Stderr = &stderr
	err = session.Run(command)
	out := Output{Stdout: stdout.String(), Stderr: stderr.String()}
	if exit, ended := errors.AsType[*gossh.ExitError](err); ended {
		out.Status = exit.ExitStatus()
		err = nil
	} else if err != nil {
		err = errors.Join(ctx.Err(), err)
	}
	return out, err
}
