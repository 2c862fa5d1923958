package crypto

import (
	"bytes"
	"strings"

	"golang.org/x/crypto/ssh"

	"shevek/core/module"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/value"
)

// PublicKey is the openssl_publickey module.
func PublicKey() module.Definition {
	return module.Define(doc("openssl_publickey", "file", "privatekey_source"), runPublicKey)
}

// PublicKeyInfo is the openssl_publickey_info module.
func PublicKeyInfo() module.Definition {
	return module.Define(doc("openssl_publickey_info", "info"), runPublicKeyInfo)
}

type publicKeyArgs struct {
	fileArgs
	keyArgs
	Format string `arg:"format"`
}

// publicKeyMaker is the maker of public keys.
type publicKeyMaker struct {
	publicKeyArgs
	key   pki.Key
	check bool
}

func runPublicKey(t *module.Context, a publicKeyArgs) (module.Result, error) {
	file, err := a.read(t, "'")
	m := publicKeyMaker{publicKeyArgs: a, check: t.Check}
	if err == nil && !a.absent() {
		m.key, err = a.load(t, "The private key %s does not exist")
	}
	if err != nil {
		return module.Result{}, err
	}
	return a.keepPublic(t, m, file, "publickey")
}

func (m publicKeyMaker) stale(content []byte) (bool, error) {
	if m.Format == "PEM" {
		block := pki.FindPEM(content, "PUBLIC KEY")
		return block == nil || !bytes.Equal(block.Bytes, m.key.PublicDER()), nil
	}
	wanted, err := m.make()
	words := strings.Fields(string(content))
	return len(words) < 2 || words[0]+" "+words[1] != wanted, err
}

func (m publicKeyMaker) make() (string, error) {
	if m.Format == "PEM" {
		return pki.PEM("PUBLIC KEY", m.key.PublicDER()), nil
	}
	public, err := ssh.NewPublicKey(m.key.Private.Public())
	if err != nil {
		return "", module.Failf("OpenSSH has no format for this key: %v", err)
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public))), nil
}

func (publicKeyMaker) describe(content []byte) *value.Map {
	data := describePublicKey(content, forDiff)
	return module.Fields("can_parse_key", data != nil).Update(data)
}

func (m publicKeyMaker) report([]byte) *value.Map {
	sums := &value.Map{}
	if m.key.Private != nil && !m.check {
		sums = fingerprints(m.key.PublicDER(), forInfo)
	}
	return module.Fields("privatekey", m.KeyPath, "format", m.Format, "fingerprint", sums)
}

// describePublicKey gives nil if content has no key that Shevek can read.
func describePublicKey(content []byte, d detail) *value.Map {
	block := pki.FindPEM(content, "PUBLIC KEY")
	if block == nil {
		return nil
	}
	keyType, numbers := publicData(block.Bytes)
	if keyType == unknownType {
		return nil
	}
	return module.Fields("fingerprints", fingerprints(block.Bytes, d), "type", keyType, "public_data", numbers)
}

func runPublicKeyInfo(t *module.Context, a source) (module.Result, error) {
	content, err := a.read(t, "Error while reading public key file from disk: [Errno 2] No such file or directory: '%s'")
	if err != nil {
		return module.Result{}, err
	}
	always := module.Fields("can_load_key", false, "can_parse_key", false, "key_is_consistent", nil) // as in Ansible, for any key
	data := describePublicKey(content, forInfo)
	if data == nil {
		return module.Result{}, module.Lackf("Error while deserializing key: %s has no public key in PEM of a kind that Shevek can read", a.name()).WithAll(always)
	}
	return module.Result{Data: always.Update(data)}, nil
}
