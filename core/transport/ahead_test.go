package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestNothingIsAskedAhead(t *testing.T) {
	dir := t.TempDir()
	config := filepath.Join(dir, "config")
	if err := os.WriteFile(config, []byte("Match exec \"touch "+dir+"/ran\"\n Port 2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		target Target
		dials  bool
	}{
		"a key":               {Target{}, true},
		"an unknown host key": {Target{HostKeyChecking: true}, false},
		"a password":          {Target{Password: "secret"}, false},
		"a one-time code":     {Target{LeadArgs: "-o KbdInteractiveAuthentication=yes -o PreferredAuthentications=keyboard-interactive"}, false},
		"a closed jump host":  {Target{Args: "-J jump"}, false},
		"a proxy command":     {Target{Args: "-o ProxyCommand='touch " + dir + "/ran'"}, false},
		"Match exec":          {Target{Args: "-F " + config}, false},
		"OpenSSH":             {Target{Executable: "/bin/false"}, false},
	} {
		dialled := false
		client := &Client{
			Dial:    func(context.Context, string) (net.Conn, error) { dialled = true; return nil, syscall.ECONNREFUSED },
			Confirm: func(string) bool { return true }, Ask: func(string) (string, error) { return "", nil },
		}
		client.Home = dir
		test.target.Host, test.target.LeadArgs = "node", test.target.LeadArgs+" -o GlobalKnownHostsFile=none"
		if _, err := client.ConnectAhead(t.Context(), test.target); dialled != test.dials || errors.Is(err, ErrNotAhead) == test.dials {
			t.Errorf("%s: dialled is %t, and the error is %v", name, dialled, err)
		}
	}
	if _, err := os.Stat(dir + "/ran"); err == nil {
		t.Error("a command was run")
	}
}

func TestHostsAtADeadAddressShareATimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var dials atomic.Int64
		client := &Client{Dial: func(ctx context.Context, _ string) (net.Conn, error) {
			dials.Add(1)
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		var logins sync.WaitGroup
		for i := range 50 {
			logins.Go(func() {
				_, err := client.Connect(t.Context(), Target{Host: "node", User: fmt.Sprint("user", i), Timeout: 10 * time.Second})
				if _, ok := errors.AsType[*UnreachableError](err); !ok {
					t.Errorf("got %v", err)
				}
			})
		}
		if logins.Wait(); dials.Load() != maxStartups {
			t.Errorf("%d attempts, want %d", dials.Load(), maxStartups)
		}
	})
}

func TestHostsBehindOneBastionShareItsLimit(t *testing.T) {
	bastionOf := func(host, command string) string {
		opts, err := new(Client).resolve(t.Context(), Target{Host: host, Args: "-o ProxyCommand='" + command + "'"})
		if err != nil {
			t.Fatal(err)
		}
		return opts.bastion(false)
	}
	for _, command := range []string{"ssh -W %h:%p -q gate", `ssh -W "[%h]:%p" gate`, "ssh -W%h:%p gate", "ssh gate nc %h %p"} {
		if a, b := bastionOf("a", command), bastionOf("b", command); a != b || a == "" || a == bastionOf("a", command+" other") {
			t.Errorf("%s gives %q and %q", command, a, b)
		}
	}
	if name := bastionOf("a", "nc -x socks %h %p"); name != "" {
		t.Errorf("a proxy that is no sshd is limited as %q", name)
	}
}
