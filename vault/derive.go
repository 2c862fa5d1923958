package vault

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"sync"
)

const iterations = 10_000

// derive is PBKDF2-HMAC-SHA256 (RFC 8018). It is nearly all the cost of opening a
// vault, and crypto/pbkdf2 makes the three independent blocks one after another;
// here they are made at once. A test holds the two equal.
func derive(password, salt []byte) *derivedKeys {
	var keys derivedKeys
	var others sync.WaitGroup
	others.Go(func() { keys.cipher = deriveBlock(password, salt, 1) })
	others.Go(func() { keys.mac = deriveBlock(password, salt, 2) })
	keys.counter = deriveBlock(password, salt, 3)
	others.Wait()
	return &keys
}

func deriveBlock(password, salt []byte, number uint32) (block [sha256.Size]byte) {
	mac := hmac.New(sha256.New, password)
	link := binary.BigEndian.AppendUint32(append([]byte{}, salt...), number)
	for range iterations {
		mac.Reset()
		mac.Write(link)
		link = mac.Sum(link[:0])
		subtle.XORBytes(block[:], block[:], link)
	}
	return block
}
