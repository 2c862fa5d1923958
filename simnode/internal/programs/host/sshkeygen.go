package host

import (
	"bufio"
	"cmp"
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/crypto/ssh"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func newKey(kind string, bits int) (crypto.PrivateKey, error) {
	curve := map[int]func() elliptic.Curve{0: elliptic.P256, 256: elliptic.P256, 384: elliptic.P384, 521: elliptic.P521}[bits]
	switch {
	case kind == "rsa" && bits <= 4096:
		return rsa.GenerateKey(rand.Reader, cmp.Or(bits, 3072))
	case kind == "ecdsa" && curve != nil:
		return ecdsa.GenerateKey(curve(), rand.Reader)
	case kind == "ed25519":
		_, key, err := ed25519.GenerateKey(nil)
		return key, err
	}
	return nil, errors.ErrUnsupported
}

func runKeygen(_ context.Context, p machine.Process, o progutil.Options) int {
	file := o.Value('f')
	passphrase := func(option rune) string {
		if o.Has(option) {
			return o.Value(option)
		}
		line, _ := bufio.NewReader(io.LimitReader(p.Stdin, 4096)).ReadString('\n')
		return strings.TrimSuffix(line, "\n")
	}
	if !o.Has('l') && !o.Has('y') && !o.Has('c') {
		key, err := newKey(cmp.Or(o.Value('t'), "ed25519"), simutil.Number(o.Value('b')))
		if err != nil || file == "" {
			return p.NotModelled()
		}
		secret := passphrase('N')
		if o.Has('m') {
			return savePEMKey(p, file, key, o, secret)
		}
		return saveKey(p, file, key, o.Value('C'), secret)
	}
	public, comment, _, _, unreadable := ssh.ParseAuthorizedKey([]byte(p.Machine.FileText(strings.TrimSuffix(file, ".pub") + ".pub")))
	data, err := p.FS.ReadFile(file)
	if err != nil || o.Has('l') && unreadable != nil {
		return p.Complain(255, "%s: %v", file, cmp.Or(err, unreadable))
	} else if o.Has('l') {
		kind := "ED25519"
		bits := 256
		if wrapper, ok := public.(ssh.CryptoPublicKey); ok {
			switch key := wrapper.CryptoPublicKey().(type) {
			case *rsa.PublicKey:
				kind = "RSA"
				bits = key.N.BitLen()
			case *ecdsa.PublicKey:
				kind = "ECDSA"
				bits = key.Params().BitSize
			}
		}
		return p.Println(fmt.Sprintf("%d %s %s (%s)", bits, ssh.FingerprintSHA256(public), cmp.Or(comment, "no comment"), kind))
	}
	key, err := ssh.ParseRawPrivateKey(data)
	secret := ""
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		secret = passphrase('P')
		key, err = ssh.ParseRawPrivateKeyWithPassphrase(data, []byte(secret))
	}
	if err != nil {
		return p.Complain(255, "Load key %q: %v", file, err)
	} else if o.Has('c') {
		return saveKey(p, file, key, o.Value('C'), secret)
	}
	return p.Print(publicLine(key, comment))
}

func publicLine(key crypto.PrivateKey, comment string) string {
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))+" "+comment) + "\n"
}

func saveKey(p machine.Process, file string, key crypto.PrivateKey, comment, passphrase string) int {
	block, err := ssh.MarshalPrivateKey(key, comment)
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, comment, []byte(passphrase))
	}
	if err != nil {
		return p.Check(err)
	}
	return writeKey(p, file, block, publicLine(key, comment))
}

// savePEMKey models -m PKCS8 and, for RSA, -m PEM, with no passphrase.
func savePEMKey(p machine.Process, file string, key crypto.PrivateKey, o progutil.Options, passphrase string) int {
	data, err := x509.MarshalPKCS8PrivateKey(key)
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: data}
	if plain, isRSA := key.(*rsa.PrivateKey); isRSA && o.Value('m') == "PEM" {
		block = &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(plain)}
	} else if o.Value('m') != "PKCS8" {
		err = errors.ErrUnsupported
	}
	if err != nil || passphrase != "" {
		return p.NotModelled()
	}
	return writeKey(p, file, block, publicLine(key, o.Value('C')))
}

func writeKey(p machine.Process, file string, private *pem.Block, public string) int {
	return p.Check(cmp.Or(p.FS.WriteFile(file, pem.EncodeToMemory(private), 0o600), p.FS.WriteFile(file+".pub", []byte(public), 0o644)))
}
