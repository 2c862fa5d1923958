package progutil

import (
	"encoding/base64"
	"encoding/binary"
	"strings"

	"shevek/simnode/internal/machine"
)

// Fingerprints returns those of the first key of version 4 in a file, and then of its subkeys.
func Fingerprints(text string) (prints []string) {
	const publicKey, subkey = 6, 14
	data := []byte(text)
	if _, armoured, ok := strings.Cut(text, "-----BEGIN PGP PUBLIC KEY BLOCK-----"); ok {
		_, armoured, _ = strings.Cut(armoured, "\n\n")
		armoured, _, _ = strings.Cut(armoured, "\n=")
		data, _ = base64.StdEncoding.DecodeString(armoured)
	}
	for len(data) > 6 && data[0]&0x80 != 0 {
		tag := data[0] & 0x3f
		start := 2
		size := int(data[1])
		switch {
		case data[0]&0x40 == 0 && tag&3 == 0:
			tag >>= 2
		case data[0]&0x40 == 0:
			tag = tag >> 2
			start = 3
			size = int(binary.BigEndian.Uint16(data[1:]))
		case size >= 192:
			start = 3
			size = (size-192)<<8 + int(data[2]) + 192
		}
		if start+size > len(data) || tag == publicKey && prints != nil {
			break
		} else if tag == publicKey || tag == subkey {
			prints = append(prints, strings.ToUpper(machine.Checksum("sha1", append([]byte{0x99, byte(size >> 8), byte(size)}, data[start:start+size]...))))
		}
		data = data[start+size:]
	}
	return prints
}
