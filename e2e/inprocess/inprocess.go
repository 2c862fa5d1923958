// Package inprocess runs the commands of a case's script inside the test's own process,
// where coverage and a debugger see them.
//
// The script still runs in bash. Its ansible, ansible-playbook and so on are stubs, which
// send the test their arguments, environment, folder, umask and streams, and wait for the
// exit status. Some of that belongs to a whole process, so one command runs at a time, and
// a stub that is refused starts the built program instead.
package inprocess

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"shevek/commands"
	"shevek/core/python/shlex"
	"shevek/core/terminal"
)

// stubFlag is the first argument of a test binary that stands for a stub.
const stubFlag = "--in-process-stub"

type request struct {
	Args, Environ []string
	Dir           string
	Umask         int
}

type reply struct {
	Refused bool
	Status  int
}

// Server takes the calls of stubs. No other test may be running while it does.
type Server struct {
	// Dir holds the stubs. Put it first on the script's PATH.
	Dir string

	listener *net.UnixListener
	busy     sync.Mutex
	served   atomic.Int64
}

// Start writes a stub to dir for each program in built, and serves them until Close.
func Start(dir, built string) (*Server, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	programs, err := os.ReadDir(built)
	if err != nil {
		return nil, err
	}
	socket := filepath.Join(dir, ".socket")
	for _, program := range programs {
		target := filepath.Join(built, program.Name())
		stub := fmt.Sprintf("#!/bin/sh\nexec %s %s %s %s \"$@\"\n", shlex.Quote(self), stubFlag, shlex.Quote(socket), shlex.Quote(target))
		if err := os.WriteFile(filepath.Join(dir, program.Name()), []byte(stub), 0o755); err != nil {
			return nil, err
		}
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return nil, err
	}
	s := &Server{Dir: dir, listener: listener}
	go s.accept()
	return s, nil
}

// Served returns how many commands have run in this process.
func (s *Server) Served() int { return int(s.served.Load()) }

// Close stops taking calls.
func (s *Server) Close() { _ = s.listener.Close() }

func (s *Server) accept() {
	for {
		conn, err := s.listener.AcceptUnix()
		if err != nil {
			return
		}
		go func() {
			defer conn.Close()
			if err := s.serve(conn); err != nil {
				fmt.Fprintln(os.Stderr, "inprocess:", err)
			}
		}()
	}
}

func (s *Server) serve(conn *net.UnixConn) error {
	streams, err := receiveStreams(conn)
	if err != nil {
		return err
	}
	var call request
	var answer reply
	err = gob.NewDecoder(conn).Decode(&call)
	if err == nil {
		answer, err = s.run(call, streams)
	}
	for _, stream := range streams {
		stream.Close()
	}
	if err != nil {
		return err
	}
	return gob.NewEncoder(conn).Encode(answer)
}

func (s *Server) run(call request, streams []*os.File) (reply, error) {
	if !s.busy.TryLock() { // this is a pipeline, a background job, or a command that starts another
		return reply{Refused: true}, nil
	}
	defer s.busy.Unlock()
	dir, err := os.Getwd()
	if err != nil {
		return reply{}, err
	}
	environ := os.Environ()
	umask := syscall.Umask(call.Umask)
	defer syscall.Umask(umask)

	// Unlike the built program, a test binary would write to this machine's system log.
	// ansible-config runs no module, and would show the variable.
	if filepath.Base(call.Args[0]) != "ansible-config" {
		call.Environ = append(call.Environ, "ANSIBLE_NO_TARGET_SYSLOG=true")
	}
	var answer reply
	err = enter(call.Dir, call.Environ)
	if err == nil {
		s.served.Add(1)
		// With a file for its input, a prompt would go to the terminal of whoever runs the test.
		stdin := struct{ io.Reader }{streams[0]}
		answer.Status = commands.Main(terminal.Process{Args: call.Args, Environ: call.Environ, Stdin: stdin, Stdout: streams[1], Stderr: streams[2]})
	}
	return answer, errors.Join(err, enter(dir, environ))
}

// enter gives this process a working folder and an environment.
func enter(dir string, environ []string) error {
	os.Clearenv()
	for _, entry := range environ {
		name, text, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, text); err != nil {
			return err
		}
	}
	return os.Chdir(dir)
}

// receiveStreams returns a stub's standard input, output and error.
func receiveStreams(conn *net.UnixConn) ([]*os.File, error) {
	control := make([]byte, syscall.CmsgSpace(3*4))
	_, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(errors.New("a stub sent no streams"), err)
	}
	descriptors, err := syscall.ParseUnixRights(&messages[0])
	if err != nil || len(descriptors) != 3 {
		return nil, errors.Join(errors.New("a stub did not send three streams"), err)
	}
	var streams []*os.File
	for i, name := range []string{"/dev/stdin", "/dev/stdout", "/dev/stderr"} {
		streams = append(streams, os.NewFile(uintptr(descriptors[i]), name))
	}
	return streams, nil
}

// Intercept must be the first thing in TestMain. It does not return if the test binary was
// started as a stub, or by a command that took it for the program. It then ends by
// syscall.Exit, since under -cover os.Exit would add a warning to standard error.
func Intercept() {
	switch {
	case len(os.Args) > 3 && os.Args[1] == stubFlag:
		status, err := callServer(os.Args[2], os.Args[3:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "inprocess:", err)
			syscall.Exit(125)
		}
		syscall.Exit(status)
	case len(os.Args) > 1 && os.Args[1] == "agent", strings.HasPrefix(filepath.Base(os.Args[0]), "ansible"):
		syscall.Exit(commands.Main(terminal.Process{Args: os.Args, Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}))
	}
}

// callServer has the server run a command, or else becomes the built program, which is args[0].
func callServer(socket string, args []string) (status int, err error) {
	if slices.ContainsFunc(args, namesDescriptor) {
		return 0, syscall.Exec(args[0], args, os.Environ())
	}
	call := request{Args: args, Environ: os.Environ(), Umask: syscall.Umask(0)}
	syscall.Umask(call.Umask)
	call.Dir, err = os.Getwd()
	if err != nil {
		return 0, err
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	if _, _, err := conn.WriteMsgUnix([]byte{0}, syscall.UnixRights(0, 1, 2), nil); err != nil {
		return 0, err
	}
	if err := gob.NewEncoder(conn).Encode(call); err != nil {
		return 0, err
	}
	var answer reply
	if err := gob.NewDecoder(conn).Decode(&answer); err != nil {
		return 0, err
	}
	if answer.Refused {
		return 0, syscall.Exec(args[0], args, os.Environ())
	}
	return answer.Status, nil
}

// namesDescriptor is true of an argument that would mean another file in the test's process.
func namesDescriptor(arg string) bool {
	return strings.Contains(arg, "/dev/std") || strings.Contains(arg, "/dev/fd/")
}
