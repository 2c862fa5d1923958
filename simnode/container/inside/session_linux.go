package inside

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	gossh "golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"shevek/core/system"
)

// session is one channel, and the command that runs on it.
type session struct {
	server  *server
	user    string
	channel gossh.Channel

	terminal *terminalRequest // nil for none
	ours     [3]*os.File      // the command's streams; with a terminal, only the first
	process  *os.Process
	exited   atomic.Bool
}

// serve answers requests until the channel is closed. That closes the command's streams, and so
// hangs up its terminal.
func (s *session) serve(requests <-chan *gossh.Request) {
	defer s.channel.Close()
	defer func() { closeAll(s.ours[:]) }()
	for request := range requests {
		var text struct{ Text string }
		_ = gossh.Unmarshal(request.Payload, &text) // not every request has one
		started := s.process != nil
		ok := true
		switch kind := request.Type; {
		case kind == "pty-req" && !started:
			s.terminal = new(terminalRequest)
			ok = gossh.Unmarshal(request.Payload, s.terminal) == nil
		case kind == "window-change" && started && s.terminal != nil:
			resize(s.ours[0], request.Payload)
		case kind == "signal" && started && !s.exited.Load():
			ok = unix.Kill(-s.process.Pid, unix.SignalNum("SIG"+text.Text)) == nil
		case (kind == "exec" || kind == "shell") && !started:
			_ = request.Reply(true, nil)
			if err := s.start(text.Text); err != nil {
				fmt.Fprintln(s.channel.Stderr(), err)
				s.sendStatus(1)
				return
			}
			go s.attend()
			continue
		default:
			ok = false
		}
		_ = request.Reply(ok, nil)
	}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // nil and closed files are harmless
	}
}

func (s *session) start(command string) error {
	user, err := s.server.identify(s.user)
	if err != nil {
		return err
	}
	l := sshdLogin(user, command)
	if s.server.plan.Plain {
		l = s.server.plainLogin(user, command)
	}
	theirs, err := s.openStreams()
	defer closeAll(theirs)
	if err != nil {
		return err
	}
	for _, file := range theirs {
		_ = file.Chown(user.UID, -1) // so that they can open /dev/stdout
	}
	if s.terminal != nil {
		l.env = system.MergeEnv(l.env, []string{"TERM=" + s.terminal.Term, "SSH_TTY=" + theirs[0].Name()})
	}
	how := &os.ProcAttr{Dir: l.dir, Env: l.env, Files: theirs, Sys: &syscall.SysProcAttr{Setsid: true, Setctty: s.terminal != nil, Credential: credentialOf(user)}}
	s.process, err = os.StartProcess(l.program, l.argv, how)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && exists(l.program) {
		if !s.server.plan.Plain {
			cause := failure.Err.Error()
			fmt.Fprintf(theirs[2], "Could not chdir to home directory %s: %s\n", l.dir, strings.ToUpper(cause[:1])+cause[1:])
		}
		how.Dir = "/"
		s.process, err = os.StartProcess(l.program, l.argv, how)
	}
	return err
}

// openStreams returns the command's ends.
func (s *session) openStreams() (theirs []*os.File, err error) {
	if s.terminal != nil {
		ours, tty, err := s.terminal.open()
		s.ours[0] = ours
		return []*os.File{tty, tty, tty}, err
	}
	for fd := range s.ours {
		r, w, err := os.Pipe()
		if err != nil {
			return theirs, err
		}
		if fd == 0 {
			s.ours[fd] = w
			theirs = append(theirs, r)
		} else {
			s.ours[fd] = r
			theirs = append(theirs, w)
		}
	}
	return theirs, nil
}

// attend carries the command's streams, and closes the channel once it has ended and all of its output is sent.
func (s *session) attend() {
	defer s.channel.Close()
	go func() {
		_, _ = io.Copy(s.ours[0], s.channel) // the command need not read it all
		if s.terminal == nil {
			_ = s.ours[0].Close()
		}
	}()
	// sshd waits for whatever the command has left with its pipes. A terminal and the engine do not.
	outputs := map[*os.File]io.Writer{s.ours[1]: s.channel, s.ours[2]: s.channel.Stderr()}
	var linger time.Duration
	if s.terminal != nil {
		outputs = map[*os.File]io.Writer{s.ours[0]: s.channel}
		linger = 100 * time.Millisecond
	} else if s.server.plan.Plain {
		linger = time.Second
	}
	var copies sync.WaitGroup
	for from, to := range outputs {
		copies.Go(func() { _, _ = io.Copy(to, lingering{from, linger, &s.exited}) }) // any error is the end
	}
	state, err := s.process.Wait()
	s.exited.Store(true)
	for from := range outputs {
		lingering{from, linger, &s.exited}.limit()
	}
	if err == nil {
		s.sendEnd(state.Sys().(syscall.WaitStatus))
	}
	copies.Wait()
	_ = s.channel.CloseWrite() // the client may have gone
}

func (s *session) sendEnd(status syscall.WaitStatus) {
	switch {
	case !status.Signaled():
		s.sendStatus(status.ExitStatus())
	case s.server.plan.Plain:
		s.sendStatus(128 + int(status.Signal()))
	default:
		_, _ = s.channel.SendRequest("exit-signal", false, gossh.Marshal(struct {
			Signal          string
			DumpedCore      bool
			Error, Language string
		}{Signal: strings.TrimPrefix(unix.SignalName(status.Signal()), "SIG")}))
	}
}

func (s *session) sendStatus(status int) {
	_, _ = s.channel.SendRequest("exit-status", false, binary.BigEndian.AppendUint32(nil, uint32(status))) // the client may have gone
}

// lingering reads a command's output. Once the command has exited, a read waits only for a while, unless that is 0.
type lingering struct {
	file   *os.File
	while  time.Duration
	exited *atomic.Bool
}

func (l lingering) limit() {
	if l.while > 0 && l.exited.Load() {
		_ = l.file.SetReadDeadline(time.Now().Add(l.while)) // it may be closed
	}
}

func (l lingering) Read(p []byte) (int, error) {
	l.limit()
	return l.file.Read(p)
}
