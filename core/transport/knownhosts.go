package transport

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"hash"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"shevek/core/transport/sshconfig"
	"shevek/core/value"
)

// The markers that a line of known_hosts may start with.
const (
	authorityMarker = "@cert-authority"
	revokedMarker   = "@revoked"
)

// knownKey is a line of a known_hosts file. x/crypto's reader is not used, because it
// refuses a whole file for one damaged line, and does not tell authorities from keys.
type knownKey struct {
	marker   string
	patterns []string
	hashed   *hashedName
	blob     []byte // the key, in wire format
	path     string
	line     int
}

func (k *knownKey) is(key ssh.PublicKey) bool { return bytes.Equal(k.blob, key.Marshal()) }

func (k *knownKey) covers(name string) bool {
	if k.hashed == nil {
		return sshconfig.MatchAny(k.patterns, name)
	}
	return k.hashed.is(name)
}

// hashedName keeps its keyed hash, because every host of a run is tried against it.
type hashedName struct {
	mu      sync.Mutex
	mac     hash.Hash
	sum     []byte
	scratch []byte
}

func (h *hashedName) is(name string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.mac.Reset()
	h.scratch = append(h.scratch[:0], name...)
	h.mac.Write(h.scratch)
	h.scratch = h.mac.Sum(h.scratch[:0])
	return bytes.Equal(h.scratch, h.sum)
}

// knownFile is one known_hosts file, with the keys that this run has added.
type knownFile struct {
	path     string
	mu       sync.RWMutex
	byName   map[string][]*knownKey // the lines of plain names
	others   []*knownKey
	searched memo[[]*knownKey] // the lines of others that cover each name
	lines    int
}

// readKnownFile never fails: a file that cannot be read knows no host.
func readKnownFile(path string) (*knownFile, error) {
	f := &knownFile{path: path, byName: map[string][]*knownKey{}}
	data, _ := value.ReadFile(path)
	for line := range strings.Lines(string(data)) {
		f.index(line)
	}
	return f, nil
}

// index passes over a damaged line, as OpenSSH does.
func (f *knownFile) index(line string) {
	f.lines++
	k := &knownKey{path: f.path, line: f.lines}
	fields := strings.Fields(line)
	if len(fields) > 0 && (fields[0] == authorityMarker || fields[0] == revokedMarker) {
		k.marker = fields[0]
		fields = fields[1:]
	}
	if len(fields) < 3 || fields[0][0] == '#' {
		return
	}
	var err error
	if k.blob, err = base64.StdEncoding.DecodeString(fields[2]); err != nil {
		return
	}
	if hashed, ok := strings.CutPrefix(fields[0], "|1|"); ok {
		saltText, sumText, _ := strings.Cut(hashed, "|")
		salt, _ := base64.StdEncoding.DecodeString(saltText) // a damaged one covers no name
		sum, _ := base64.StdEncoding.DecodeString(sumText)
		k.hashed = &hashedName{mac: hmac.New(sha1.New, salt), sum: sum}
	} else {
		k.patterns = strings.Split(strings.ToLower(fields[0]), ",")
	}
	if strings.ContainsAny(fields[0], "*?!|") {
		f.others = append(f.others, k)
		return
	}
	for _, name := range k.patterns {
		f.byName[name] = append(f.byName[name], k)
	}
}

func (f *knownFile) find(name string) []*knownKey {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return slices.Concat(f.byName[name], f.searched.get(name, func(string) (found []*knownKey) {
		for _, k := range f.others {
			if k.covers(name) {
				found = append(found, k)
			}
		}
		return found
	}))
}

// add stores a key. As in OpenSSH, the connection goes on if the file cannot be written.
func (f *knownFile) add(name string, hashed bool, key ssh.PublicKey) {
	if f.path == os.DevNull {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	text := " " + string(ssh.MarshalAuthorizedKey(key))
	for _, k := range f.byName[name] {
		if k.is(key) { // by another connection to the same host
			return
		}
	}
	written := name
	if hashed {
		written = knownhosts.HashHostname(name)
	}
	_ = os.Mkdir(filepath.Dir(f.path), 0o700)
	file, err := os.OpenFile(f.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			written = "\n" + written
		}
	}
	if _, err := file.WriteString(written + text); err == nil {
		f.index(name + text)
	}
}
