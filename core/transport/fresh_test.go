package transport

import (
	"context"
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testServer is an sshd in memory. It forwards to itself, whatever the address.
type testServer struct {
	hostKey     ssh.Signer
	accepts     func(ssh.PublicKey) bool // nil lets anybody in
	maxStartups int64                    // 0 is no limit
	loginTakes  time.Duration

	dials, pings, startups atomic.Int64
	resets                 atomic.Int64 // connections from before the last one lead nowhere
}

// lossyWriter drops what it is given once the server has been reset.
type lossyWriter struct {
	io.Writer
	server *testServer
	resets int64
}

func (w lossyWriter) Write(p []byte) (int, error) {
	if w.server.resets.Load() != w.resets {
		return len(p), nil
	}
	return w.Writer.Write(p)
}

func (s *testServer) join(a, b io.ReadWriteCloser) {
	resets := s.resets.Load()
	relay := func(to io.WriteCloser, from io.Reader) {
		_, _ = io.Copy(lossyWriter{to, s, resets}, from)
		_ = to.Close()
	}
	go relay(a, b)
	go relay(b, a)
}

func (s *testServer) dial(context.Context, string) (net.Conn, error) {
	s.dials.Add(1)
	client, near := net.Pipe()
	s.join(near, s.accept())
	return client, nil
}

func (s *testServer) accept() net.Conn {
	near, far := net.Pipe()
	go s.serve(far)
	return near
}

func (s *testServer) serve(socket net.Conn) {
	defer socket.Close()
	if s.startups.Add(1) > s.maxStartups && s.maxStartups > 0 {
		s.startups.Add(-1)
		return
	}
	time.Sleep(s.loginTakes)
	config := &ssh.ServerConfig{NoClientAuth: s.accepts == nil}
	config.PublicKeyCallback = func(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
		if !s.accepts(key) {
			return nil, ssh.ErrNoAuth
		}
		return &ssh.Permissions{}, nil
	}
	config.AddHostKey(s.hostKey)
	_, channels, requests, err := ssh.NewServerConn(socket, config)
	s.startups.Add(-1)
	if err != nil {
		return
	}
	go func() {
		for request := range requests {
			s.pings.Add(1)
			_ = request.Reply(false, nil)
		}
	}()
	for request := range channels {
		if channel, others, err := request.Accept(); err == nil {
			go ssh.DiscardRequests(others)
			s.join(channel, s.accept())
		}
	}
}

// newClient returns a client of s with an empty ~/.ssh, and a way to write a file there.
func (s *testServer) newClient(t *testing.T) (*Client, func(name, content string)) {
	s.hostKey = newSigner(t)
	c := &Client{Dial: s.dial}
	c.Home = t.TempDir()
	t.Cleanup(c.Close)
	must(t, os.Mkdir(c.Home+"/.ssh", 0o700))
	return c, func(name, content string) { must(t, os.WriteFile(c.Home+"/.ssh/"+name, []byte(content), 0o600)) }
}

func connected(t *testing.T, c *Client, target Target) Conn {
	t.Helper()
	target.Timeout = 10 * time.Second
	conn, err := c.Connect(t.Context(), target)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func newKeyPair(t *testing.T) (private ed25519.PrivateKey, public ssh.PublicKey, file string) {
	_, private, _ = ed25519.GenerateKey(nil)
	block, err := ssh.MarshalPrivateKey(private, "")
	must(t, err)
	public, err = ssh.NewPublicKey(private.Public())
	must(t, err)
	return private, public, string(pem.EncodeToMemory(block))
}

func TestLoginSeesFilesAsTheyAreNow(t *testing.T) {
	_, _, oldKey := newKeyPair(t)
	_, public, newKey := newKeyPair(t)
	server := &testServer{accepts: func(key ssh.PublicKey) bool { return sameKey(key, public) }}
	c, write := server.newClient(t)
	target := Target{Host: "alias", HostKeyChecking: true, Args: "-o GlobalKnownHostsFile=none"}
	expectRefusal := func(why string) {
		t.Helper()
		if _, err := c.Connect(t.Context(), target); !IsUnreachable(err) {
			t.Fatalf("%s: got %v", why, err)
		}
	}
	hostLine := "node " + string(ssh.MarshalAuthorizedKey(server.hostKey.PublicKey()))
	write("id_ed25519", oldKey)
	write("config", "Include *.conf\n")
	expectRefusal("nothing is set up")
	write("new.conf", "Host alias\n HostName node\n")
	write("known_hosts", hostLine)
	expectRefusal("the key is the old one")
	write("id_ed25519", newKey)
	connected(t, c, target)
	write("known_hosts", "")
	expectRefusal("the host's key has been removed")

	target.Args += " -o StrictHostKeyChecking=accept-new"
	connected(t, c, target)
	write("known_hosts", "@revoked "+hostLine)
	expectRefusal("the key that was just stored has been revoked")
}

// serveAgent starts an ssh-agent, and returns the way to end it.
func serveAgent(t *testing.T, socket string, keyring agent.Agent) (stop func()) {
	listener, err := net.Listen("unix", socket)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	return func() {
		cancel()
		_ = listener.Close()
	}
}

func TestKeysAreOfferedInOpenSSHsOrder(t *testing.T) {
	names := map[string]string{}
	offers := make(chan string, 10)
	server := &testServer{accepts: func(key ssh.PublicKey) bool {
		offers <- names[string(key.Marshal())]
		return false
	}}
	c, write := server.newClient(t)
	keys := map[string]agent.AddedKey{}
	for _, name := range []string{"file", "both", "held"} {
		private, public, file := newKeyPair(t)
		names[string(public.Marshal())] = name
		keys[name] = agent.AddedKey{PrivateKey: private}
		write(name, file)
	}
	expect := func(options string, want ...string) {
		t.Helper()
		_, err := c.Connect(t.Context(), Target{Host: "node", Args: "-i ~/.ssh/file -i ~/.ssh/both " + options})
		var got []string
		for len(offers) > 0 {
			got = append(got, <-offers)
		}
		if !IsDenied(err) || !slices.Equal(got, want) {
			t.Errorf("offered %v, want %v; %v", got, want, err)
		}
	}
	t.Chdir(t.TempDir()) // a socket's path must be short
	c.AgentSocket = filepath.Join(".", "agent")
	expect("", "file", "both")

	keyring := agent.NewKeyring()
	stop := serveAgent(t, c.AgentSocket, keyring)
	must(t, keyring.Add(keys["held"]))
	expect("", "held", "file", "both")
	must(t, keyring.Add(keys["both"]))
	expect("", "both", "held", "file")
	expect("-o IdentitiesOnly=yes", "both", "file")

	stop()
	keyring = agent.NewKeyring()
	defer serveAgent(t, c.AgentSocket, keyring)()
	must(t, keyring.Add(keys["both"]))
	expect("", "both", "file")
}

func TestOnlyASuspectConnectionIsProbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &testServer{}
		c, _ := server.newClient(t)
		waiting := connected(t, c, Target{Host: "waiting"})
		others := &testServer{hostKey: server.hostKey}
		c.Dial = others.dial
		busy := connected(t, c, Target{Host: "busy"}).(*sshConn)
		work := func(d time.Duration) {
			for range d / (lull / 2) {
				time.Sleep(lull / 2)
				must(t, busy.ping())
			}
		}
		expect := func(when string, want error, pings int64) {
			t.Helper()
			if err := Verify(t.Context(), waiting); !errors.Is(err, want) || server.pings.Load() != pings {
				t.Fatalf("%s: %v after %d probes, want %v after %d", when, err, server.pings.Load(), want, pings)
			}
		}
		work(longSilence / 2)
		expect("while other hosts take their turns", nil, 0)
		time.Sleep(lull)
		work(lull)
		expect("after a lull", nil, 1)
		expect("after a probe", nil, 1)
		work(longSilence)
		expect("after a long silence", nil, 2)
		server.resets.Add(1)
		time.Sleep(shortSilence)
		expect("after a reset", ErrLost, 2)
	})
}

