package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/crypto/ssh"

	"shevek/core/python/shlex"
)

// openSSH returns the path of OpenSSH's client.
func (o *options) openSSH() (string, error) {
	path, err := exec.LookPath(cmp.Or(o.target.Executable, "ssh"))
	if errors.Is(err, exec.ErrDot) {
		err = nil
	}
	return path, err
}

// hasMaster reports whether the user keeps a master connection to the host.
func (o *options) hasMaster() bool {
	if o.controlPath == "" {
		return false
	}
	conn, err := net.Dial("unix", o.controlPath)
	return err == nil && conn.Close() == nil
}

// sshProgram runs OpenSSH's client for one host.
type sshProgram struct {
	opts *options
	path string
	env  []string
	dir  string // ours alone; holds the master's socket
}

func (p *sshProgram) socket() string { return filepath.Join(p.dir, "s") }

// command returns "ssh OPTIONS HOST REMOTE". Wrappers take its last two words for those.
// Our options go first, so that they win, and our flags last, for the same reason.
func (p *sshProgram) command(ctx context.Context, flags []string, remote ...string) *exec.Cmd {
	lead := []string{"-o", "ControlMaster=auto", "-o", "ControlPersist=5", "-o", "ControlPath=" + p.socket()}
	cmd := exec.CommandContext(ctx, p.path, slices.Concat(lead, p.opts.args, flags, []string{p.opts.target.Host}, remote)...)
	cmd.Env = p.env
	return cmd
}

// connectOpenSSH has OpenSSH log in and stay as a master. Commands then go through its
// socket as channels of ours, so none costs a process. The master ends when that
// socket has had no client for five seconds, even if we are killed. If the connection is to
// be kept, that client is the keeper.
func (c *Client) connectOpenSSH(ctx context.Context, opts *options) (_ Conn, err error) {
	p := &sshProgram{opts: opts, env: c.Env}
	if p.path, err = opts.openSSH(); err != nil {
		return nil, &UnreachableError{Reason: fmt.Sprintf("OpenSSH's client is needed for %s, but cannot be run: %v", opts.needsOpenSSH, err)}
	}
	done, err := c.takeTurn(ctx, opts, true)
	if err != nil {
		return nil, err
	}
	defer done()
	c.notice(opts.target, 1, "using %s for %s", p.path, opts.needsOpenSSH)
	base, err := filepath.Abs(os.TempDir())
	if err != nil || len(base) > 50 { // a socket's path must be short
		base = "/tmp"
	}
	if p.dir, err = os.MkdirTemp(base, "shevek-ssh"); err != nil {
		return nil, err
	}
	if err := p.logIn(ctx); err != nil {
		p.release()
		return nil, err
	}
	// ssh adds X11 only to the sessions that it opens itself, and a wrapper may keep no master.
	if _, err := os.Stat(p.socket()); err == nil && opts.keeps() && !opts.forwardX11 {
		if link := c.handOver(ctx, opts, nil, adoptRequest, p.dir); link != nil {
			return link.keep(ctx, c, opts, opts.forwardAgent != ""), nil
		}
	}
	if conn, err := c.joinMaster(ctx, p.socket(), opts); err == nil && !opts.forwardX11 {
		return &masterConn{sshConn: conn, release: sync.OnceFunc(p.release)}, nil
	} else if err == nil {
		_ = conn.Close()
	}
	return &programConn{command: p.session, release: p.release, lost: func(status int) bool { return status == 255 }}, nil
}

func (p *sshProgram) logIn(ctx context.Context) error {
	// A file, because the master would hold a pipe open.
	said, err := os.Create(filepath.Join(p.dir, "stderr"))
	if err != nil {
		return err
	}
	defer said.Close()
	cmd := p.command(ctx, []string{"-T"}, "exit 0")
	if p.opts.target.jumps > 0 { // a jump host may allow no commands
		cmd = p.command(ctx, []string{"-N", "-f"})
	}
	if p.opts.target.Password != "" {
		forget, err := p.offerPassword(cmd)
		if err != nil {
			return err
		}
		defer forget()
	}
	cmd.Stderr = said
	// Any status but 255 is the login shell's, which the first command will report.
	err = cmd.Run()
	if cmd.ProcessState != nil && cmd.ProcessState.Exited() && cmd.ProcessState.ExitCode() != 255 {
		return nil
	}
	text, _ := io.ReadAll(io.NewSectionReader(said, 0, 64<<10))
	return &UnreachableError{Reason: cmp.Or(strings.TrimSpace(string(text)), err.Error())}
}

