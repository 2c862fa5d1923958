package transport

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"
)

func newSigner(t *testing.T) ssh.Signer {
	_, private, _ := ed25519.GenerateKey(nil)
	signer, err := ssh.NewSignerFromKey(private)
	if err != nil {
		t.Fatal(err)
	}
	return signer
}

func stored(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFaultyHostCertificates(t *testing.T) {
	authority := newSigner(t)
	hosts := stored(t, append([]byte("@cert-authority *,!stranger "), ssh.MarshalAuthorizedKey(authority.PublicKey())...))
	for want, spoil := range map[string]func(*ssh.Certificate){
		"":                       func(*ssh.Certificate) {},
		"expired":                func(c *ssh.Certificate) { c.ValidBefore = 1 },
		"not yet valid":          func(c *ssh.Certificate) { c.ValidAfter = 1 << 40 },
		"not a host certificate": func(c *ssh.Certificate) { c.CertType = ssh.UserCert },
		"critical options":       func(c *ssh.Certificate) { c.CriticalOptions = map[string]string{"a": "b"} },
		"not a listed principal": func(c *ssh.Certificate) { c.ValidPrincipals = []string{"other"} },
	} {
		cert := &ssh.Certificate{Key: newSigner(t).PublicKey(), CertType: ssh.HostCert, ValidPrincipals: []string{"web", "stranger"}, ValidBefore: ssh.CertTimeInfinity}
		spoil(cert)
		if err := cert.SignCert(rand.Reader, authority); err != nil {
			t.Fatal(err)
		}
		verify := func(host string) error {
			return new(Client).hostKeyCheck(resolved(t, Target{Host: host, HostKeyChecking: true, Args: "-o UserKnownHostsFile=" + hosts})).verify(cert)
		}
		if err := verify("web"); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if verify("stranger") == nil {
			t.Errorf("%s: the authority vouched for a host that its line excludes", want)
		}
		cert.Key = newSigner(t).PublicKey()
		if err := verify("web"); err == nil || !strings.Contains(err.Error(), "incorrect signature") {
			t.Errorf("%s, with another key: got %v", want, err)
		}
	}
}

func TestSecurityKeyIsLeftToOpenSSH(t *testing.T) {
	public := ssh.Marshal(struct{ Type, Key, Application string }{ssh.KeyAlgoSKED25519, strings.Repeat("k", 32), "ssh:"})
	for _, sealing := range [][2]string{{"none", "none"}, {"aes256-ctr", "bcrypt"}} {
		body := ssh.Marshal(struct {
			Cipher, KDF, Options string
			Keys                 uint32
			Public, Private      []byte
		}{sealing[0], sealing[1], "", 1, public, append(make([]byte, 8), public...)})
		key := readKey(stored(t, pem.EncodeToMemory(&pem.Block{Type: "OPENSSH PRIVATE KEY", Bytes: append([]byte("openssh-key-v1\x00"), body...)})))
		if !errors.Is(key.err, errKeyNeedsOpenSSH) || key.locked != nil {
			t.Errorf("%s: got %v", sealing[0], key.err)
		}
	}
}

func TestConnectionAttempts(t *testing.T) {
	dials := 0
	c := &Client{Dial: func(context.Context, string) (net.Conn, error) { dials++; return nil, syscall.ECONNREFUSED }}
	_, err := c.Connect(t.Context(), Target{Host: "h", Args: "-o ConnectionAttempts=2"})
	if dials != 2 || err == nil || !strings.HasSuffix(err.Error(), "ssh: connect to host h port 22: Connection refused") {
		t.Errorf("%d dials, then %v", dials, err)
	}
}
