package transport

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

// keptFleet is a server on loopback, and a keeper in this process.
type keptFleet struct {
	*testing.T
	client *Client
	base   Target
	logins atomic.Int64
}

func newKeptFleet(t *testing.T, room int) *keptFleet {
	f := &keptFleet{T: t}
	server := &testServer{accepts: func(ssh.PublicKey) bool {
		f.logins.Add(1)
		return true
	}}
	client, write := server.newClient(t)
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = tcp.Close() })
	go func() {
		for socket, err := tcp.Accept(); err == nil; socket, err = tcp.Accept() {
			go server.serve(socket)
		}
	}()
	_, _, key := newKeyPair(t)
	write("id_ed25519", key)
	write("known_hosts", "* "+string(ssh.MarshalAuthorizedKey(server.hostKey.PublicKey())))
	write("config", fmt.Sprintf("HostName 127.0.0.1\nPort %d\n", tcp.Addr().(*net.TCPAddr).Port))

	dir, err := os.MkdirTemp("", "cp") // a socket's path must be short
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	client.Dial = nil
	client.KeeperProgram = os.DevNull
	socket := client.keeperAt(dir).socket
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	must(t, err)
	k := newKeeper(room)
	k.countLink(1) // so that it waits for the test
	ctx, stop := context.WithCancel(context.Background())
	ended := finished(func() { k.serve(ctx, listener, socket) })
	t.Cleanup(func() {
		stop()
		<-ended
	})
	f.client = client
	f.base = Target{Host: "node", LeadArgs: "-o ControlMaster=auto -o ControlPersist=yes", ControlDir: dir, HostKeyChecking: true, Timeout: 5 * time.Minute}
	return f
}

// visit connects as so many users at once, and checks how many logins that takes.
func (f *keptFleet) visit(users int, args string, logins int64) {
	f.Helper()
	before := f.logins.Load()
	var visits sync.WaitGroup
	for i := range users {
		target := f.base
		target.User = fmt.Sprint("user", i)
		target.Args = args
		visits.Go(func() {
			conn, err := f.client.Connect(f.Context(), target)
			if err == nil {
				defer conn.Close()
				_, err = conn.Start(f.Context(), "true", NoPty)
			}
			if err != nil {
				f.Error(err)
			}
		})
	}
	visits.Wait()
	if made := f.logins.Load() - before; made != logins {
		f.Fatalf("%d logins, want %d", made, logins)
	}
}

func TestKeeperLeavesToTheCommandWhatItHasNoRoomFor(t *testing.T) {
	f := newKeptFleet(t, 5)
	f.visit(8, "", 8)
	f.visit(8, "", 3)
}

func TestKeeperHoldsHostsBehindAJumpHost(t *testing.T) {
	f := newKeptFleet(t, 6)
	f.visit(8, "-J bastion", 9)
	f.visit(8, "-J bastion", 3)
}

func TestDisconnectEndsAConnectionThatIsInUseOnceItIsClosed(t *testing.T) {
	f := newKeptFleet(t, 5)
	target := f.base
	target.User = "user0"
	conn, err := f.client.Connect(t.Context(), target)
	must(t, err)
	f.client.Disconnect(t.Context(), target)
	_, err = conn.Start(t.Context(), "true", NoPty)
	must(t, err)
	must(t, conn.Close())
	f.visit(1, "", 1)
	f.visit(1, "", 0)
}
