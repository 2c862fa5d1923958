package transport

import (
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"
)

func resolved(t *testing.T, target Target) *options {
	t.Helper()
	c := &Client{AgentSocket: "/agent"}
	c.Home, c.LocalUser, c.Env = t.TempDir(), "me", []string{"LANG=C", "LC_TIME=de", "OTHER=/other"}
	o, err := c.resolve(t.Context(), target)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func TestOptionsComeInAnsiblesOrder(t *testing.T) {
	o := resolved(t, Target{
		Host: "db", Port: 2222, User: "ops", KeyFile: `/a "key"`, Timeout: 5 * time.Second,
		LeadArgs: "-l lead", Args: `-p 1 -i /%r -o "StrictHostKeyChecking yes" -o PasswordAuthentication=yes -oServerAliveInterval=1m30`,
	})
	if o.port != 2222 || o.user != "lead" || o.strict != "no" || o.timeout != 5*time.Second || o.aliveInterval != 90*time.Second ||
		!slices.Equal(o.identities, []string{`/a "key"`, "/lead"}) || !slices.Equal(o.methods, []string{publicKeyMethod}) {
		t.Errorf("got %+v", o)
	}
	o = resolved(t, Target{Host: "db", Args: `-A -o 'IdentityAgent $OTHER' -o 'SendEnv L*' -o 'SendEnv -LC_*' -o 'SetEnv A="b c"'`})
	if o.forwardAgent != "/other" || !slices.Equal(o.env, [][2]string{{"LANG", "C"}, {"LC_TIME", "de"}, {"A", "b c"}}) {
		t.Errorf("got %+v", o)
	}
}

func TestAnAddressMayBeAURI(t *testing.T) {
	if o := resolved(t, Target{Host: "ssh://ops@[::1]:2222/"}); o.host != "::1" || o.user != "ops" || o.port != 2222 {
		t.Errorf("got %+v", o)
	}
	if o := resolved(t, Target{Host: "ssh://ops@db:2222", User: "set", Port: 23}); o.host != "db" || o.user != "set" || o.port != 23 {
		t.Errorf("with a user and a port of its own: got %+v", o)
	}
	if _, err := new(Client).resolve(t.Context(), Target{Host: "ssh://db/path"}); !IsUnreachable(err) {
		t.Errorf("with a path: got %v", err)
	}
}

func TestOptionsThatNeedOpenSSH(t *testing.T) {
	for args, want := range map[string]string{
		"-C -o ControlMaster=auto -o GSSAPIAuthentication=yes -o ForwardX11Trusted=yes -o GSSAPIKeyExchange=no -X": "",
		"-o IgnoreUnknown=New* -o NewThing=1 -o Ciphers=aes256-ctr,rot13":                                          "",

		"-L 1:a:2": "the flag -L", "-o NewThing=no": "NewThing", "-o PKCS11Provider=/p.so": "PKCS11Provider", "-o VerifyHostKeyDNS=ask": "VerifyHostKeyDNS",
		"-o KexAlgorithms=sntrup761x25519-sha512": "KexAlgorithms", "-o IgnoreUnknown=* -o 'RemoteForward 1 a:2'": "RemoteForward",
	} {
		if got := resolved(t, Target{Host: "h", Args: args}).needsOpenSSH; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}

func TestFaultyOptionsAreNamed(t *testing.T) {
	for args, want := range map[string]string{
		"-oPort=x": "Port must be a number", "-p 70000": "from 1 to 65535", "-o Port": "no argument after keyword", "-o 'open": "Cannot read",
		"-o": "requires an argument", "-i %z": "unknown key %z", "-F /no/such": "Can't open user config file /no/such", "stray": "not an option",
		"-o ServerAliveInterval=1y": "must be a time", "-l 'a;b'": "invalid characters",
	} {
		if _, err := new(Client).resolve(t.Context(), Target{Host: "h", Args: args}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}

func TestAlgorithmChoices(t *testing.T) {
	usual, all := []string{"a1", "a2", "b"}, []string{"a1", "a2", "b", "weak"}
	for text, want := range map[string]string{"b,a*,unknown": "b a1 a2", "+weak": "a1 a2 b weak", "-a*": "b", "^weak,b": "weak b a1 a2"} {
		if got := strings.Join(applyChoice(text, usual, all), " "); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
	if keys := resolved(t, Target{Host: "h"}).algorithms.hostKeys; slices.Contains(keys, ssh.KeyAlgoRSA) {
		t.Errorf("a host key may sign with SHA-1: %v", keys)
	}
}
