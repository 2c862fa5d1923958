package simnode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"shevek/core/transport"
)

// onBothConnections gives test a node's SSH server and its direct connection in turn.
func onBothConnections(t *testing.T, faults []Fault, test func(*testing.T, transport.Conn)) {
	t.Run("ssh", func(t *testing.T) {
		h := oneHost(t, faults...)
		key := filepath.Join(t.TempDir(), KeyFile)
		if err := os.WriteFile(key, h.server.ClientKey, 0o600); err != nil {
			t.Fatal(err)
		}
		client := &transport.Client{InProcess: true, Dial: func(context.Context, string) (net.Conn, error) { return h.Dial() }}
		defer client.Close()
		conn, err := client.Connect(t.Context(), transport.Target{Host: h.Name, User: "ops", KeyFile: key, Args: "-o UserKnownHostsFile=/dev/null"})
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		test(t, conn)
	})
	t.Run("direct", func(t *testing.T) {
		conn, ok := oneHost(t, faults...).ConnectDirectly("ops")
		if !ok {
			t.Fatal("there is no direct connection")
		}
		defer conn.Close()
		test(t, conn)
	})
}

func start(t *testing.T, conn transport.Conn, command string, pty transport.Pty) *transport.Process {
	t.Helper()
	p, err := conn.Start(t.Context(), command, pty)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func outcome(p *transport.Process) string {
	stdout, _ := io.ReadAll(p.Stdout)
	stderr, _ := io.ReadAll(p.Stderr)
	status, err := p.Wait()
	return fmt.Sprintf("%q %q %d %v", stdout, stderr, status, err)
}

func TestCommandsOnBothConnections(t *testing.T) {
	onBothConnections(t, nil, func(t *testing.T, conn transport.Conn) {
		for _, test := range []struct {
			command, input string
			pty            transport.Pty
			want           string
		}{
			{command: "id -un; cat; echo b >&2; exit 3", input: "a", want: `"ops\na" "b\n" 3 <nil>`},
			{command: "wc -c", input: strings.Repeat("a", 3*window), want: fmt.Sprintf(`"%d\n" "" 0 <nil>`, 3*window)},
			{command: "echo a; [ -t 0 ] && echo b >&2", pty: transport.CookedPty, want: `"a\r\nb\r\n" "" 0 <nil>`},
			{command: "echo a; [ -t 0 ] && echo b >&2", pty: transport.RawPty, want: `"a\nb\n" "" 0 <nil>`},
		} {
			p := start(t, conn, test.command, test.pty)
			_, _ = io.WriteString(p.Stdin, test.input)
			_ = p.Stdin.Close()
			if got := outcome(p); got != test.want {
				t.Errorf("%s: got %s, want %s", test.command, got, test.want)
			}
		}
	})
}

func TestEndsOnBothConnections(t *testing.T) {
	onBothConnections(t, nil, func(t *testing.T, conn transport.Conn) {
		p := start(t, conn, "sleep 1000", transport.NoPty)
		p.Terminate()
		if status, err := p.Wait(); status == 0 || err != nil {
			t.Errorf("a command that was terminated gave %d, %v", status, err)
		}
		p = start(t, conn, "sleep 1000", transport.NoPty)
		_ = conn.Close()
		if got, want := outcome(p), fmt.Sprintf(`"" "" 0 %v`, transport.ErrLost); got != want {
			t.Errorf("a command whose connection was closed gave %s", got)
		}
		if _, err := conn.Start(t.Context(), "true", transport.NoPty); !errors.Is(err, transport.ErrLost) {
			t.Errorf("a closed connection gave %v", err)
		}
	})
}

func TestRefusalsOnBothConnections(t *testing.T) {
	onBothConnections(t, []Fault{"no-sftp", "max-sessions=2"}, func(t *testing.T, conn transport.Conn) {
		if _, err := conn.Dial(t.Context(), "tcp", "localhost:22"); !errors.Is(err, transport.ErrNoForwarding) {
			t.Errorf("forwarding gave %v", err)
		}
		first := start(t, conn, "cat", transport.NoPty)
		start(t, conn, "cat", transport.NoPty)
		if _, err := conn.Start(t.Context(), "true", transport.NoPty); !errors.Is(err, transport.ErrNoChannel) {
			t.Errorf("a third command gave %v", err)
		}
		_ = first.Stdin.Close()
		outcome(first)
		if _, err := conn.Subsystem(t.Context(), "sftp"); !errors.Is(err, transport.ErrNoSubsystem) {
			t.Errorf("sftp gave %v", err)
		}
	})
}

func TestFaultsOfTheConnectionNeedSSH(t *testing.T) {
	for _, fault := range []Fault{Refused, Hang, FailedLogin, ChangedHostKey, Latency, "drop-after=3"} {
		if _, ok := oneHost(t, fault).ConnectDirectly("ops"); ok {
			t.Errorf("%s has a direct connection", fault)
		}
	}
	if _, ok := oneHost(t).ConnectDirectly("no:body"); ok {
		t.Error("a user who cannot log in has a direct connection")
	}
}
