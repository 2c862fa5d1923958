package transport

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestOptionsTakeTheFirstValue(t *testing.T) {
	c := &Client{Home: t.TempDir(), LocalUser: "me"}
	config := "Host db*\n  HostName %h.example.test\n  Port 2200\n  User fromconfig\n  IdentityFile ~/.ssh/%r\nHost *\n  ForwardAgent no\n"
	if err := os.Mkdir(filepath.Join(c.Home, ".ssh"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(c.Home, ".ssh", "config"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	o, err := c.resolve(Target{Host: "db1", KeyFile: "/k", HostKeyChecking: true, Args: `-C -o ControlMaster=auto -l ops -o "StrictHostKeyChecking yes"`})
	if err != nil {
		t.Fatal(err)
	}
	if o.host != "db1.example.test" || o.port != 2200 || o.user != "ops" || o.strict != "yes" || !slices.Equal(o.identities, []string{"/k", c.Home + "/.ssh/ops"}) {
		t.Errorf("got %+v", o)
	}
	if o, err = c.resolve(Target{Host: "web", Port: 2222, Args: "-p 1"}); err != nil || o.port != 2222 || o.user != "me" || o.strict != "no" {
		t.Errorf("got %+v, %v", o, err)
	}
}

func TestOptionsAreRefusedByName(t *testing.T) {
	for args, want := range map[string]string{
		"-L 1:a:2": "option -L", "-o ForwardAgent=yes": "option ForwardAgent", "-oPort=x": "must be a number", "-o Port": "has no value", "-o 'open": "Cannot read",
	} {
		if _, err := new(Client).resolve(Target{Host: "h", Args: args}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
