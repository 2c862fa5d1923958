package simnode

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	gossh "golang.org/x/crypto/ssh"

	"shevek/simnode/internal/machine"
)

func bootForTest(t *testing.T, limits machine.Limits, nodes ...Node) *Server {
	t.Helper()
	server, err := boot(Fleet{Nodes: nodes}, limits, refuseContainers)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func oneHost(t *testing.T, faults ...Fault) *Host {
	return bootForTest(t, machine.DefaultLimits(), Node{Name: "n", AnyUser: true, Faults: faults}).Hosts[0]
}

// expect runs a command, whose output must hold want.
func expect(t *testing.T, h *Host, user, command string, status int, want string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	if out, err := h.Run(ctx, user, command); err != nil || out.Status != status || !strings.Contains(out.Stdout+out.Stderr, want) {
		t.Errorf("%s: got %v, %v; want status %d and %q", command, out, err, status, want)
	}
}

func TestNodeIsAsDescribed(t *testing.T) {
	fleet, err := LoadFleet("testdata/everything.yml")
	if err != nil {
		t.Fatal(err)
	}
	h := bootForTest(t, machine.DefaultLimits(), fleet.Nodes[0]).Hosts[0]
	expect(t, h, "ops", "python3 -V; grep VERSION_CODENAME /etc/os-release", 0, "Python 3.9.0\nVERSION_CODENAME=bookworm")
	expect(t, h, "dev", "echo $SHELL; pwd; stat -c '%U %G %a' /opt/app; readlink /opt/current", 0, "/bin/sh\n/srv/dev\ndev deploy 2750\napp")
	expect(t, h, "guest", "ls /opt/app; cat /opt/app/key", 1, "key\n")
	expect(t, h, "guest", "sudo -n id -un", 0, "root")
	expect(t, h, "guest", "sudo -n whoami", 1, "a password is required")
	expect(t, h, "dev", "echo secret | sudo -S id", 1, "must have a tty")
	expect(t, h, "stranger", "sudo app", 0, "app")
	expect(t, h, "ops", "pg_isready", 2, "no response\noops")
	expect(t, h, "root", "echo >/opt/app/key", 1, "Read-only file system")
	expect(t, h, "ops", "echo true >/tmp/a; chmod +x /tmp/a; sh /tmp/a && /tmp/a", 126, "Permission denied")
	expect(t, h, "ops", "printf %70000s x | dd of=/tmp/b", 1, "No space left on device")
	expect(t, h, "ops", "rm /tmp/a /tmp/b; printf %65536s x | dd of=/tmp/b status=none && mv /tmp/b . && stat -f -c %a /tmp", 0, "16")
	if !h.Running("nginx") || h.Running("cron") {
		t.Error("the services are not as described")
	}
}

func TestSudoers(t *testing.T) {
	for _, test := range []struct{ sudoers, command, want string }{
		{"", "echo pw | sudo -S id", "u is not in the sudoers file"},
		{"u ALL=ALL", "printf 'a\\nb\\nc\\n' | sudo -S id", "3 incorrect password attempts"},
		{"u ALL=ALL", "sudo id", "a terminal is required"},
		{"u ALL=ALL", "echo pw | sudo -S -u nobody id", "not allowed to execute '/usr/bin/id' as nobody"},
		{"Defaults:u !authenticate\nu ALL=ALL", "sudo -n whoami", "root"},
		{"u ALL=(ALL) NOPASSWD: ALL\nu ALL=ALL", "sudo -n id", "a password is required"},
		{"u ALL = (ALL) NOPASSWD: ALL, !/bin/id", "sudo whoami && sudo id", "root\nSorry, user u"},
		{"User_Alias OPS = x, %u\nCmnd_Alias WHO = /usr/bin/id -u*\nOPS ALL=NOPASSWD: WHO # why", "sudo id -un && sudo -n id -g", "root\nsudo: a password"},
		{"u other=NOPASSWD: ALL", "sudo -n id", "a password is required"},
		{"Defaults requiretty\nDefaults:u !requiretty\nu ALL=NOPASSWD:ALL", "sudo -i pwd", "/root"},
		{"u ALL=NOPASSWD:ALL", "sudo sh -c 'echo Defaults requiretty >/etc/sudoers.d/a.bak'; sudo whoami; sudo mv /etc/sudoers.d/a{.bak,}; sudo id", "root\nsudo: sorry"},
	} {
		h := bootForTest(t, machine.DefaultLimits(), Node{Name: "n", Sudoers: test.sudoers, Users: []User{{Name: "u", Password: "pw"}}}).Hosts[0]
		expect(t, h, "u", "{ "+test.command+"; } 2>&1; true", 0, test.want)
	}
}

func TestSudoPasswordFault(t *testing.T) {
	expect(t, oneHost(t, SudoPassword), "u", "echo anything | sudo -S whoami && sudo -n id", 1, "root")
	expect(t, oneHost(t, SudoPassword.With("pw")), "u", "echo pw | sudo -S whoami && echo other | sudo -S id", 1, "root")
}

func TestDropAfter(t *testing.T) {
	h, outcomes := oneHost(t, DropAfter.With("2")), ""
	for range 6 {
		_, err := h.Run(t.Context(), "u", "true")
		outcomes += map[bool]string{true: "+", false: "-"}[err == nil]
	}
	if outcomes != "++-++-" {
		t.Error(outcomes)
	}
}

func TestLatencyDelays(t *testing.T) {
	start := time.Now()
	expect(t, oneHost(t, Latency.With("40ms")), "u", "true", 0, "")
	if took := time.Since(start); took < 4*40*time.Millisecond {
		t.Errorf("keys, login, channel and command took only %s", took)
	}
}

func TestDpkgLockIsLetGo(t *testing.T) {
	expect(t, oneHost(t, DpkgLock), "root", "apt-get install -y hello", 100, "Could not get lock")
	expect(t, oneHost(t, DpkgLock.With("300ms")), "root", "apt-get -o DPkg::Lock::Timeout=60 install -y hello && hello", 0, "Hello")
}

// OpenSSH closes a channel as soon as both ends have sent EOF, and would miss a later status.
func TestStatusComesBeforeTheEndOfOutput(t *testing.T) {
	client, err := oneHost(t, SudoPassword).Connect(t.Context(), "u")
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for range 200 {
		channel, requests, err := client.OpenChannel("session", nil)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = channel.SendRequest("exec", false, gossh.Marshal(struct{ Command string }{"true"}))
		if _, _ = io.ReadAll(channel); len(requests) != 1 || (<-requests).Type != "exit-status" {
			t.Fatal("the output ended with no status")
		}
		_ = channel.Close()
	}
}

func TestTerminal(t *testing.T) {
	converse := func(command string, steps ...string) {
		t.Helper()
		client, err := oneHost(t, SudoPassword).Connect(t.Context(), "u")
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		defer time.AfterFunc(time.Minute, func() { _ = client.Close() }).Stop()
		session, _ := client.NewSession()
		keys, _ := session.StdinPipe()
		screen, _ := session.StdoutPipe()
		if err := session.RequestPty("xterm", 24, 80, nil); err != nil || session.Start(command) != nil {
			t.Fatal(err)
		}
		for ; len(steps) > 0; steps = steps[2:] {
			_, _ = io.WriteString(keys, steps[0])
			got := make([]byte, len(steps[1]))
			if n, _ := io.ReadFull(screen, got); string(got) != steps[1] {
				t.Fatalf("after %q the screen has %q, want %q", steps[0], got[:n], steps[1])
			}
		}
	}
	converse("", "", "u@n:~$ ", "ecx\x7fho a; fi\r", "ecx\b \bho a; fi\r\nbash: Syntax error")
	converse("", "", "u@n:~$ ", "echo a; sleep 100; echo b\r", "echo a; sleep 100; echo b\r\na\r\n", "\x03", "^C\r\nu@n:~$ ", "tty\r", "tty\r\n/dev/pts/0\r\n")
	converse("sudo -p ? whoami", "", "?", "hidden\r", "\r\nroot\r\n")
	converse("[ -t 0 ] && stty raw -echo; echo go; cat", "", "go\n", "\r\n\x03\x04\x7f", "\r\n\x03\x04\x7f")
}

func TestLogin(t *testing.T) {
	server := bootForTest(t, machine.DefaultLimits(), Node{Name: "n", Users: []User{{Name: "u", Password: "pw"}, {Name: "v"}}})
	h := server.Hosts[0]
	stranger, _, _ := newKey()
	admits := func(user string, auth gossh.AuthMethod) bool {
		config := h.ClientConfig(user)
		config.Auth = []gossh.AuthMethod{auth}
		socket, _ := h.Dial()
		defer socket.Close()
		_, _, _, err := gossh.NewClientConn(socket, "n", config)
		return err == nil
	}
	if !admits("u", gossh.Password("pw")) || admits("u", gossh.Password("no")) || admits("v", gossh.Password("")) ||
		admits("u", gossh.PublicKeys(stranger)) || admits("root", gossh.PublicKeys(server.client)) {
		t.Error("only a listed user may log in, with the key or their password")
	}
	expect(t, h, "u", fmt.Sprintf("mkdir .ssh; echo '%s' >.ssh/authorized_keys", gossh.MarshalAuthorizedKey(stranger.PublicKey())), 0, "")
	if !admits("u", gossh.PublicKeys(stranger)) || admits("v", gossh.PublicKeys(stranger)) {
		t.Error("authorized_keys is for its own user")
	}
}

func TestNodeSeesNothingReal(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "real")
	if err := os.WriteFile(file, []byte("echo leaked"), 0o755); err != nil {
		t.Fatal(err)
	}
	server := NewServer(Node{Name: "n"})
	defer server.Close()
	h := server.Hosts[0]
	for _, command := range []string{
		"cat FILE", "FILE", ". FILE", "PATH=DIR; . real", "cd DIR", "[ -e FILE ]", "[ -r FILE ]", "ls DIR/*", "read x <FILE", "echo >FILE", "command -v FILE",
		"PATH=DIR; command -v real", "PATH=DIR; type -P real", "PATH=DIR; builtin command type real", "PATH=DIR; command -- command -v real", "PATH=DIR; hash real",
		"PATH=/dev/null; command -v FILE", "PATH=DIR; type -- real", "PATH=DIR; eval 'builtin . real'",
	} {
		expect(t, h, "root", "("+strings.NewReplacer("FILE", file, "DIR", dir).Replace(command)+") 2>/dev/null || echo absent", 0, "absent")
	}
	expect(t, h, "root", "PWD="+dir+"; builtin pwd -P -P; f() { :; }; command -v f cd id", 0, "/root\nf\ncd\n/usr/bin/id\n")
	client, err := h.Connect(t.Context(), "root")
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if _, err := client.Dial("tcp", h.Addr.String()); err == nil {
		t.Error("the node forwards connections")
	}
	if _, err := client.Listen("tcp", "127.0.0.1:0"); err == nil {
		t.Error("the node listens for its clients")
	}
}

