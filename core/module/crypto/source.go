package crypto

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"shevek/core/module"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/module/internal/opt"
	"shevek/core/system"
)

// source is an input that a task gives as a file or as text. The options of the _info modules are one.
type source struct {
	Path    *string `arg:"path"`
	Content *string `arg:"content"`
}

func (s source) given() bool { return s.Path != nil || s.Content != nil }

// read returns the input. missing is the message for a file that is not there, with a %s for its path.
func (s source) read(t *module.Context, missing string) ([]byte, error) {
	if s.Path == nil {
		return bytesOf(s.Content), nil
	}
	file, _, err := t.ReadText(*s.Path, system.Query{})
	if err == nil && !file.Exists() {
		err = module.Failf(missing, *s.Path)
	}
	if err != nil {
		return nil, err
	}
	hideKeys(t, file.Data)
	return file.Data, nil
}

// name says which input a message is about.
func (s source) name() string { return opt.Or(s.Path, "the content") }

// hideKeys keeps a file with a private key out of results and recordings, whoever may read it on the node.
func hideKeys(t *module.Context, content []byte) {
	if bytes.Contains(content, []byte("PRIVATE KEY")) {
		t.HideSecrets(string(content))
	}
}

// keyArgs name the private key that a task works with.
type keyArgs struct {
	KeyPath       *string `arg:"privatekey_path"`
	KeyContent    *string `arg:"privatekey_content"`
	KeyPassphrase string  `arg:"privatekey_passphrase"`
}

func (a keyArgs) source() source { return source{a.KeyPath, a.KeyContent} }

func (a keyArgs) load(t *module.Context, missing string) (pki.Key, error) {
	data, err := a.source().read(t, missing)
	if err != nil {
		return pki.Key{}, err
	}
	key, err := pki.ParseKey(data, a.KeyPassphrase)
	return key, keyFailure(a.source().name(), a.KeyPassphrase, err)
}

// keyFailure words an error of pki.ParseKey, which may be nil.
func keyFailure(name, passphrase string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, pki.ErrPassphrase) && passphrase == "":
		return module.Failf("Wrong or empty passphrase provided for private key")
	case errors.Is(err, pki.ErrPassphrase):
		return module.Failf("Wrong passphrase provided for private key")
	}
	return failure(fmt.Errorf("Cannot read the private key of %s: %w", name, err))
}

// signerOf is Key.Signer with a module's words. refusal has a %s for the digest.
func signerOf(key pki.Key, digest, refusal string) (pki.Signer, error) {
	signer, err := key.Signer(digest)
	if errors.Is(err, pki.ErrDigest) {
		return signer, module.Lackf(refusal, digest).Because(err)
	}
	return signer, failure(err)
}

// failure makes a module's failure of the first error that is not nil.
func failure(errs ...error) error {
	err := cmp.Or(errs...)
	if _, lacking := errors.AsType[pki.LackError](err); lacking {
		return module.Lackf("%v", err)
	}
	if err != nil {
		return module.Failf("%v", err)
	}
	return nil
}
