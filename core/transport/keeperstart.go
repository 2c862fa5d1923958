package transport

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
)

// KeeperCommand is the argument on which a Client's KeeperProgram must call Keep, with the next.
const KeeperCommand = "keep-connections"

// keeperSite is the place of a keeper, as one command knows it.
type keeperSite struct {
	program, socket string

	starting sync.Mutex
	isEmpty  atomic.Bool           // this command started the keeper, and has yet to give it anything
	failure  atomic.Pointer[error] // why it is not tried again
	told     sync.Once             // the user, that a connection is not kept
}

// keeperAt returns the site in a folder. Each user and each build has a keeper of its own there,
// and so does each machine or container that shares the folder.
func (c *Client) keeperAt(dir string) *keeperSite {
	return c.keepers.get(dir, func(string) *keeperSite {
		machine, _ := os.Hostname()
		network, _ := os.Readlink("/proc/self/ns/net")
		processes, _ := os.Readlink("/proc/self/ns/pid")
		sum := sha256.Sum256(fmt.Appendln(nil, os.Geteuid(), fileStamp(c.KeeperProgram), machine, network, processes))
		site := &keeperSite{program: c.KeeperProgram, socket: filepath.Join(dir, fmt.Sprintf("shevek-%x", sum[:5]))}
		if len(site.socket) >= len(syscall.RawSockaddrUnix{}.Path) {
			site.failure.Store(new(errors.New("the path is too long for a socket; set a shorter control_path_dir")))
		}
		return site
	})
}

// fileStamp changes when a file is changed, replaced, made or removed.
func fileStamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, info.Size(), info.ModTime().UnixNano())
}

// dial connects to a keeper that is running.
func (s *keeperSite) dial() (*net.UnixConn, error) {
	if failure := s.failure.Load(); failure != nil {
		return nil, *failure
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: s.socket})
	if err != nil {
		return nil, err
	}
	if err := checkPeer(socket); err != nil {
		_ = socket.Close()
		return nil, err
	}
	return socket, nil
}

// dialOrStart does not wait for a keeper that it starts: the socket listens from before that.
func (s *keeperSite) dialOrStart() (*net.UnixConn, error) {
	s.starting.Lock()
	defer s.starting.Unlock()
	socket, err := s.dial()
	if errors.Is(err, syscall.ECONNREFUSED) { // its keeper was killed
		_ = os.Remove(s.socket)
	} else if !errors.Is(err, syscall.ENOENT) {
		return socket, err
	}
	if err := s.start(); err != nil && !errors.Is(err, syscall.EADDRINUSE) { // another command was quicker
		s.failure.Store(&err)
	}
	return s.dial()
}

func (s *keeperSite) start() error {
	if err := os.MkdirAll(filepath.Dir(s.socket), 0o700); err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: s.socket})
	if err != nil {
		return err
	}
	defer listener.Close()
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	// It has nothing of the command's: no terminal, stream, folder or environment.
	keeper := &exec.Cmd{
		Path: s.program, Args: []string{"shevek", KeeperCommand, s.socket}, Dir: "/", Env: []string{"GODEBUG=clobberfree=1"},
		ExtraFiles: []*os.File{file}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := os.Chmod(s.socket, 0o600); err != nil {
		return err
	}
	if err := keeper.Start(); err != nil {
		return err
	}
	go func() { _ = keeper.Wait() }() // if it ends before the command does
	listener.SetUnlinkOnClose(false)
	s.isEmpty.Store(true)
	return nil
}
