package simnode

import (
	"context"
	"encoding/binary"
	"io"
	"sync"
	"sync/atomic"

	"github.com/gliderlabs/ssh"
	gossh "golang.org/x/crypto/ssh"

	"shevek/simnode/internal/machine"
)

// sshServer returns the server for one connection. It has sessions and nothing else, so no
// client can have it forward a port.
func (h *Host) sshServer(noAuth bool) *ssh.Server {
	var open atomic.Int64
	server := &ssh.Server{HostSigners: []ssh.Signer{h.key}, ChannelHandlers: map[string]ssh.ChannelHandler{
		"session": func(_ *ssh.Server, conn *gossh.ServerConn, request gossh.NewChannel, ctx ssh.Context) {
			release := sync.OnceFunc(func() { open.Add(-1) })
			defer release()
			if open.Add(1) > int64(h.gate.MaxSessions()) {
				_ = request.Reject(gossh.ConnectionFailed, "open failed")
			} else if channel, requests, err := request.Accept(); err == nil {
				(&session{host: h, conn: conn, channel: channel, release: release}).serve(ctx, requests)
			}
		},
	}}
	server.PublicKeyHandler = func(ctx ssh.Context, offered ssh.PublicKey) bool {
		return !h.link.failsLogin && h.takesKey(ctx.User(), offered)
	}
	server.PasswordHandler = func(ctx ssh.Context, typed string) bool {
		account, _ := h.gate.Account(ctx.User())
		return !h.link.failsLogin && account.Accepts(typed)
	}
	server.ServerConfigCallback = func(ssh.Context) *gossh.ServerConfig {
		return &gossh.ServerConfig{NoClientAuth: noAuth, NoClientAuthCallback: func(conn gossh.ConnMetadata) (*gossh.Permissions, error) {
			if h.link.failsLogin || !h.gate.Admit(conn.User()) {
				return nil, gossh.ErrNoAuth
			}
			return &gossh.Permissions{}, nil
		}}
	}
	return server
}

// takesKey accepts the fleet's key, and those that a user's authorized_keys has without options.
func (h *Host) takesKey(user string, offered ssh.PublicKey) bool {
	if ssh.KeysEqual(offered, h.server.client.PublicKey()) && h.gate.Admit(user) {
		return true
	}
	for rest := h.gate.AuthorizedKeys(user); ; {
		key, _, options, more, err := gossh.ParseAuthorizedKey(rest)
		rest = more
		if err != nil || len(options) == 0 && ssh.KeysEqual(offered, key) {
			return err == nil
		}
	}
}

// session is one channel. The library's own has no raw terminal: it always turns LF into CR LF.
type session struct {
	host    *Host
	conn    *gossh.ServerConn
	channel gossh.Channel
	release func() // makes room for another

	hasTerminal bool
	mode        machine.TerminalMode
}

// serve answers requests until the client closes the channel, which kills the command.
func (s *session) serve(ctx context.Context, requests <-chan *gossh.Request) {
	if s.host.backend != nil {
		s.relay(requests)
		return
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	defer s.channel.Close()
	running, kill := context.WithCancel(ctx)
	defer kill()
	started := false
	spare := s.host.server.world.OnExhaustion(func() { _ = s.conn.Close() }) // input piles up until a command reads it
	defer spare()
	for request := range requests {
		var text struct{ Text string }
		_ = gossh.Unmarshal(request.Payload, &text) // not every request has one
		kind := request.Type
		ok := !started
		switch {
		case kind == "pty-req" && ok:
			s.hasTerminal = true
			s.mode = terminalMode(request.Payload)
			_ = request.Reply(true, nil)
		case kind == "signal":
			kill()
			_ = request.Reply(true, nil)
		case ok && (kind == "exec" || kind == "shell" || kind == "subsystem"):
			if kind == "subsystem" {
				text.Text, ok = s.host.machine.Subsystem(text.Text)
			}
			if ok && !s.survivesCommand() {
				return
			}
			_ = request.Reply(ok, nil)
			if ok {
				started = true
				spare()
				go s.run(running, kill, text.Text)
			} else if !request.WantReply {
				return
			}
		default:
			_ = request.Reply(kind == "window-change", nil)
		}
	}
}

// survivesCommand counts a command, and drops the connection if its turn has come.
func (s *session) survivesCommand() bool {
	if at := s.host.link.dropAt; at == 0 || s.host.commands.Add(1)%at != 0 {
		return true
	}
	_ = s.conn.Close()
	return false
}

func (s *session) run(ctx context.Context, kill func(), line string) {
	defer s.channel.Close()
	stdout := &lockedWriter{w: s.channel}
	stderr := &lockedWriter{w: s.channel.Stderr()}
	cmd := command{user: s.conn.User(), line: line, stdin: s.channel, stdout: stdout, stderr: stderr, kill: kill, hasTerminal: s.hasTerminal, mode: s.mode}
	if s.host.link.dropAt > 0 {
		cmd.onRequest = s.survivesCommand
	}
	status, started := s.host.run(ctx, cmd)
	if !started {
		return
	}
	s.release()
	// Before EOF, on which OpenSSH may close the channel, and the library then sends no more.
	_, _ = s.channel.SendRequest("exit-status", false, binary.BigEndian.AppendUint32(nil, uint32(status)))
	stdout.mu.Lock() // what the command left running may still write
	stderr.mu.Lock()
	_ = s.channel.CloseWrite() // the client may have gone
	stderr.mu.Unlock()
	stdout.mu.Unlock()
}

// terminalMode reads the payload of RFC 4254, section 6.2.
func terminalMode(payload []byte) machine.TerminalMode {
	var request struct {
		Term                         string
		Columns, Rows, Width, Height uint32
		Modes                        []byte
	}
	_ = gossh.Unmarshal(payload, &request) // a damaged one asks for nothing special
	flags := map[byte]machine.TerminalMode{gossh.ECHO: machine.Echo, gossh.ICANON: machine.ICanon, gossh.ICRNL: machine.ICRNL, gossh.ISIG: machine.ISig, gossh.OPOST: machine.OPost}
	mode := machine.Cooked
	for modes := request.Modes; len(modes) >= 5 && modes[0] != 0; modes = modes[5:] {
		if binary.BigEndian.Uint32(modes[1:]) == 0 {
			mode &^= flags[modes[0]]
		}
	}
	return mode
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
