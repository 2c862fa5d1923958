package vault

import (
	"bytes"
	"crypto/aes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	magic      = "$ANSIBLE_VAULT"
	cipherName = "AES256"
	lineWidth  = 80
	bom        = "\ufeff"
	blanks     = " \t\r\n"
)

// ErrNotVault is the error for data that does not start with a vault header.
var ErrNotVault = errors.New("the input is not vault encrypted data")

// FormatError says that vault text is damaged or of an unknown kind. No password would open it.
type FormatError struct{ Reason string }

func (e *FormatError) Error() string { return "the vault text " + e.Reason }

func damaged(format string, args ...any) error {
	return &FormatError{"is damaged: " + fmt.Sprintf(format, args...)}
}

// IsVaulted reports whether data starts with a vault header, after any byte order mark.
func IsVaulted(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimPrefix(data, []byte(bom)), []byte(magic))
}

// ID returns the vault id in the header of data, or "" if it has none.
func ID(data []byte) string {
	id, _, _ := parseHeader(data) // there is no id in what is not a header
	return id
}

// envelope is vault text taken apart. The text is a header line, then the hex of
// three lines of hex: the salt, the HMAC and the ciphertext.
type envelope struct {
	id                    string
	salt, mac, ciphertext []byte
}

func parseHeader(data []byte) (id string, body []byte, err error) {
	data = bytes.TrimLeft(bytes.TrimPrefix(data, []byte(bom)), blanks)
	if !IsVaulted(data) {
		return "", nil, ErrNotVault
	}
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 {
		end = len(data)
	}
	fields := strings.Split(string(data[:end]), ";")
	for i := range fields {
		fields[i] = strings.TrimSpace(fields[i])
	}
	switch {
	case len(fields) < 3:
		return "", nil, damaged("its first line must be like %s;1.1;%s", magic, cipherName)
	case fields[2] == "AES":
		return "", nil, &FormatError{"uses the retired cipher AES, and only " + cipherName + " is supported"}
	case strings.HasPrefix(fields[2], cipherName+" ") || len(fields) > 3 && len(fields[3]) > lineWidth && strings.Contains(fields[3], " "):
		return "", nil, damaged("its lines are joined; in YAML write '!vault |', not '!vault >'")
	case fields[2] != cipherName:
		return "", nil, &FormatError{fmt.Sprintf("uses the unknown cipher %.20q", fields[2])}
	case len(fields) > 3:
		id = fields[3]
	}
	return id, data[end:], nil
}

func parse(data []byte) (envelope, error) {
	id, body, err := parseHeader(data)
	if err != nil {
		return envelope{}, err
	}
	digits := make([]byte, 0, len(body))
	line := 1
	for _, c := range body {
		switch {
		case c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'f':
			digits = append(digits, c)
		case c == '\n':
			line++
		case strings.IndexByte(blanks, c) < 0:
			return envelope{}, damaged("its line %d has %q, which is not a hex digit", line, c)
		}
	}
	inner, err := hex.AppendDecode(nil, digits)
	parts := bytes.SplitN(inner, []byte("\n"), 3)
	for i := 0; err == nil && i < len(parts); i++ {
		parts[i], err = hex.AppendDecode(nil, parts[i])
	}
	if err != nil || len(parts) != 3 || len(parts[1]) != sha256.Size || len(parts[2]) == 0 || len(parts[2])%aes.BlockSize != 0 {
		return envelope{}, damaged("part of it is missing or altered")
	}
	return envelope{id, parts[0], parts[1], parts[2]}, nil
}

func (e envelope) format() []byte {
	text := []byte(magic + ";1.1;" + cipherName + "\n")
	if e.id != "" && e.id != DefaultID {
		text = []byte(magic + ";1.2;" + cipherName + ";" + e.id + "\n")
	}
	inner := hex.AppendEncode(nil, e.salt)
	inner = hex.AppendEncode(append(inner, '\n'), e.mac)
	inner = hex.AppendEncode(append(inner, '\n'), e.ciphertext)
	text = slices.Grow(text, 2*len(inner)+2*len(inner)/lineWidth+1)
	for line := range slices.Chunk(inner, lineWidth/2) {
		text = append(hex.AppendEncode(text, line), '\n')
	}
	return text
}
