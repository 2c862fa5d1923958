package filter

import (
	"cmp"
	"crypto/sha3"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/crypto/blake2b"
	"golang.org/x/crypto/blake2s"

	"shevek/core/python"
	"shevek/core/template/internal/crypt"
	"shevek/core/template/internal/py"
	"shevek/core/value"
	"shevek/core/value/digest"
	"shevek/vault"
)

func digestFilters() map[string]function {
	return map[string]function{
		"md5":           plain(func(in Value) Value { return hexDigest(in, "md5") }),
		"sha1 checksum": plain(func(in Value) Value { return hexDigest(in, "sha1") }),
		"hash":          func(c Call, in Value) Value { return hexDigest(in, py.StringOr(c.Bind("hashtype?")[0], "sha1")) },
		"password_hash": byChance(passwordHash),
		"to_uuid":       toUUID,
		"vault":         byChance(encrypt),
		"?unvault":      decrypt,
	}
}

func newHash(name string) hash.Hash {
	bare := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name))
	if h := digest.New(bare); h != nil {
		return h
	}
	switch bare {
	case "sha512224":
		return sha512.New512_224()
	case "sha512256":
		return sha512.New512_256()
	case "sha3224":
		return sha3.New224()
	case "sha3256":
		return sha3.New256()
	case "sha3384":
		return sha3.New384()
	case "sha3512":
		return sha3.New512()
	case "blake2b":
		return py.Must(blake2b.New512(nil))
	case "blake2s":
		return py.Must(blake2s.New256(nil))
	}
	panic(py.Failure("unsupported hash type %s", python.Data(name)))
}

func hexDigest(in Value, name string) Value {
	h := newHash(name)
	h.Write([]byte(py.Decoded(in)))
	return py.Str(hex.EncodeToString(h.Sum(nil)))
}

func passwordHash(c Call, in Value) Value {
	p := c.Bind("hashtype?", "salt?", "salt_size?", "rounds?", "ident?")
	name := py.StringOr(p[0], "sha512")
	s := crypt.Settings{
		Scheme: cmp.Or(map[string]string{"md5": "md5_crypt", "blowfish": "bcrypt", "sha256": "sha256_crypt", "sha512": "sha512_crypt"}[name], name),
		Ident:  py.Text(py.Or(py.Given(p[4]), py.Str(""))),
	}
	if py.Flag(p[1], false) {
		s.Salt = py.Decoded(p[1])
	} else {
		c.Env.Volatile()
	}
	s.SaltSize = py.AsInt(py.ToInt(py.Or(py.Given(p[2]), py.Int(0))))
	s.Rounds = py.AsInt(py.ToInt(py.Or(py.Given(p[3]), py.Int(0))))
	return py.Str(crypt.Hash(secretText(in), s))
}

func secretText(v Value) string {
	if b, ok := v.(value.Bytes); ok {
		return string(b)
	}
	return py.AsString(v)
}

func toUUID(c Call, in Value) Value {
	const ansibleNamespace = "361E6D51-FAEC-444A-9079-341386DA8E2E"
	given := c.Bind("namespace?")[0]
	if given != nil && !value.IsNull(given) && !py.IsString(given) {
		py.Fail("Invalid value '%s' for 'namespace': '%s' object has no attribute 'replace'", given, given.Type())
	}
	text := py.StringOr(given, ansibleNamespace)
	namespace, err := uuid.Parse(text)
	if err != nil {
		py.Fail("Invalid value '%s' for 'namespace': badly formed hexadecimal UUID string", python.Data(text))
	}
	return py.Str(uuid.NewSHA1(namespace, []byte(py.Decoded(in))).String())
}

func vaultKey(secret, id Value) vault.Key {
	return vault.Key{ID: py.StringOr(id, "filter_default"), Password: []byte(secretText(secret))}
}

func encrypt(c Call, in Value) Value {
	p := c.Bind("secret", "salt?", "vault_id?", "wrap_object?")
	key := vaultKey(p[0], p[2])
	plain := []byte(secretText(in))
	c.Env.Secrets().Add(string(key.Password), string(plain))
	var envelope []byte
	if value.IsNull(p[1]) {
		c.Env.Volatile()
		envelope = py.Must(key.Encrypt(plain))
	} else {
		envelope = py.Must(key.EncryptWithSalt(plain, []byte(py.Decoded(p[1]))))
	}
	if py.Flag(p[3], false) {
		return c.Env.Vaulted(value.NewEncrypted(string(envelope), nil, vault.Keyring{Keys: []vault.Key{key}}))
	}
	return py.Str(string(envelope))
}

func decrypt(c Call, in Value) Value {
	p := c.Bind("secret", "vault_id?")
	key := vaultKey(p[0], p[1])
	if m, ok := in.(*py.Marker); ok && m.Envelope != "" {
		in = py.Str(m.Envelope)
	}
	data := []byte(secretText(in))
	if !vault.IsVaulted(data) {
		return py.Str(string(data))
	}
	c.Env.AddSecret(p[0])
	plain := py.Str(string(py.Must(vault.Keyring{Keys: []vault.Key{key}}.Decrypt(data))))
	c.Env.AddSecret(plain)
	return plain
}
