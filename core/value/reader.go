package value

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"shevek/core/secret"
	"shevek/vault"
)

// Reader turns files and text into values. The zero value gives untrusted
// strings, opens no vault and drops warnings.
type Reader struct {
	Marks Mark           // given to every string that is not tagged !unsafe
	Keys  Decrypter      // opens vaulted files and !vault values
	Warn  func(*Problem) // told of duplicate keys

	Secrets *secret.Set // is given what comes out of a vault

	RefuseDuplicates bool // a duplicate key in YAML is an error
	// KeepNumerals leaves as text a number that would not be shown as it is written, such as the version 1.10.
	KeepNumerals bool
}

func (r Reader) marksFor(src *Source) Mark {
	if src.Secret {
		return r.Marks | Secret
	}
	return r.Marks
}

// SecretKeys returns Keys, such that each text that they open is added to Secrets.
func (r Reader) SecretKeys() Decrypter {
	if r.Keys == nil {
		return nil
	}
	return secretKeys{r.Keys, r.Secrets}
}

type secretKeys struct {
	keys    Decrypter
	secrets *secret.Set
}

func (k secretKeys) Decrypt(envelope []byte) ([]byte, error) {
	plain, err := k.keys.Decrypt(envelope)
	k.secrets.Add(string(plain))
	return plain, err
}

// Content is Open for a file that is used as text. If it is vaulted, all of it is a secret.
func (r Reader) Content(path string) (*Source, error) {
	r.Keys = r.SecretKeys()
	return r.Open(path)
}

// Open reads a file byte for byte, decrypting it if it is vaulted. Whoever parses
// the text must say what in it is secret, as Data does.
func (r Reader) Open(path string) (*Source, error) {
	data, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	src := &Source{Name: path, Secret: vault.IsVaulted(data)}
	if src.Secret {
		if data, err = decrypt(r.Keys, data, &Pos{Source: src}); err != nil {
			return nil, err
		}
	}
	src.Text = string(data)
	return src, nil
}

// File reads a JSON or YAML file, which may be vaulted. An empty file is Null.
func (r Reader) File(path string) (Value, error) {
	src, err := r.Open(path)
	if err != nil {
		return nil, err
	}
	return r.Data(src)
}

// Data reads src as JSON if it is JSON, and otherwise as YAML. The order matters:
// 1e3 is a float in JSON and a string in YAML 1.1.
func (r Reader) Data(src *Source) (Value, error) {
	src = &Source{Name: src.Name, Text: DecodeText(src.Text), Secret: src.Secret}
	v, err := r.JSON(src)
	if err != nil || r.KeepNumerals {
		v, err = r.YAML(src)
	}
	if err == nil && src.Secret {
		AddSecrets(r.Secrets, v)
	}
	return v, err
}

// DecodeText removes a byte order mark, and converts UTF-16 that has one to UTF-8.
func DecodeText(text string) string {
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		decoder := unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM).NewDecoder()
		if decoded, _, err := transform.String(decoder, text); err == nil {
			return decoded
		}
	}
	return strings.TrimPrefix(text, "\ufeff")
}
