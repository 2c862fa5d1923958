package transport

import (
	"bytes"
	"io"
	"net"
	"os"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

func linkedPeers(t *testing.T) (peers [2]sshPeer) {
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	must(t, err)
	for i, fd := range pair {
		file := os.NewFile(uintptr(fd), "link")
		socket, err := net.FileConn(file)
		must(t, err)
		must(t, file.Close())
		t.Cleanup(func() { _ = socket.Close() })
		peers[i], err = newLink(socket)
		must(t, err)
	}
	return peers
}

// openBetween opens a channel on from, and returns both of its ends.
func openBetween(t *testing.T, from ssh.Conn, to sshPeer) (opener, taker endpoint) {
	var err error
	opened := finished(func() { opener.Channel, opener.requests, err = from.OpenChannel("session", nil) })
	channel, requests, acceptErr := (<-to.channels).Accept()
	must(t, acceptErr)
	<-opened
	must(t, err)
	return opener, endpoint{channel, requests}
}

// bridged returns a session of a command, and what the host has of it behind a keeper.
func bridged(t *testing.T) (link ssh.Conn, command, host endpoint) {
	local := linkedPeers(t)
	remote := linkedPeers(t)
	command, near := openBetween(t, linkConn{local[0].Conn}, local[1])
	far, host := openBetween(t, remote[0], remote[1])
	go joinChannels(near, far, true)
	return local[0], command, host
}

// TestKeeperFlushesBehindTheInput sends more than the host's window, so that the rest waits in the keeper.
func TestKeeperFlushesBehindTheInput(t *testing.T) {
	const window, size = 2 << 20, 3 << 20
	_, command, host := bridged(t)
	_, err := command.SendRequest("exec", false, []byte("cat"))
	must(t, err)
	if exec := <-host.requests; exec.Type != "exec" || string(exec.Payload) != "cat" {
		t.Fatalf("the host got %+v", exec)
	}
	_, err = command.Write(make([]byte, size))
	must(t, err)
	flushed := finished(func() { _, _ = command.SendRequest(pingRequest, true, nil) })
	_, err = io.CopyN(io.Discard, host, size-window-1)
	must(t, err)
	select {
	case <-host.requests:
		t.Fatal("the request overtook the input")
	default:
	}
	_, err = io.CopyN(io.Discard, host, window+1)
	must(t, err)
	must(t, (<-host.requests).Reply(false, nil))
	<-flushed
}

func TestKeeperClosesTheChannelsOfACommandThatHasGone(t *testing.T) {
	link, command, host := bridged(t)
	_, err := command.SendRequest("exec", false, nil)
	must(t, err)
	_, err = command.Write([]byte("last words"))
	must(t, err)
	must(t, link.Close())
	if got, _ := io.ReadAll(host); string(got) != "last words" {
		t.Errorf("the host got %q", got)
	}
	ssh.DiscardRequests(host.requests) // until it has been closed
}

func TestKeeperPassesAllOutputBeforeItCloses(t *testing.T) {
	_, command, host := bridged(t)
	p := channelProcess(command.Channel, command.requests)
	output := bytes.Repeat([]byte("0123456789"), 100_000)
	_, _ = host.Write(output)
	_, _ = host.Stderr().Write([]byte("warning"))
	_, _ = host.SendRequest("exit-status", false, ssh.Marshal(struct{ Status uint32 }{3}))
	must(t, host.Close())
	status, err := p.Wait()
	stdout, _ := io.ReadAll(p.Stdout)
	stderr, _ := io.ReadAll(p.Stderr)
	if status != 3 || err != nil || !bytes.Equal(stdout, output) || string(stderr) != "warning" {
		t.Errorf("got status %d, %v, %d bytes and %q", status, err, len(stdout), stderr)
	}
}
