package crypto_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/module/internal/moduletest"
	"shevek/core/value"
)

type runner = func(name, options string, up *module.Upload) module.Result

func TestChainVerifies(t *testing.T) {
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run runner) {
		for _, task := range [][2]string{
			{"openssl_privatekey", "path: ca.key, size: 2048, passphrase: open-sesame, format: pkcs8"},
			{"openssl_csr", "path: ca.csr, privatekey_path: ca.key, privatekey_passphrase: open-sesame, CN: ca, basic_constraints: ['CA:TRUE'], key_usage: [keyCertSign]"},
			{"x509_certificate", "path: ca.crt, provider: selfsigned, csr_path: ca.csr, privatekey_path: ca.key, privatekey_passphrase: open-sesame"},
			{"openssl_privatekey", "path: web.key, type: ECC, curve: secp384r1"},
			{"openssl_csr", "path: web.csr, privatekey_path: web.key, CN: web.example, digest: sha384"},
			{"x509_certificate", "path: web.crt, provider: ownca, csr_path: web.csr, ownca_path: ca.crt, ownca_privatekey_path: ca.key, ownca_privatekey_passphrase: open-sesame"},
		} {
			for _, changes := range []bool{true, false} {
				if res := run(task[0], task[1], nil); res.Failed || res.Changed != changes || !res.HidSecrets {
					t.Fatalf("%s: changed %v, hid secrets %v: %s", task, res.Changed, res.HidSecrets, value.Repr(res.Data))
				}
			}
		}
		pair, pairErr := tls.LoadX509KeyPair(dir+"/web.crt", dir+"/web.key")
		ca, caErr := os.ReadFile(dir + "/ca.crt")
		moduletest.Must(t, pairErr, caErr)
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(ca)
		if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: "web.example"}); err != nil {
			t.Error(err)
		}
	})
}

func TestWhatMayBeAKeyIsKept(t *testing.T) {
	key, err := pki.KeySpec{Type: pki.Ed25519}.Generate()
	moduletest.Must(t, err)
	good, err := key.Encode(pki.PKCS8, "")
	moduletest.Must(t, err)
	const ed448 = "\x30\x47\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x71\x04\x3b\x04\x39"
	moduletest.OnEachSystem(t, func(t *testing.T, dir string, run runner) {
		for _, c := range []struct{ content, options, names string }{
			{pki.PEM("PRIVATE KEY", []byte(ed448+strings.Repeat("k", 57))), "type: Ed448", "left as it is"},
			{strings.Repeat("k", 57), "type: Ed448, format: raw", "left as it is"},
			{pki.PEM("OPENSSH PRIVATE KEY", []byte("openssh-key-v1")), "type: Ed25519", "left as it is"},
			{strings.ReplaceAll(good, "\n", " "), "type: Ed25519", "left as it is"},
			{good, "type: DSA", "DSA"},
			{good, "type: ECC, curve: secp256k1, force: true", "secp256k1"},
		} {
			moduletest.Must(t, os.WriteFile(dir+"/key", []byte(c.content), 0o600))
			res := run("openssl_privatekey", "path: key, "+c.options, nil)
			now, _ := os.ReadFile(dir + "/key")
			if said := value.Repr(res.Data); !res.Failed || !strings.Contains(said, c.names) || !res.Data.Has(module.Lacking) || string(now) != c.content {
				t.Errorf("%s on %q: %s, and the file has %q", c.options, c.content, said, now)
			}
		}
	})
}
