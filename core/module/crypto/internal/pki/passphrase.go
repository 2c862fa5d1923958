package pki

import (
	"bytes"
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/des"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"

	"golang.org/x/crypto/scrypt"
)

// The algorithms of RFC 8018 and RFC 7914.
const (
	oidPBES2      = "1.2.840.113549.1.5.13"
	oidPBKDF2     = "1.2.840.113549.1.5.12"
	oidScrypt     = "1.3.6.1.4.1.11591.4.11"
	oidHMACSHA256 = "1.2.840.113549.2.9"
	oidAES256     = "2.16.840.1.101.3.4.1.42"
)

// The work that a file may ask for, so that none can stall a task or use up the memory.
const (
	maxIterations = 10_000_000
	maxScryptCost = 1 << 21
)

type encryptedKey struct {
	Algorithm pkix.AlgorithmIdentifier
	Data      []byte
}

type pbes2Params struct{ Derivation, Cipher pkix.AlgorithmIdentifier }

type pbkdf2Params struct {
	Salt       []byte
	Iterations int
	KeyLength  int                      `asn1:"optional"`
	PRF        pkix.AlgorithmIdentifier `asn1:"optional"`
}

type scryptParams struct {
	Salt      []byte
	N, R, P   int
	KeyLength int `asn1:"optional"`
}

// decrypt returns the DER in a block, which need not be encrypted.
func decrypt(block *pem.Block, passphrase string) (der []byte, err error) {
	traditional := x509.IsEncryptedPEMBlock(block) //nolint:staticcheck // it is what OpenSSL and Ansible write
	encrypted := traditional || block.Type == "ENCRYPTED PRIVATE KEY"
	switch {
	case encrypted != (passphrase != ""):
		return nil, ErrPassphrase
	case !encrypted:
		return block.Bytes, nil
	case traditional:
		der, err = x509.DecryptPEMBlock(block, []byte(passphrase)) //nolint:staticcheck // as above
	default:
		der, err = decryptPKCS8(block.Bytes, passphrase)
	}
	switch {
	case errors.Is(err, x509.IncorrectPasswordError):
		return nil, ErrPassphrase
	case err != nil:
		return nil, ErrForeignKey
	case unmarshal(der, new([]asn1.RawValue)) != nil: // the padding fitted by chance
		return nil, ErrPassphrase
	}
	return der, nil
}

func decryptPKCS8(der []byte, passphrase string) ([]byte, error) {
	var key encryptedKey
	var params pbes2Params
	var iv []byte
	if unmarshal(der, &key) != nil || key.Algorithm.Algorithm.String() != oidPBES2 ||
		unmarshal(key.Algorithm.Parameters.FullBytes, &params) != nil || unmarshal(params.Cipher.Parameters.FullBytes, &iv) != nil {
		return nil, ErrForeignKey
	}
	kind, known := map[string]struct {
		keySize int
		open    func([]byte) (cipher.Block, error)
	}{
		"2.16.840.1.101.3.4.1.2": {16, aes.NewCipher}, "2.16.840.1.101.3.4.1.22": {24, aes.NewCipher},
		oidAES256: {32, aes.NewCipher}, "1.2.840.113549.3.7": {24, des.NewTripleDESCipher},
	}[params.Cipher.Algorithm.String()]
	if !known {
		return nil, ErrForeignKey
	}
	secret, err := derive(params.Derivation, passphrase, kind.keySize)
	if err != nil {
		return nil, err
	}
	block, err := kind.open(secret)
	if err != nil || len(iv) != block.BlockSize() || len(key.Data) == 0 || len(key.Data)%len(iv) != 0 {
		return nil, ErrForeignKey
	}
	plain := make([]byte, len(key.Data))
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(plain, key.Data)
	last := plain[len(plain)-1:]
	plain, padded := bytes.CutSuffix(plain, bytes.Repeat(last, int(last[0])))
	if !padded {
		return nil, x509.IncorrectPasswordError
	}
	return plain, nil
}

func derive(how pkix.AlgorithmIdentifier, passphrase string, size int) ([]byte, error) {
	switch how.Algorithm.String() {
	case oidScrypt:
		var p scryptParams
		if unmarshal(how.Parameters.FullBytes, &p) == nil && min(p.R, p.P) > 0 && p.N <= maxScryptCost/p.R/p.P {
			return scrypt.Key([]byte(passphrase), p.Salt, p.N, p.R, p.P, size)
		}
	case oidPBKDF2:
		var p pbkdf2Params
		err := unmarshal(how.Parameters.FullBytes, &p)
		hash, known := map[string]crypto.Hash{
			"": crypto.SHA1, "1.2.840.113549.2.7": crypto.SHA1, "1.2.840.113549.2.8": crypto.SHA224,
			oidHMACSHA256: crypto.SHA256, "1.2.840.113549.2.10": crypto.SHA384, "1.2.840.113549.2.11": crypto.SHA512,
		}[p.PRF.Algorithm.String()]
		if err == nil && known && p.Iterations <= maxIterations {
			return pbkdf2.Key(hash.New, passphrase, p.Salt, p.Iterations, size)
		}
	}
	return nil, ErrForeignKey
}

func encodeTraditional(label string, der []byte, passphrase string) (string, error) {
	if passphrase == "" {
		return PEM(label, der), nil
	}
	block, err := x509.EncryptPEMBlock(rand.Reader, label, der, []byte(passphrase), x509.PEMCipherAES256) //nolint:staticcheck // the format has no better way
	if err != nil {
		return "", err
	}
	return string(pem.EncodeToMemory(block)), nil
}

// encryptPKCS8 uses the algorithms and the count that OpenSSL does by default.
func encryptPKCS8(der []byte, passphrase string) ([]byte, error) {
	params := pbkdf2Params{Salt: randomBytes(16), Iterations: 2048, PRF: algorithm(oidHMACSHA256, asn1.NullBytes)}
	secret, err := pbkdf2.Key(sha256.New, passphrase, params.Salt, params.Iterations, 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(secret)
	if err != nil {
		return nil, err
	}
	iv := randomBytes(aes.BlockSize)
	padding := aes.BlockSize - len(der)%aes.BlockSize
	data := append(der, bytes.Repeat([]byte{byte(padding)}, padding)...)
	cipher.NewCBCEncrypter(block, iv).CryptBlocks(data, data)
	scheme := pbes2Params{algorithm(oidPBKDF2, marshal(params)), algorithm(oidAES256, marshal(iv))}
	return marshal(encryptedKey{algorithm(oidPBES2, marshal(scheme)), data}), nil
}

func randomBytes(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.Read(data) // it never fails
	return data
}
