// Package vaultfile views, edits, searches, merges and rekeys vault files and the !vault values in other files.
package vaultfile

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"shevek/core/config"
	"shevek/core/value"
	"shevek/vault"
)

// Mode is that of a new file that holds a secret, encrypted or not.
const Mode = 0o600

// Crypter encrypts and decrypts with a command's keys and settings.
type Crypter struct {
	Config *config.Config
	Keys   vault.Keyring
	Warnf  func(format string, args ...any)
}

// Seal encrypts, with the salt of the settings if they have one.
func (c *Crypter) Seal(key vault.Key, plain []byte) ([]byte, error) {
	if salt := c.Config.String(config.VaultEncryptSalt); salt != "" {
		return key.EncryptWithSalt(plain, []byte(salt))
	}
	return key.Encrypt(plain)
}

// Open decrypts the content of a file, or the value on one of its lines.
func (c *Crypter) Open(data []byte, path string, line int) ([]byte, vault.Key, error) {
	if line == 0 {
		data = []byte(value.DecodeText(string(data)))
	}
	plain, key, err := c.Keys.Open(data)
	if err != nil {
		return nil, key, value.Problemf(nil, "Cannot decrypt %s: %w.", &value.Pos{Source: &value.Source{Name: path}, Line: line}, err)
	}
	return plain, key, nil
}

// Read returns the content of a file, or an error that is worded for the user.
func Read(path string) ([]byte, error) {
	read := value.ReadFile
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		read = os.ReadFile // a file to encrypt may be of any length
	}
	data, err := read(path)
	return data, ReadError(path, err)
}

// ReadError words a failure to read path for the user. It is nil if err is.
func ReadError(path string, err error) error {
	if err == nil {
		return nil
	}
	return value.Problemf(nil, "Cannot read %s: %w.", path, cmp.Or(errors.Unwrap(err), err))
}

// isVaultFile allows what editors do to a file: UTF-16, and blanks before the header.
func isVaultFile(data []byte) bool {
	start := value.DecodeText(string(data[:min(len(data), 256)]))
	return vault.IsVaulted([]byte(strings.TrimLeft(start, " \t\r\n\v\f")))
}
