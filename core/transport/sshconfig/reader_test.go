package sshconfig

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700) // the write fails if this does
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "DIR", dir)), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const tangled = `
# a comment
SendEnv LANG LC_* GONE
Host web* !web9
	HostName=%h.Example.Test
	Port = 2200 # trailing
	IdentityFile "/keys/with space"
	Include DIR/conf.d/*.conf
	SendEnv -GO*
  hOsT db? cache
	user 'data base'
	ProxyCommand nc -x "a b" %h %p
	ProxyJump never
Host UPPER
	Port 7
Match originalhost web2 user included
	HostKeyAlias second
Match host *.example.test,!web3.example.test
	ProxyJump ops@bastion:23
Match !host web* exec "test %n-%p = cache-22" localuser *
	Port 11211
Match exec false
	Port 1
Match final host web1.example.test
	ConnectTimeout 9
Host web3.example.test
	ConnectTimeout 8
Match all
	IdentityFile /keys/last
	IdentityFile /keys/last
	ControlPath /run/%h-%p-%r-%n-%k-%u-%i-%L-%%
	UserKnownHostsFile /k/one "/k/${PLACE}"
`

// TestAgainstOpenSSH gives the same files and flags to "ssh -G".
func TestAgainstOpenSSH(t *testing.T) {
	if _, err := exec.LookPath("ssh"); err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	dir := write(t, map[string]string{
		"config": tangled, "conf.d/1.conf": "User included\nHost web1\n IdentityFile /keys/one\nHost db1\n Port 5\n",
		"conf.d/2.conf": "User late\nSendEnv TWO", "conf.d/.hidden.conf": "User hidden",
	})
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	r := &Reader{Home: me.HomeDir, LocalUser: me.Username, Env: []string{"PLACE=two", "PATH=" + os.Getenv("PATH")}}
	for _, line := range []string{
		"web1", "web2", "web3", "web9", "db1", "cache", "UPPER", "upper", "admin@web2", "-lfirst -l second -p 9 web2",
		"-o Port=1 -oPort=2 -J other cache", "-qCAp 5 -o ProxyCommand=none web1", "-o ForwardAgent=yes -a -o SendEnv=MINE web9",
	} {
		words := strings.Fields("-F " + dir + "/config " + line)
		cmd := exec.Command("ssh", append([]string{"-G"}, words...)...)
		cmd.Env = r.Env
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("ssh %s: %v", line, err)
		}
		theirs := map[string][]string{}
		for row := range strings.Lines(string(out)) {
			key, text, _ := strings.Cut(strings.TrimSpace(row), " ")
			theirs[key] = append(theirs[key], text)
		}
		c, err := r.Resolve(t.Context(), words[:len(words)-1], words[len(words)-1])
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		for key, got := range describe(c) {
			if want := strings.Join(theirs[key], "|"); got != want {
				t.Errorf("%s: %s is %q, and OpenSSH has %q", line, key, got, want)
			}
		}
	}
}

// describe gives options as "ssh -G" prints them.
func describe(c *Config) map[string]string {
	paths := func(key string) string {
		l, _ := c.Get(key)
		text, _ := c.Path(strings.Join(l.Words, " "))
		return text
	}
	options := map[string]string{
		"hostname": c.Host(), "user": c.User(), "port": c.Word("port", "22"), "hostkeyalias": c.Word("hostkeyalias", ""),
		"connecttimeout": c.Word("connecttimeout", "none"), "forwardagent": c.Word("forwardagent", "no"), "proxyjump": "", "proxycommand": "",
		"identityfile": strings.Join(c.List("identityfile"), "|"), "controlpath": paths("controlpath"), "userknownhostsfile": paths("userknownhostsfile"),
	}
	if l, ok := c.Get("proxyjump", "proxycommand"); ok && l.Text != "none" {
		options[l.Key] = l.Text
	}
	return options
}

func TestUsersFileComesBeforeTheSystems(t *testing.T) {
	dir := write(t, map[string]string{
		".ssh/config": "Include more\nSendEnv A B", ".ssh/more": "Port 1\nMatch tagged t localnetwork 127.0.0.0/8\n User near\nMatch version X\n Port 3",
		"etc/ssh_config": "Include more\nPort 2\nSendEnv -A C", "etc/more": "HostKeyAlias system",
	})
	r := &Reader{Home: dir, SystemFile: dir + "/etc/ssh_config"}
	c, err := r.Resolve(t.Context(), []string{"-P", "t"}, "h")
	if err != nil {
		t.Fatal(err)
	}
	got := strings.Join(append(c.List("sendenv"), c.Word("port", ""), c.User(), c.Word("hostkeyalias", "")), " ")
	if got != "B C 1 near system" || len(c.Unread) != 1 || !strings.HasSuffix(c.Unread[0], "more line 4") {
		t.Errorf("got %s, and unread %q", got, c.Unread)
	}
	if c, err = r.Resolve(t.Context(), []string{"-F", "none"}, "h"); err != nil || len(c.Winners()) != 0 {
		t.Errorf("-F none gave %v, %v", c, err)
	}
}

func TestFaultsNameTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nUser \"open": "config line 2: invalid quotes", "Port": "line 1: no argument", "Include config": "Too many recursive",
		"Match host": "Missing Match criteria", "Match exec %z": "unknown key %z", "Match localnetwork x": "invalid CIDR",
	} {
		r := &Reader{Home: write(t, map[string]string{".ssh/config": text})}
		if _, err := r.Resolve(t.Context(), nil, "h"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	r := &Reader{Home: write(t, map[string]string{".ssh/config": ""})}
	if err := os.Chmod(r.Home+"/.ssh/config", 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Resolve(t.Context(), nil, "h"); err == nil || !strings.Contains(err.Error(), "Bad owner or permissions") {
		t.Errorf("a file that all can write gave %v", err)
	}
}
