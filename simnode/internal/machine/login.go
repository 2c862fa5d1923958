package machine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync/atomic"

	"shevek/core/system"
	"shevek/simnode/internal/simutil"
	"shevek/simnode/internal/vfs"
)

const defaultMaxSessions = 10

// sshdSetting returns what follows the given words on the first line of sshd_config that has them.
func (m *Machine) sshdSetting(words string) (string, bool) {
	data, _ := m.Root.ReadFile(sshdConfig)
	keyword, _, _ := strings.Cut(words, " ")
	for line := range bytes.Lines(data) {
		if !bytes.Contains(line, []byte(keyword)) {
			continue
		}
		if rest, ok := strings.CutPrefix(strings.Join(strings.Fields(string(line)), " "), words+" "); ok {
			return rest, true
		}
	}
	return "", false
}

// Subsystem returns the command line of an SSH subsystem, if sshd has it.
func (m *Machine) Subsystem(name string) (string, bool) {
	command, ok := m.sshdSetting("Subsystem " + name)
	if strings.HasPrefix(command, "internal-sftp") {
		command = SFTPServer
	}
	return command, ok
}

// MaxSessions returns how many channels sshd allows on one connection.
func (m *Machine) MaxSessions() int {
	const most = 1000
	if text, ok := m.sshdSetting("MaxSessions"); ok {
		return min(simutil.Number(text), most)
	}
	return defaultMaxSessions
}

// Login returns the process that sshd would start for a user, with no streams. The caller must Logout.
func (m *Machine) Login(name string) (Process, bool) {
	p := Process{Machine: m, Life: m.world.life(), Umask: 0o022, endWatch: m.watchLogin()}
	user := m.User(name)
	if user == nil {
		p.Logout()
		return Process{}, false
	}
	p = p.As(user)
	p.FS.Dir = user.Home
	if p.FS.Access(user.Home, vfs.Execute) != nil {
		p.FS.Dir = "/"
	}
	if user.UID != 0 {
		p.Env = system.MergeEnv(p.Env, []string{"PATH=" + userPath})
	}
	return p, true
}

// Logout ends what Login began.
func (p Process) Logout() { p.endLogin() }

// Shell hands a command line to the login shell, as sshd does. With "" the shell reads
// standard input.
func (p Process) Shell(ctx context.Context, command string) int {
	ctx, release := p.mortal(ctx)
	defer release()
	home := p.Getenv("HOME")
	args := []string{p.Getenv("SHELL")}
	if _, err := p.FS.Stat(home+"/.", true); err != nil {
		fmt.Fprintf(p.Stderr, "Could not chdir to home directory %s: %v\n", home, err)
	}
	if path.Base(args[0]) == "bash" && p.FS.Access(home+"/.bashrc", vfs.Read) == nil { // bash knows when sshd starts it
		p.Env = append(p.Env[:len(p.Env):len(p.Env)], startupVariable+"="+home+"/.bashrc")
	}
	if command != "" {
		args = append(args, "-c", command)
	}
	if p.TTY == nil {
		p.successor = &successor{stdout: p.Stdout}
	}
	status := p.Exec(ctx, args...)
	if p.successor != nil && p.successor.run != nil {
		status = p.successor.run(ctx)
	}
	if cause := context.Cause(p.Life); errors.Is(cause, errExhausted) {
		fmt.Fprintln(p.Stderr, cause)
		return StatusKilled
	}
	return status
}

// conversation returns the standard input and output of a process that takes orders.
func (p Process) conversation() (io.Reader, io.Writer) {
	if p.OnRequest == nil {
		return p.Stdin, p.Stdout
	}
	t := &turns{Reader: p.Stdin, Writer: p.Stdout, onRequest: p.OnRequest}
	return t, t
}

// turns tells when input follows output.
type turns struct {
	io.Reader
	io.Writer
	answered  atomic.Bool
	onRequest func() bool
}

func (t *turns) Read(p []byte) (int, error) {
	n, err := t.Reader.Read(p)
	if n > 0 && t.answered.Swap(false) && !t.onRequest() {
		return 0, io.ErrUnexpectedEOF
	}
	return n, err
}

func (t *turns) Write(p []byte) (int, error) {
	t.answered.Store(true)
	return t.Writer.Write(p)
}

// SFTPServer is the program of the sftp subsystem.
const SFTPServer = "/usr/lib/openssh/sftp-server"
