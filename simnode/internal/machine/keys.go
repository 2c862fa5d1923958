package machine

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
	"encoding/asn1"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

func keyPrograms() toolbox {
	return toolbox{
		"ssh-keygen": {run: gnu("qlyct:b:C:f:N:P:m:", runKeygen)}, "openssl": {run: runOpenSSL},
		"gpg":     {run: gnu(" no-tty batch with-colons with-fingerprint", runGpg)},
		"apt-key": {where: onFamily(Debian), run: gnu(" keyring: list-public-keys keyid-format:", exclusive(runAptKey))},
	}
}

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

func runKeygen(_ context.Context, p Process, o options) int {
	file := o.value('f')
	passphrase := func(option rune) string {
		if o.has(option) {
			return o.value(option)
		}
		line, _ := bufio.NewReader(io.LimitReader(p.Stdin, 4096)).ReadString('\n')
		return strings.TrimSuffix(line, "\n")
	}
	if !o.has('l') && !o.has('y') && !o.has('c') {
		key, err := newKey(cmp.Or(o.value('t'), "ed25519"), number(o.value('b')))
		if err != nil || file == "" {
			return p.notModelled()
		}
		secret := passphrase('N')
		if o.has('m') {
			return p.savePEMKey(file, key, o, secret)
		}
		return p.saveKey(file, key, o.value('C'), secret)
	}
	public, comment, _, _, unreadable := ssh.ParseAuthorizedKey([]byte(p.machine.text(strings.TrimSuffix(file, ".pub") + ".pub")))
	data, err := p.fs.ReadFile(file)
	if err != nil || o.has('l') && unreadable != nil {
		return p.complain(255, "%s: %v", file, cmp.Or(err, unreadable))
	} else if o.has('l') {
		kind, bits := "ED25519", 256
		if wrapper, ok := public.(ssh.CryptoPublicKey); ok {
			switch key := wrapper.CryptoPublicKey().(type) {
			case *rsa.PublicKey:
				kind, bits = "RSA", key.N.BitLen()
			case *ecdsa.PublicKey:
				kind, bits = "ECDSA", key.Params().BitSize
			}
		}
		return p.println(fmt.Sprintf("%d %s %s (%s)", bits, ssh.FingerprintSHA256(public), cmp.Or(comment, "no comment"), kind))
	}
	key, err := ssh.ParseRawPrivateKey(data)
	secret := ""
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		secret = passphrase('P')
		key, err = ssh.ParseRawPrivateKeyWithPassphrase(data, []byte(secret))
	}
	if err != nil {
		return p.complain(255, "Load key %q: %v", file, err)
	} else if o.has('c') {
		return p.saveKey(file, key, o.value('C'), secret)
	}
	return p.print(publicLine(key, comment))
}

func publicLine(key crypto.PrivateKey, comment string) string {
	signer, err := ssh.NewSignerFromKey(key)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(signer.PublicKey())))+" "+comment) + "\n"
}

func (p Process) saveKey(file string, key crypto.PrivateKey, comment, passphrase string) int {
	block, err := ssh.MarshalPrivateKey(key, comment)
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, comment, []byte(passphrase))
	}
	if err != nil {
		return p.check(err)
	}
	return p.writeKey(file, block, publicLine(key, comment))
}

// savePEMKey models -m PKCS8 and, for RSA, -m PEM, with no passphrase.
func (p Process) savePEMKey(file string, key crypto.PrivateKey, o options, passphrase string) int {
	data, err := x509.MarshalPKCS8PrivateKey(key)
	block := &pem.Block{Type: "PRIVATE KEY", Bytes: data}
	if plain, isRSA := key.(*rsa.PrivateKey); isRSA && o.value('m') == "PEM" {
		block = &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(plain)}
	} else if o.value('m') != "PKCS8" {
		err = errors.ErrUnsupported
	}
	if err != nil || passphrase != "" {
		return p.notModelled()
	}
	return p.writeKey(file, block, publicLine(key, o.value('C')))
}