func TestRunawayCommandsAreStopped(t *testing.T) {
	const megabyte = "x=$(printf %1000000s); "
	h := bootForTest(t, machine.Limits{Files: 8 << 20, Memory: 64 << 20, Goroutines: 500}, Node{Name: "n", AnyUser: true}).Hosts[0]
	idle := runtime.NumGoroutine()
	for _, runaway := range []string{ // each has an end, far past the limits, so that a broken guard spares the real machine
		megabyte + `for ((i=0;i<1000;i++)); do a[i]=$x$i; done; sleep 10`, megabyte + `{ for ((i=0;i<1000;i++)); do a[i]=$x$i; done; sleep 10; } & wait`,
		`for ((i=0;i<5000;i++)); do sleep 10 & done; wait`, `f() { [ $1 = 12 ] && exec sleep 10; f $(($1+1)) & f $(($1+1)) & wait; }; f 0`,
	} {
		expect(t, h, "u", runaway, 137, "limit on memory")
		for deadline := time.Now().Add(5 * time.Second); runtime.NumGoroutine() > idle; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s: something still runs", runaway)
			}
		}
		runtime.GC()
		time.Sleep(50 * time.Millisecond) // for a check that began before
	}
	expect(t, h, "u", megabyte+`for ((i=0;i<100;i++)); do echo "$x" | dd of=f$i status=none || exit; done`, 1, "No space left on device")
	expect(t, h, "u", `rm f*; mkdir d; for ((i=0;i<100000;i++)); do : >d/$i || exit; done`, 1, "No space left on device")
	expect(t, h, "u", "rm -r d; echo still here >a; cat a", 0, "still here")
}

