package machine

import (
	"context"
	"errors"
	"io"
	"net"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
)

// Dial connects to one of the machine's own ports: sshd's, which greets and no more, or
// that of a running nginx, which says nothing. No other address can be reached.
func (s virtualSystem) Dial(_ context.Context, _, address string) (net.Conn, error) {
	m := s.Machine
	own := m.Addresses()
	host, port, _ := net.SplitHostPort(address)
	if !simutil.OneOf(host, "localhost 127.0.0.1 ::1 0.0.0.0 "+m.Hostname+" "+own.IPv4.String()+" "+own.IPv6.String()) {
		m.NoteUnmodelled("a network connection")
		return nil, &system.Error{Op: "dial", Path: address, Errno: system.ENOTSUP, Detail: "a simulated node has no network"}
	}
	if port != "22" && m.runsDaemons() {
		m.Doubt("the ports on which services listen are not modelled")
	}
	if port != "22" && (!simutil.OneOf(port, "80 443") || !m.Running("nginx")) {
		return nil, errors.New("[Errno 111] Connection refused")
	}
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		if port == "22" {
			_, _ = io.WriteString(far, "SSH-2.0-OpenSSH_10.0\r\n") // the client may not wait for it
		} else if n, _ := far.Read(make([]byte, 1)); n > 0 {
			m.NoteUnmodelled("a request to nginx")
		}
	}()
	return near, nil
}

// OnDisconnect does nothing: a simulated agent is never killed, and so clears up by itself.
func (virtualSystem) OnDisconnect(string) func() { return func() {} }

func (virtualSystem) Note(string) func() { return func() {} }

func (virtualSystem) CancelCleanups() {}

// Log implements system.Node: a simulated node has no system log.
func (Process) Log(system.LogEntry) {}

// dialogue is a command on a terminal of its own.
type dialogue struct {
	io.Reader
	io.Writer
	hangUp func()
	ended  chan struct{}
	status int
}

func (d *dialogue) Wait() (int, error) {
	<-d.ended
	return d.status, nil
}

func (d *dialogue) Close() error {
	d.hangUp()
	return nil
}

func (s virtualSystem) Terminal(ctx context.Context, c system.Command) (system.Terminal, error) {
	keys, keyboard := io.Pipe()
	screen, output := io.Pipe()
	ctx, hangUp := s.mortal(ctx)
	context.AfterFunc(ctx, func() {
		_ = keys.Close()
		_ = output.Close()
	})
	p := s.Process
	d := &dialogue{Reader: screen, Writer: keyboard, hangUp: hangUp, ended: make(chan struct{})}
	p.Stdin = keys
	p.Stdout = output
	if err := p.OnTerminal(ctx, Cooked&^Echo, hangUp); err != nil {
		hangUp()
		return nil, err
	}
	go func() {
		d.status = p.Exec(ctx, "/bin/sh", "-c", c.Script())
		close(d.ended)
		_ = output.Close()
	}()
	return d, nil
}
