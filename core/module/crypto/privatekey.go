package crypto

import (
	"crypto/ecdsa"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"shevek/core/module"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/value"
)

// PrivateKey is the openssl_privatekey module.
func PrivateKey() module.Definition {
	return module.Define(doc("openssl_privatekey", "file", "privatekey"), runPrivateKey)
}

// PrivateKeyPipe is the openssl_privatekey_pipe module.
func PrivateKeyPipe() module.Definition {
	return module.Define(doc("openssl_privatekey_pipe", "privatekey"), runPrivateKeyPipe)
}

// PrivateKeyInfo is the openssl_privatekey_info module.
func PrivateKeyInfo() module.Definition {
	return module.Define(doc("openssl_privatekey_info", "info"), runPrivateKeyInfo)
}

type privateKeyArgs struct {
	Type           string `arg:"type"`
	Size           int    `arg:"size"`
	Curve          string `arg:"curve"`
	Passphrase     string `arg:"passphrase"`
	Cipher         string `arg:"cipher"`
	Format         string `arg:"format"`
	FormatMismatch string `arg:"format_mismatch"`
	Regenerate     string `arg:"regenerate"`
}

// keyMaker is the maker of private keys.
type keyMaker struct {
	privateKeyArgs
	converting *pki.Key // the key that only needs another format
}

type privateKeyFileArgs struct {
	fileArgs
	privateKeyArgs
}

func runPrivateKey(t *module.Context, a privateKeyFileArgs) (module.Result, error) {
	file, err := a.read(t, "")
	if err != nil {
		return module.Result{}, err
	}
	if value.IsNull(a.Mode) {
		a.Mode = value.Str("0600")
	}
	o, err := a.keep(t, &keyMaker{privateKeyArgs: a.privateKeyArgs}, file)
	if err != nil {
		t.HideSecrets(keyText(file.Data), keyText(o.after))
		return module.Result{}, err
	}
	if a.ReturnContent {
		returnKey(o)
	}
	o.HidSecrets = true
	return o.Result, nil
}

// keyText returns a file's content as a result has it, or "" if that is too short to be a key.
func keyText(content []byte) string {
	const shortest = 32
	switch {
	case len(content) < shortest:
		return ""
	case pki.FindPEM(content, "") == nil || !utf8.Valid(content):
		return base64.StdEncoding.EncodeToString(content)
	}
	return string(content)
}

// returnKey puts the key in the result, and tells the controller to mask it in all output.
func returnKey(o outcome) {
	text := keyText(o.after)
	if text == "" {
		o.Data.Set("privatekey", value.Null{})
		return
	}
	o.Data.Set("privatekey", value.Str(text)).Set(module.NewSecrets, value.Strs([]string{text}))
}

type privateKeyPipeArgs struct {
	privateKeyArgs
	Content       *string `arg:"content"`
	Base64        bool    `arg:"content_base64"`
	ReturnCurrent bool    `arg:"return_current_key"`
}

func runPrivateKeyPipe(t *module.Context, a privateKeyPipeArgs) (module.Result, error) {
	content := bytesOf(a.Content)
	if a.Base64 && content != nil {
		var err error
		if content, err = base64.StdEncoding.DecodeString(*a.Content); err != nil {
			return module.Result{}, module.Failf("Cannot decode Base64 encoded data: %v", err)
		}
	}
	o, err := renew(t, &keyMaker{privateKeyArgs: a.privateKeyArgs}, content, false)
	if err == nil && (o.Changed || a.ReturnCurrent) {
		returnKey(o)
	}
	o.HidSecrets = true
	return o.Result, err
}

func (m *keyMaker) spec() pki.KeySpec {
	switch m.Type {
	case pki.RSA:
		return pki.KeySpec{Type: m.Type, Size: m.Size}
	case pki.ECC:
		return pki.KeySpec{Type: m.Type, Curve: m.Curve}
	}
	return pki.KeySpec{Type: m.Type}
}

// format returns the format in which a key is written.
func (m *keyMaker) format() string {
	switch {
	case m.Format != "auto" && m.Format != "auto_ignore":
		return m.Format
	case m.Type == pki.RSA || m.Type == pki.ECC:
		return pki.PKCS1
	}
	return pki.PKCS8
}

func (m *keyMaker) parse(content []byte) (pki.Key, error) {
	key, err := pki.ParseKey(content, m.Passphrase)
	if !errors.Is(err, pki.ErrNoKey) {
		return key, err
	}
	key, err = pki.ParseRawKey(content, m.Type)
	if err == nil && m.Passphrase != "" {
		err = pki.ErrPassphrase
	}
	return key, err
}