// offerPassword gives cmd an SSH_ASKPASS that reads the password from a named pipe, so
// that it is in no file, argument or environment.
func (p *sshProgram) offerPassword(cmd *exec.Cmd) (forget func(), err error) {
	const methods = 3 // that may each ask once: a PIN, keyboard-interactive and password
	t := p.opts.target
	fifo := filepath.Join(p.dir, "secret")
	askpass := filepath.Join(p.dir, "askpass")
	script := fmt.Sprintf("#!/bin/sh\ncase $1 in *%s*) IFS= read -r s <%s && [ -n \"$s\" ] && printf '%%s\\n' \"$s\";; *) exit 1;; esac\n",
		shlex.Quote(t.passwordPrompt()), shlex.Quote(fifo))
	if err := errors.Join(syscall.Mkfifo(fifo, 0o600), writeProgram(askpass, script)); err != nil {
		return nil, err
	}
	pipe, err := os.OpenFile(fifo, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	// Empty lines follow, so that a further question is refused and does not wait.
	go func() { _, _ = pipe.WriteString(strings.Repeat(t.Password+"\n", methods) + strings.Repeat("\n", 100)) }()
	cmd.Env = append(cmd.Environ(), "SSH_ASKPASS="+askpass, "SSH_ASKPASS_REQUIRE=force")
	return func() {
		_ = pipe.Close()
		_ = os.Remove(fifo)
	}, nil
}

// writeProgram keeps other goroutines from forking meanwhile: a child that inherited the
// open file would make it "text file busy".
func writeProgram(path, text string) error {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.WriteFile(path, []byte(text), 0o700)
}

// session returns the program for one command.
func (p *sshProgram) session(command string, pty Pty) *exec.Cmd {
	flags := []string{"-T"}
	if pty != NoPty {
		flags = []string{"-tt", "-e", "none"}
	}
	return p.command(context.Background(), flags, command)
}

// release ends the master, if there is one, as "ssh -O exit" would.
func (p *sshProgram) release() {
	defer os.RemoveAll(p.dir)
	conn, err := net.Dial("unix", p.socket())
	if err != nil {
		return
	}
	defer conn.Close()
	const terminate = 0x10000005 // from OpenSSH's PROTOCOL.mux
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = conn.Write(masterOpening(terminate))
	_, _ = io.Copy(io.Discard, conn) // until it has gone
}

// masterOpening is the greeting of either end of a master's socket, and a message with no arguments.
func masterOpening(message uint32) []byte {
	const size, hello, version = 8, 1, 4
	return ssh.Marshal(struct{ A, B, C, D, E, F uint32 }{size, hello, version, size, message, 0})
}

// joinStream asks the master at the other end of stream to carry our channels. It closes stream if that fails.
func joinStream(stream net.Conn) (sshPeer, error) {
	conn, channels, requests, err := ssh.NewControlClientConn(stream)
	if err != nil {
		_ = stream.Close()
	}
	return sshPeer{conn, channels, requests}, err
}

// joinMaster returns a connection through the master at a socket.
func (c *Client) joinMaster(ctx context.Context, socket string, opts *options) (*sshConn, error) {
	stream, err := new(net.Dialer).DialContext(ctx, "unix", socket)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = stream.Close() })()
	watched := &watchedConn{Conn: stream, all: &c.traffic}
	peer, err := joinStream(watched)
	if err != nil {
		return nil, err
	}
	s := newSSHConn(peer.Conn, peer.channels, peer.requests, opts, "")
	s.liveness = &liveness{stream: watched, ping: func() error { return pingThroughMaster(peer) }, limit: opts.timeout}
	return s, nil
}

// masterConn is a connection through a master of our own.
type masterConn struct {
	*sshConn
	release func()
}

func (m *masterConn) Close() error {
	m.release()
	return m.sshConn.Close()
}
