package simnode

import (
	"context"
	"crypto/ed25519"
	"crypto/subtle"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"

	"shevek/simnode/internal/machine"
)

// Server is a running fleet. Each node listens on a loopback port of its own.
type Server struct {
	// Hosts are the nodes, in the order of the fleet.
	Hosts []*Host
	// ClientKey is the private key that every user takes, in OpenSSH's format.
	ClientKey []byte

	serving sync.WaitGroup
}

// Host is a running node.
type Host struct {
	Name    string
	Addr    netip.AddrPort
	HostKey gossh.PublicKey

	machine  *machine.Machine
	listener net.Listener
	ssh      *ssh.Server
}

// Start boots the fleet. The caller must Close the server.
func Start(fleet Fleet) (*Server, error) {
	client, private, err := newKey()
	if err != nil {
		return nil, err
	}
	block, err := gossh.MarshalPrivateKey(private, "")
	if err != nil {
		return nil, err
	}
	s := &Server{ClientKey: pem.EncodeToMemory(block)}
	for _, node := range fleet.Nodes {
		host, err := boot(node, client.PublicKey())
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("Cannot start the simulated host %s: %w", node.Name, err)
		}
		s.Hosts = append(s.Hosts, host)
		s.serving.Go(func() { _ = host.ssh.Serve(host.listener) }) // it returns when it is closed
	}
	return s, nil
}

// Close drops every connection and stops listening.
func (s *Server) Close() {
	for _, host := range s.Hosts {
		_ = host.listener.Close()
		_ = host.ssh.Close()
	}
	s.serving.Wait()
}

func newKey() (gossh.Signer, ed25519.PrivateKey, error) {
	_, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, nil, err
	}
	signer, err := gossh.NewSignerFromKey(private)
	return signer, private, err
}

func boot(node Node, client gossh.PublicKey) (*Host, error) {
	accounts := make([]machine.Account, len(node.Users))
	for i, user := range node.Users {
		accounts[i] = machine.Account{Name: user.Name, Password: user.Password, Sudo: user.Sudo != SudoNever, SudoPassword: user.Sudo == SudoWithPassword}
	}
	m, err := machine.New(node.Name, accounts, node.Packages)
	for path, content := range node.Files {
		if failure := m.WriteFile(path, content, 0o644); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", path, failure))
		}
	}
	if err != nil {
		return nil, err
	}
	key, _, err := newKey()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	h := &Host{Name: node.Name, Addr: netip.MustParseAddrPort(listener.Addr().String()), HostKey: key.PublicKey(), machine: m, listener: listener}
	h.ssh = &ssh.Server{
		Handler: h.session, HostSigners: []ssh.Signer{key},
		PublicKeyHandler: func(ctx ssh.Context, offered ssh.PublicKey) bool {
			_, known := m.Account(ctx.User())
			return known && ssh.KeysEqual(offered, client)
		},
		PasswordHandler: func(ctx ssh.Context, typed string) bool {
			account, _ := m.Account(ctx.User())
			return account.Password != "" && subtle.ConstantTimeCompare([]byte(typed), []byte(account.Password)) == 1
		},
	}
	return h, nil
}

// session runs a client's command in the node's shell. What it left running in the
// background ends with it.
func (h *Host) session(s ssh.Session) {
	p, ok := h.machine.Login(s.User())
	if !ok {
		_ = s.Exit(1)
		return
	}
	p.Stdin, p.Stdout, p.Stderr = s, &lockedWriter{w: s}, &lockedWriter{w: s.Stderr()}
	if _, _, hasTerminal := s.Pty(); hasTerminal {
		p.Stderr = p.Stdout
	}
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	_ = s.Exit(p.Shell(ctx, s.RawCommand())) // the client may have gone
}

// lockedWriter lets the commands of a pipeline share a stream of an SSH channel.
type lockedWriter struct {
	mu sync.Mutex
	w  io.Writer
}

func (l *lockedWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.w.Write(p)
}

// ReadFile returns the content of a file on the node.
func (h *Host) ReadFile(path string) ([]byte, error) { return h.machine.ReadFile(path) }

// Running reports whether a service is running on the node.
func (h *Host) Running(service string) bool { return h.machine.Running(service) }