func (m *keyMaker) stale(content []byte) (bool, error) {
	const anyway = " To force regeneration, call the module with `generate` set to "
	if content == nil || m.Regenerate == "always" {
		return true, failure(m.spec().Check())
	}
	key, err := m.parse(content)
	switch {
	case errors.Is(err, pki.ErrForeignKey) && m.Regenerate == "never":
		return false, nil
	case errors.Is(err, pki.ErrForeignKey):
		return false, module.Lackf("The existing key is left as it is, because %v. To replace it, set regenerate to always.", err)
	case err != nil && m.Regenerate == "full_idempotence":
		return true, nil
	case err != nil:
		return false, module.Failf("%s", "Unable to read the key. The key is protected with a another passphrase / no passphrase or broken. Will not proceed."+
			anyway+"`full_idempotence` or `always`, or with `force=true`.")
	}
	const idempotent = anyway + "`partial_idempotence`, `full_idempotence` or `always`, or with `force=true`."
	if key.Spec() != m.spec() && m.Regenerate != "never" {
		if m.Regenerate == "fail" {
			return false, module.Failf("%s", "Key has wrong type and/or size. Will not proceed."+idempotent)
		}
		return true, failure(m.spec().Check())
	}
	switch {
	case m.Format == "auto_ignore" || key.Format == m.format():
		return false, nil
	case m.FormatMismatch == "convert":
		m.converting = &key
		return true, nil
	case m.Regenerate == "fail":
		return false, module.Failf("%s", "Key has wrong format. Will not proceed."+idempotent+" To convert the key, set `format_mismatch` to `convert`.")
	}
	return m.Regenerate != "never", nil
}

func (m *keyMaker) make() (string, error) {
	if m.Passphrase != "" && m.Cipher != "auto" {
		return "", module.Failf(`Cryptography backend can only use "auto" for cipher option.`)
	}
	key := m.converting
	if key == nil {
		generated, err := m.spec().Generate()
		if err != nil {
			return "", failure(err)
		}
		key = &generated
	}
	text, err := key.Encode(m.format(), m.Passphrase)
	if errors.Is(err, pki.ErrFormat) {
		return "", module.Failf(`Cryptography backend cannot serialize the private key in the required format "%s"`, m.Format)
	}
	return text, failure(err)
}

func (m *keyMaker) describe(content []byte) *value.Map {
	key, err := pki.ParseKey(content, m.Passphrase)
	data := module.Fields("can_parse_key", err == nil, "key_is_consistent", nil)
	if err == nil {
		data.Update(describeKey(key, forDiff))
	}
	return data
}

func (m *keyMaker) report(content []byte) *value.Map {
	data := module.Fields("type", m.Type, "size", m.Size, "fingerprint", nil)
	if key, err := m.parse(content); err == nil {
		data.Set("fingerprint", fingerprints(key.PublicDER(), forInfo))
	}
	if m.Type == pki.ECC {
		data.Set("curve", value.Str(m.Curve))
	}
	return data
}

func describeKey(key pki.Key, d detail) *value.Map {
	der := key.PublicDER()
	keyType, numbers := publicData(der)
	return module.Fields("public_key", pki.PEM("PUBLIC KEY", der), "public_key_fingerprints", fingerprints(der, d), "type", keyType, "public_data", numbers)
}

type privateKeyInfoArgs struct {
	source
	Passphrase       string `arg:"passphrase"`
	ReturnPrivate    bool   `arg:"return_private_key_data"`
	CheckConsistency bool   `arg:"check_consistency"`
}

func runPrivateKeyInfo(t *module.Context, a privateKeyInfoArgs) (module.Result, error) {
	data := module.Fields("can_load_key", false, "can_parse_key", false, "key_is_consistent", nil)
	content, err := a.read(t, "Error while reading private key file from disk: [Errno 2] No such file or directory: '%s'")
	if err == nil {
		data.Set("can_load_key", value.Bool(true))
		var key pki.Key
		if key, err = pki.ParseKey(content, a.Passphrase); err == nil {
			return module.Result{Data: data.Update(a.describe(key))}, nil
		}
		t.HideSecrets(keyText(content))
		err = keyFailure(a.name(), a.Passphrase, err)
	}
	if f, ok := errors.AsType[*module.Failure](err); ok {
		err = f.WithAll(data)
	}
	return module.Result{}, err
}

func (a privateKeyInfoArgs) describe(key pki.Key) *value.Map {
	data := describeKey(key, forInfo).Set("can_parse_key", value.Bool(true))
	if a.CheckConsistency {
		// Reading an RSA key has checked its numbers, and the public half of any other is derived.
		data.Set("key_is_consistent", value.Bool(true))
	}
	if !a.ReturnPrivate {
		return data
	}
	numbers := &value.Map{}
	switch private := key.Private.(type) {
	case *rsa.PrivateKey:
		numbers = module.Fields("p", value.NewBigInt(private.Primes[0]), "q", value.NewBigInt(private.Primes[1]), "exponent", value.NewBigInt(private.D))
	case *ecdsa.PrivateKey:
		scalar, _ := private.Bytes() // it has been validated
		numbers = module.Fields("multiplier", number(scalar))
	}
	return data.Set("private_data", numbers).Set(module.NewSecrets, numbers)
}
