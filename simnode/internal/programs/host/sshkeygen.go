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
	typed := bufio.NewReader(io.LimitReader(p.Stdin, 4096))
	answer := func(option rune) string {
		if o.Has(option) {
			return o.Value(option)
		}
		line, _ := typed.ReadString('\n')
		return strings.TrimSuffix(line, "\n")
	}
	if !o.Has('l') && !o.Has('y') && !o.Has('c') {
		if bits := simutil.Number(o.Value('b')); o.Value('t') == "rsa" && o.Has('b') && bits < 1024 {
			return p.Complain(255, "Invalid RSA key length: minimum is 1024 bits")
		} else if _, err := p.FS.Stat(file, true); err == nil {
			p.Printf("%s already exists.\nOverwrite (y/n)? ", file)
			if !strings.HasPrefix(strings.ToLower(answer(0)), "y") {
				return 1
			}
		}
		key, err := newKey(cmp.Or(o.Value('t'), "ed25519"), simutil.Number(o.Value('b')))
		if err != nil || file == "" {
			return p.NotModelled()
		}
		secret := answer('N')
		if o.Has('m') {
			return savePEMKey(p, file, key, o, secret)
		}
		return saveKey(p, file, key, o.Value('C'), secret)
	}
	public, comment, _, _, unreadable := ssh.ParseAuthorizedKey([]byte(p.Machine.FileText(strings.TrimSuffix(file, ".pub") + ".pub")))
	data, err := p.FS.ReadFile(file)
	if err == nil && o.Has('l') && unreadable != nil {
		public, comment, _, _, unreadable = ssh.ParseAuthorizedKey(data)
		if signer, err := ssh.ParsePrivateKey(data); err == nil {
			public = signer.PublicKey()
			unreadable = nil
		}
	}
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
	if info, _ := p.FS.Stat(file, true); info.UID == p.FS.UID && info.Perm&0o77 != 0 {
		return p.Complain(255, "Permissions %04o for '%s' are too open.\nLoad key %[2]q: bad permissions", info.Perm, file)
	}
	key, err := ssh.ParseRawPrivateKey(data)
	secret := ""
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		secret = answer('P')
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

// savePEMKey models -m PKCS8 and, for RSA and ECDSA, -m PEM, with no passphrase.
func savePEMKey(p machine.Process, file string, key crypto.PrivateKey, o progutil.Options, passphrase string) int {
	data, err := x509.MarshalPKCS8PrivateKey(key)
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: data}
	if plain, isRSA := key.(*rsa.PrivateKey); isRSA && o.Value('m') == "PEM" {
		block = &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(plain)}
	} else if plain, isECDSA := key.(*ecdsa.PrivateKey); isECDSA && o.Value('m') == "PEM" {
		block.Type = "EC PRIVATE KEY"
		block.Bytes, err = x509.MarshalECPrivateKey(plain)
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
