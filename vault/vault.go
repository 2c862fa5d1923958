// Package vault reads and writes Ansible Vault text, formats 1.1 and 1.2:
// PBKDF2-SHA256, AES-256-CTR, and an HMAC that is checked before decrypting.
package vault

import (
	"bytes"
	"cmp"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
)

// DefaultID is the id of a key that has none. It is not written in a header.
const DefaultID = "default"

// ErrWrongKey is the error when no key opens well-formed vault text. A change to
// the text that keeps it well formed looks the same.
var ErrWrongKey = errors.New("none of the vault passwords opens it")

// Key is a password with its vault id, which may be empty.
type Key struct {
	ID       string
	Password []byte
}

// Encrypt returns plain as vault text, under a random salt.
func (k Key) Encrypt(plain []byte) ([]byte, error) {
	salt := make([]byte, 32)
	if _, err := rand.Read(salt); err != nil {
		return nil, err
	}
	return k.EncryptWithSalt(plain, salt)
}

// EncryptWithSalt is Encrypt with a chosen salt, so that the result can be
// repeated. Two texts under one password and salt reveal each other: prefer Encrypt.
func (k Key) EncryptWithSalt(plain, salt []byte) ([]byte, error) {
	switch {
	case len(k.Password) == 0 || len(salt) == 0:
		return nil, errors.New("a vault password and its salt cannot be empty")
	case strings.ContainsFunc(k.ID, func(r rune) bool { return r < ' ' || r > '~' || r == ';' }): // Ansible could not read the text back
		return nil, fmt.Errorf("the vault id %q must be printable ASCII with no semicolon", k.ID)
	}
	padding := aes.BlockSize - len(plain)%aes.BlockSize
	data := append(bytes.Clone(plain), bytes.Repeat([]byte{byte(padding)}, padding)...)
	keys := derive(k.Password, salt)
	keys.crypt(data)
	return envelope{k.ID, salt, keys.sign(data), data}.format(), nil
}

// Keyring is the keys that may open vault text. It is safe for concurrent use.
type Keyring struct {
	Keys []Key
	// MatchID tries only the keys whose id is in the header. Without it, those come first.
	MatchID bool
	// UnnamedID is the id of text whose header has none. The default is DefaultID.
	UnnamedID string
}

// Decrypt returns the plain text. Its error is ErrNotVault, a *FormatError or ErrWrongKey.
// Indentation, blanks and any kind of line end in data are ignored.
func (r Keyring) Decrypt(data []byte) ([]byte, error) {
	plain, _, err := r.Open(data)
	return plain, err
}

// Open is Decrypt, and also returns the key that fitted.
func (r Keyring) Open(data []byte) ([]byte, Key, error) {
	e, err := parse(data)
	if err != nil {
		return nil, Key{}, err
	}
	id := cmp.Or(e.id, r.UnnamedID, DefaultID)
	for _, named := range []bool{true, false} {
		for _, k := range r.Keys {
			if (cmp.Or(k.ID, DefaultID) == id) != named || !named && r.MatchID {
				continue
			}
			if keys := derive(k.Password, e.salt); hmac.Equal(keys.sign(e.ciphertext), e.mac) {
				keys.crypt(e.ciphertext)
				plain, err := unpad(e.ciphertext)
				return plain, k, err
			}
		}
	}
	if e.id != "" {
		return nil, Key{}, fmt.Errorf("%w (its vault id is '%s')", ErrWrongKey, e.id)
	}
	return nil, Key{}, ErrWrongKey
}

func unpad(data []byte) ([]byte, error) {
	padding := data[len(data)-1:]
	n := int(padding[0])
	if n == 0 || n > aes.BlockSize || !bytes.HasSuffix(data, bytes.Repeat(padding, n)) {
		return nil, damaged("its padding is wrong")
	}
	return data[:len(data)-n], nil
}

// derivedKeys is the three blocks that PBKDF2 makes of a password and a salt.
type derivedKeys struct{ cipher, mac, counter [sha256.Size]byte }

// crypt encrypts or decrypts data in place.
func (k *derivedKeys) crypt(data []byte) {
	block, _ := aes.NewCipher(k.cipher[:]) // only a key's length can be wrong
	cipher.NewCTR(block, k.counter[:aes.BlockSize]).XORKeyStream(data, data)
}

func (k *derivedKeys) sign(data []byte) []byte {
	mac := hmac.New(sha256.New, k.mac[:])
	mac.Write(data)
	return mac.Sum(nil)
}
