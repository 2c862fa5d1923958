// Package pki reads and writes keys, signing requests and certificates. It takes the last two apart
// itself, because package x509 refuses some that OpenSSL takes, and adds to what it signs.
package pki

import (
	"bytes"
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
)

// The types of key, as community.crypto names them.
const (
	RSA     = "RSA"
	ECC     = "ECC"
	Ed25519 = "Ed25519"
	X25519  = "X25519"
)

// The formats of a private key.
const (
	PKCS1 = "pkcs1"
	PKCS8 = "pkcs8"
	Raw   = "raw"
)

// The reasons for which a private key cannot be read.
var (
	ErrNoKey      = errors.New("there is no private key in it")
	ErrPassphrase = errors.New("the passphrase does not fit")
	// ErrForeignKey is for what may well be a good key to another program.
	ErrForeignKey error = LackError("it is damaged, or of a kind that Shevek cannot read. Shevek reads RSA, Ed25519, X25519 and the NIST curves, " +
		"in the formats PKCS #1, SEC 1 and PKCS #8")
)

// KeySpec is what kind a key is of. Only RSA has a Size, and only ECC a Curve.
type KeySpec struct {
	Type, Curve string
	Size        int
}

// Key is a private key.
type Key struct {
	Private interface{ Public() crypto.PublicKey }
	Format  string // that it was read from
}

func curves() map[string]elliptic.Curve {
	return map[string]elliptic.Curve{"secp224r1": elliptic.P224(), "secp256r1": elliptic.P256(), "secp384r1": elliptic.P384(), "secp521r1": elliptic.P521()}
}

// SpecOf describes a public key. It gives the zero value for one of another type.
func SpecOf(public crypto.PublicKey) KeySpec {
	switch public := public.(type) {
	case *rsa.PublicKey:
		return KeySpec{Type: RSA, Size: public.N.BitLen()}
	case *ecdsa.PublicKey:
		return KeySpec{Type: ECC, Curve: fmt.Sprintf("secp%dr1", public.Params().BitSize)}
	case ed25519.PublicKey:
		return KeySpec{Type: Ed25519}
	case *ecdh.PublicKey:
		return KeySpec{Type: X25519}
	}
	return KeySpec{}
}

// Check fails for a kind of key that Generate cannot make.
func (s KeySpec) Check() error {
	switch {
	case s.Type == ECC && curves()[s.Curve] == nil:
		return LackError("Shevek does not have the curve " + s.Curve + ". It has secp224r1, secp256r1, secp384r1 and secp521r1")
	case s.Type != RSA && s.Type != ECC && s.Type != Ed25519 && s.Type != X25519:
		return LackError("Shevek does not have keys of the type " + s.Type + ". It has RSA, ECC, Ed25519 and X25519")
	}
	return nil
}

// Generate makes a new key.
func (s KeySpec) Generate() (key Key, err error) {
	if err := s.Check(); err != nil {
		return key, err
	}
	switch s.Type {
	case RSA:
		key.Private, err = rsa.GenerateKey(rand.Reader, s.Size)
	case ECC:
		key.Private, err = ecdsa.GenerateKey(curves()[s.Curve], rand.Reader)
	case Ed25519:
		_, key.Private, err = ed25519.GenerateKey(rand.Reader)
	case X25519:
		key.Private, err = ecdh.X25519().GenerateKey(rand.Reader)
	}
	return key, err
}

// Spec describes the key.
func (k Key) Spec() KeySpec { return SpecOf(k.Private.Public()) }

// PublicDER returns the key's SubjectPublicKeyInfo.
func (k Key) PublicDER() []byte {
	der, _ := x509.MarshalPKIXPublicKey(k.Private.Public()) // it takes every type that a Key can have
	return der
}

// PEM returns DER as a block of text.
func PEM(label string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
}

// FindPEM returns the first block whose label ends in a suffix, or nil.
func FindPEM(data []byte, suffix string) *pem.Block {
	for {
		block, rest := pem.Decode(data)
		if block == nil || strings.HasSuffix(block.Type, suffix) {
			return block
		}
		data = rest
	}
}

// ParseKey reads a private key in PEM. A passphrase for a key that has none does not fit.
func ParseKey(data []byte, passphrase string) (Key, error) {
	block := FindPEM(data, "PRIVATE KEY")
	if block == nil && bytes.Contains(data, []byte("PRIVATE KEY")) {
		return Key{}, ErrForeignKey
	}
	if block == nil {
		return Key{}, ErrNoKey
	}
	der, err := decrypt(block, passphrase)
	if err != nil {
		return Key{}, err
	}
	var parsed crypto.PrivateKey
	key := Key{Format: PKCS1}
	switch block.Type {
	case "RSA PRIVATE KEY":
		parsed, err = x509.ParsePKCS1PrivateKey(der)
	case "EC PRIVATE KEY":
		parsed, err = x509.ParseECPrivateKey(der)
	default:
		key.Format = PKCS8
		parsed, err = x509.ParsePKCS8PrivateKey(der)
	}
	private, ok := parsed.(interface{ Public() crypto.PublicKey })
	if err != nil || !ok {
		return Key{}, ErrForeignKey
	}
	key.Private = private
	return key, nil
}

// ParseRawKey reads a key that is only its 32 bytes, which do not tell Ed25519 from X25519.
func ParseRawKey(data []byte, keyType string) (key Key, err error) {
	const x448Size, ed448Size = 56, 57
	key.Format = Raw
	switch {
	case len(data) == x448Size || len(data) == ed448Size:
		err = ErrForeignKey
	case len(data) != ed25519.SeedSize:
		err = ErrNoKey
	case keyType == X25519:
		key.Private, err = ecdh.X25519().NewPrivateKey(data)
	default:
		key.Private = ed25519.NewKeyFromSeed(data)
	}
	return key, err
}

// ErrFormat is for a key that a format has no form for.
var ErrFormat = errors.New("the key cannot be written in this format")

// Encode returns the content of a file for the key, which is encrypted if there is a passphrase.
func (k Key) Encode(format, passphrase string) (string, error) {
	switch private := k.Private.(type) {
	case *rsa.PrivateKey:
		if format == PKCS1 {
			return encodeTraditional("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(private), passphrase)
		}
	case *ecdsa.PrivateKey:
		if format == PKCS1 {
			der, _ := x509.MarshalECPrivateKey(private) // it takes every curve that a Key can have
			return encodeTraditional("EC PRIVATE KEY", der, passphrase)
		}
	case ed25519.PrivateKey:
		if format == Raw && passphrase == "" {
			return string(private.Seed()), nil
		}
	case *ecdh.PrivateKey:
		if format == Raw && passphrase == "" {
			return string(private.Bytes()), nil
		}
	}
	if format != PKCS8 {
		return "", ErrFormat
	}
	der, err := x509.MarshalPKCS8PrivateKey(k.Private)
	if err != nil || passphrase == "" {
		return PEM("PRIVATE KEY", der), err
	}
	der, err = encryptPKCS8(der, passphrase)
	return PEM("ENCRYPTED PRIVATE KEY", der), err
}