func (p Process) writeKey(file string, private *pem.Block, public string) int {
	return p.check(cmp.Or(p.fs.WriteFile(file, pem.EncodeToMemory(private), 0o600), p.fs.WriteFile(file+".pub", []byte(public), 0o644)))
}

// runOpenSSL models dhparam BITS. The number has that size and is no prime, which would take minutes.
func runOpenSSL(_ context.Context, p Process) int {
	bits := number(p.args[len(p.args)-1])
	if len(p.args) != 3 || p.args[1] != "dhparam" || bits < 512 || bits > 10000 {
		return p.notModelled()
	}
	data, err := asn1.Marshal([]*big.Int{new(big.Int).Lsh(big.NewInt(1), uint(bits-1)), big.NewInt(2)})
	return p.check(err) | p.print(string(pem.EncodeToMemory(&pem.Block{Type: "DH PARAMETERS", Bytes: data})))
}

// fingerprints returns those of the first key of version 4 in a file, and then of its subkeys.
func fingerprints(text string) (prints []string) {
	const publicKey, subkey = 6, 14
	data := []byte(text)
	if _, armoured, ok := strings.Cut(text, "-----BEGIN PGP PUBLIC KEY BLOCK-----"); ok {
		_, armoured, _ = strings.Cut(armoured, "\n\n")
		armoured, _, _ = strings.Cut(armoured, "\n=")
		data, _ = base64.StdEncoding.DecodeString(armoured)
	}
	for len(data) > 6 && data[0]&0x80 != 0 {
		tag, start, size := data[0]&0x3f, 2, int(data[1])
		switch {
		case data[0]&0x40 == 0 && tag&3 == 0:
			tag >>= 2
		case data[0]&0x40 == 0:
			tag, start, size = tag>>2, 3, int(binary.BigEndian.Uint16(data[1:]))
		case size >= 192:
			start, size = 3, (size-192)<<8+int(data[2])+192
		}
		if start+size > len(data) || tag == publicKey && prints != nil {
			break
		} else if tag == publicKey || tag == subkey {
			prints = append(prints, strings.ToUpper(sum("sha1", append([]byte{0x99, byte(size >> 8), byte(size)}, data[start:start+size]...))))
		}
		data = data[start+size:]
	}
	return prints
}

func runGpg(_ context.Context, p Process, o options) int {
	if !o.flag("with-colons") || len(o.operands) > 1 {
		return p.notModelled()
	}
	text, _ := p.input(strings.Join(o.operands, ""))
	prints := fingerprints(text)
	if prints == nil {
		return p.failf(2, "no valid OpenPGP data found.")
	}
	for i, id := range prints {
		p.printf("%s:-:0:0:%s::::::\nfpr:::::::::%s:\n", pick(i == 0, "pub", "sub"), id[24:], id)
	}
	return 0
}

// runAptKey keeps a line of fingerprints for each key, in place of a keyring.
func runAptKey(_ context.Context, p Process, o options) int {
	ring := cmp.Or(o.setting("keyring"), "/etc/apt/trusted.gpg")
	keys := p.machine.rows(ring, " ", 1)
	switch verb, rest := o.verb(); {
	case verb == "list" || verb == "adv" && o.flag("list-public-keys"):
		for _, key := range keys {
			for i, id := range key {
				p.printf("%s   key/%s\n", pick(i == 0, "pub", "sub"), id[max(len(id)-16, 0):])
			}
		}
		return 0
	case verb == "del" && len(rest) == 1:
		keys = slices.DeleteFunc(keys, func(key []string) bool { return strings.HasSuffix(key[0], rest[0]) })
	case verb == "add" && len(rest) == 1:
		text, _ := p.input(rest[0])
		prints := fingerprints(text)
		if prints == nil {
			return p.complain(2, "gpg: no valid OpenPGP data found.")
		}
		keys = append(slices.DeleteFunc(keys, named(prints[0])), prints)
	default:
		return p.notModelled()
	}
	return p.save(ring, joinRows(keys, " "))
}
