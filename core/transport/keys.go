package transport

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"

	"shevek/core/value"
)

// keyFile is a file that an option names as a key or a certificate.
type keyFile struct {
	path   string
	public ssh.PublicKey // known for most keys that have a passphrase too
	locked []byte        // the content, if it has a passphrase

	mu     sync.Mutex // held while the passphrase is asked
	asked  bool
	signer ssh.Signer
	err    error // why there is no signer
}

var (
	// errKeyNeedsOpenSSH is a key that OpenSSH's client may be able to use, though x/crypto cannot.
	errKeyNeedsOpenSSH = errors.New("is of a kind that needs OpenSSH")
	errNoPassphrase    = errors.New("has a passphrase: load it with ssh-add, or run on a terminal")
)

// namedKey is a key file, with the public half from the file beside it if it shows none itself.
type namedKey struct {
	*keyFile
	public ssh.PublicKey
}

func (c *Client) key(path string) namedKey {
	file := c.keyFile(path)
	if file.public != nil {
		return namedKey{file, file.public}
	}
	return namedKey{file, c.keyFile(path + ".pub").public}
}

func (c *Client) keyFile(path string) *keyFile {
	file, _ := c.keyFiles.Get(path, func(path string) (*keyFile, error) { return readKey(path), nil })
	return file
}

func readKey(path string) *keyFile {
	k := &keyFile{path: path}
	data, err := value.ReadFile(path)
	k.err = err
	if err == nil {
		k.use(ssh.ParsePrivateKey(data))
	}
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](k.err); ok {
		k.public = locked.PublicKey
		k.locked = data
		k.err = fmt.Errorf("%s %w", path, errNoPassphrase)
		if needsOpenSSH(data, locked.PublicKey) {
			k.locked = nil
			k.err = fmt.Errorf("%s %w", path, errKeyNeedsOpenSSH)
		}
	}
	if k.signer != nil {
		k.public = k.signer.PublicKey()
	}
	if k.public == nil { // a public key picks one of the agent's
		k.public, _, _, _, _ = ssh.ParseAuthorizedKey(data)
	}
	return k
}

// needsOpenSSH tells a locked key that x/crypto could not use, so that its passphrase is
// asked by OpenSSH alone. The file's header names its cipher.
func needsOpenSSH(data []byte, public ssh.PublicKey) bool {
	block, _ := pem.Decode(data)
	return public != nil && (strings.HasPrefix(public.Type(), "sk-") ||
		!bytes.Contains(block.Bytes, []byte("aes256-ctr")) && !bytes.Contains(block.Bytes, []byte("aes256-cbc")))
}

func (k *keyFile) use(signer ssh.Signer, err error) {
	k.signer = signer
	k.err = nil
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "unhandled key type"), strings.Contains(err.Error(), "unsupported key type"):
		k.err = fmt.Errorf("%s %w", k.path, errKeyNeedsOpenSSH)
	default:
		k.err = fmt.Errorf("%s: %w", k.path, err)
	}
}

// unlock returns the key. The first call with an ask that is not nil asks for the passphrase.
func (k *keyFile) unlock(ask func(prompt string) (string, error)) (ssh.Signer, error) {
	const tries = 3
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.locked == nil || k.asked || ask == nil {
		return k.signer, k.err
	}
	k.asked = true
	for range tries {
		passphrase, err := ask("Enter passphrase for key '" + k.path + "': ")
		if err != nil || passphrase == "" {
			break
		}
		k.use(ssh.ParsePrivateKeyWithPassphrase(k.locked, []byte(passphrase)))
		if !errors.Is(k.err, x509.IncorrectPasswordError) {
			break
		}
	}
	return k.signer, k.err
}

// identity is a key or a certificate to offer. Its private half is fetched only once the
// server has said that it will take it, so no passphrase is asked in vain.
type identity struct {
	public     ssh.PublicKey
	private    func() (ssh.Signer, error)
	algorithms []string
	failed     func(error)
}

func (id identity) PublicKey() ssh.PublicKey { return id.public }
func (id identity) Algorithms() []string     { return id.algorithms }

func (id identity) Sign(rand io.Reader, data []byte) (*ssh.Signature, error) {
	return id.SignWithAlgorithm(rand, data, id.algorithms[0])
}

func (id identity) SignWithAlgorithm(rand io.Reader, data []byte, algorithm string) (signature *ssh.Signature, err error) {
	signer, err := id.private()
	if choosy, ok := signer.(ssh.AlgorithmSigner); ok {
		signature, err = choosy.SignWithAlgorithm(rand, data, algorithm)
	} else if err == nil {
		signature, err = signer.Sign(rand, data)
	}
	if err != nil {
		id.failed(err)
	}
	return signature, err
}

func sameKey(a, b ssh.PublicKey) bool {
	return a != nil && b != nil && bytes.Equal(a.Marshal(), b.Marshal())
}
