package value

import (
	"errors"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Decrypter opens vault text with the passwords of the run.
type Decrypter interface {
	Decrypt(envelope []byte) ([]byte, error)
}

// ErrDecrypt is a cause of every failure to open vault text.
var ErrDecrypt = errors.New("Cannot decrypt")

// ErrNoSecrets is the cause when vault text is used and no password was given.
var ErrNoSecrets = errors.New("no vault password was given")

// Encrypted is an inline !vault value. It is decrypted on first use, once.
type Encrypted struct {
	Envelope string
	Pos      *Pos

	keys  Decrypter
	once  sync.Once
	plain String
	err   error
}

// NewEncrypted returns a value that keys, which may be nil, will open.
func NewEncrypted(envelope string, pos *Pos, keys Decrypter) *Encrypted {
	return &Encrypted{Envelope: envelope, Pos: pos, keys: keys}
}

// Type implements Value.
func (*Encrypted) Type() string { return "EncryptedString" }

// Open returns the plain text, marked Secret.
func (e *Encrypted) Open() (String, error) {
	e.once.Do(func() {
		var plain []byte
		plain, e.err = decrypt(e.keys, []byte(e.Envelope), e.Pos)
		pos := Pos{vault: e}
		if e.Pos != nil {
			pos.Source = e.Pos.Source
			pos.Line = e.Pos.Line
			pos.Column = e.Pos.Column
		}
		e.plain = String{Text: string(plain), Marks: Secret, Pos: &pos}
	})
	return e.plain, e.err
}

// Decrypted returns a copy of v with its vault values opened, on all processors.
func Decrypted(v Value) (Value, error) {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	mapEncrypted(v, func(e *Encrypted) Value {
		workers.Go(func() error {
			_, err := e.Open()
			return err
		})
		return e
	})
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return mapEncrypted(v, func(e *Encrypted) Value { return e.plain }), nil
}

func mapEncrypted(v Value, change func(*Encrypted) Value) Value {
	switch v := v.(type) {
	case *Encrypted:
		return change(v)
	case *List:
		list := &List{Items: make([]Value, len(v.Items)), Tuple: v.Tuple, Pos: v.Pos}
		for i, item := range v.Items {
			list.Items[i] = mapEncrypted(item, change)
		}
		return list
	case *Map:
		m := NewMap(v.Len())
		for _, e := range v.Entries() {
			m.Put(e.Key, mapEncrypted(e.Value, change))
		}
		m.Pos = v.Pos
		return m
	}
	return v
}

// Sealed returns the vault value of which s is the plain text, or nil. It is known
// for as long as the text is passed on unchanged.
func (s String) Sealed() *Encrypted {
	if s.Pos == nil || s.Pos.vault == nil || s.Pos.vault.plain.Text != s.Text {
		return nil
	}
	return s.Pos.vault
}

func decrypt(keys Decrypter, envelope []byte, pos *Pos) ([]byte, error) {
	if keys == nil {
		return nil, Problemf(pos, "%w: %w.", ErrDecrypt, ErrNoSecrets).
			WithRemedy("Use --ask-vault-pass, --vault-password-file or --vault-id.")
	}
	plain, err := keys.Decrypt(envelope)
	if err != nil {
		return nil, Problemf(pos, "%w: %w", ErrDecrypt, err)
	}
	return plain, nil
}