func TestSilentJumpHostIsReopenedByShortTries(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &testServer{}
		c, write := server.newClient(t)
		write("config", "StrictHostKeyChecking no\n")
		target := Target{Host: "node", Args: "-J jump", Timeout: 10 * time.Second}
		connected(t, c, target)
		connected(t, c, target)
		server.resets.Add(1)
		time.Sleep(shortSilence)
		try := func() error {
			ctx, cancel := context.WithTimeout(t.Context(), 4*time.Second)
			defer cancel()
			_, err := c.Connect(ctx, target)
			return err
		}
		if first, second, third := try(), try(), try(); first == nil || second == nil || third != nil || server.dials.Load() != 2 {
			t.Fatalf("got %v, %v and %v, with %d connections to the jump host", first, second, third, server.dials.Load())
		}
		write("config", "StrictHostKeyChecking no\nHost jump\n HostName elsewhere\n")
		connected(t, c, target)
		if server.dials.Load() != 3 {
			t.Error("the jump host's new address was not used")
		}
	})
}

func TestHostsThatTurnOutToShareAnSSHDAreAllReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &testServer{maxStartups: 10, loginTakes: 50 * time.Millisecond}
		c, _ := server.newClient(t)
		var logins sync.WaitGroup
		for i := range 40 {
			logins.Go(func() {
				conn, err := c.Connect(t.Context(), Target{Host: fmt.Sprint("site", i)})
				if err != nil {
					t.Error(err)
					return
				}
				_ = conn.Close()
			})
		}
		logins.Wait()
		synctest.Wait() // until the server has counted those logins as over
		server.startups.Store(10)
		server.dials.Store(0)
		if _, err := c.Connect(t.Context(), Target{Host: "alone"}); !IsUnreachable(err) || server.dials.Load() != 1 {
			t.Errorf("a login with no others beside it gave %v after %d tries", err, server.dials.Load())
		}
	})
}

func TestNamesForOneAddressShareItsLimit(t *testing.T) {
	serverOf := func(host string) string {
		c := &Client{}
		opts, err := c.resolve(t.Context(), Target{Host: host, Args: "-4"})
		must(t, err)
		c.locate(t.Context(), opts)
		return opts.server()
	}
	if name, address, other := serverOf("localhost"), serverOf("127.0.0.1"), serverOf("127.0.0.2"); name != address || name == other {
		t.Errorf("got %q, %q and %q", name, address, other)
	}
}