func TestNodesShareContent(t *testing.T) {
	var nodes []Node
	for i := range 20 {
		nodes = append(nodes, Node{Name: fmt.Sprint(i), AnyUser: true, Files: map[string]string{"/big": strings.Repeat("a", 1<<20)}})
	}
	limits := machine.DefaultLimits()
	limits.Files = 6 << 20
	server := bootForTest(t, limits, nodes...)
	for _, h := range server.Hosts {
		expect(t, h, "root", "cat /big >new && mv new /copy", 0, "")
	}
	expect(t, server.Hosts[0], "root", "echo b >>/big; echo c >>/copy; chmod 600 /etc/passwd; rm /usr/bin/id", 0, "")
	expect(t, server.Hosts[1], "root", "stat -c %s:%a /big /copy /etc/passwd | grep -c 644; stat -c %s /big /copy; id -u", 0, "3\n1048576\n1048576\n0")
}

func TestJobsOutliveTheLogin(t *testing.T) {
	h := oneHost(t)
	expect(t, h, "u", "{ until [ -e go ]; do sleep 0.01; done; echo done >result; } >/dev/null 2>&1 &", 0, "")
	expect(t, h, "u", "touch go; until [ -s result ]; do sleep 0.01; done; cat result", 0, "done")
}

func TestListenWithoutAuth(t *testing.T) {
	for _, noAuth := range []bool{false, true} {
		server := bootForTest(t, machine.DefaultLimits(), Node{Name: "n", Users: []User{{Name: "u"}}})
		if err := server.Listen(ListenOptions{NoAuth: noAuth}); err != nil || !server.Hosts[0].Addr.Addr().IsLoopback() {
			t.Fatal(server.Hosts[0].Addr, err)
		}
		for user, want := range map[string]bool{"u": noAuth, "root": false} {
			config := server.Hosts[0].ClientConfig(user)
			config.Auth = nil
			client, err := gossh.Dial("tcp", server.Hosts[0].Addr.String(), config)
			if (err == nil) != want {
				t.Errorf("NoAuth is %t, and %s with no key gets %v", noAuth, user, err)
			} else if err == nil {
				_ = client.Close()
			}
		}
		if err := oneHost(t).server.Listen(ListenOptions{FirstPort: server.Hosts[0].Addr.Port()}); err == nil {
			t.Error("two fleets listen on one port")
		}
	}
}

func TestShellKeepsItsNameAndUmaskInAPipeline(t *testing.T) {
	expect(t, oneHost(t), "ops", `umask 027; sh -c 'echo $0 $(umask) | cat; touch a | cat; stat -c %a a' named`, 0, "named 0027\n640")
}
