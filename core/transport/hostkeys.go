package transport

import (
	"bytes"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

const verificationFailed = "Host key verification failed."

type hostKeyError struct{ text string }

func (e *hostKeyError) Error() string { return e.text }

// hostKeyStore holds the known_hosts files that a run has read, and the keys that
// it has accepted since.
type hostKeyStore struct {
	mu       sync.Mutex
	files    map[string]ssh.HostKeyCallback
	accepted map[string]ssh.PublicKey // by file and address
	asking   sync.Mutex               // one question at a time
}

// file returns the checker for one file, or nil if it cannot be read.
func (s *hostKeyStore) file(path string) ssh.HostKeyCallback {
	s.mu.Lock()
	defer s.mu.Unlock()
	check, seen := s.files[path]
	if !seen {
		check = readKnownHosts(path)
		if s.files == nil {
			s.files = map[string]ssh.HostKeyCallback{}
		}
		s.files[path] = check
	}
	return check
}

// readKnownHosts passes over damaged lines, as OpenSSH does. The library refuses
// the whole file for one, and reads only files, so it is given a cleaned copy.
func readKnownHosts(path string) ssh.HostKeyCallback {
	if check, err := knownhosts.New(path); err == nil {
		return check
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	lines := bytes.Split(data, []byte("\n"))
	for i, line := range lines {
		if _, _, _, _, _, err := ssh.ParseKnownHosts(line); err != nil {
			lines[i] = nil // blank, so that line numbers stay true
		}
	}
	clean, err := os.CreateTemp("", "known_hosts")
	if err != nil {
		return nil
	}
	defer os.Remove(clean.Name())
	defer clean.Close()
	_, _ = clean.Write(bytes.Join(lines, []byte("\n"))) // a short copy only leaves hosts unknown
	check, _ := knownhosts.New(clean.Name())
	return check
}

// hostKeyCheck judges the host key of one connection.
type hostKeyCheck struct {
	client  *Client
	opts    *options
	address string        // as known_hosts knows the host
	key     ssh.PublicKey // the one that the server first showed
	changed bool          // it differs from the one on file, and checking is off
}

func (c *Client) hostKeyCheck(opts *options, address string) *hostKeyCheck {
	if opts.hostKeyAlias != "" {
		address = net.JoinHostPort(opts.hostKeyAlias, "22")
	}
	return &hostKeyCheck{client: c, opts: opts, address: strings.ToLower(address)}
}

func (h *hostKeyCheck) acceptedID() string {
	return strings.Join(h.opts.userHostFiles, " ") + " " + h.address
}

// lookup reports whether key is on file for the host, and which other keys are.
func (h *hostKeyCheck) lookup(key ssh.PublicKey) (known bool, others []knownhosts.KnownKey, err error) {
	for _, path := range slices.Concat(h.opts.userHostFiles, h.opts.otherHostFiles) {
		check := h.client.hostKeys.file(path)
		if check == nil {
			continue
		}
		var mismatch *knownhosts.KeyError
		var revoked *knownhosts.RevokedError
		switch err := check(h.address, &net.TCPAddr{}, key); {
		case err == nil:
			known = true
		case errors.As(err, &revoked):
			return false, nil, &hostKeyError{fmt.Sprintf("The host key is revoked in %s. %s", path, verificationFailed)}
		case errors.As(err, &mismatch):
			for _, other := range mismatch.Want {
				other.Filename = path
				others = append(others, other)
			}
		}
	}
	store := &h.client.hostKeys
	store.mu.Lock()
	defer store.mu.Unlock()
	if accepted, ok := store.accepted[h.acceptedID()]; ok {
		known = known || sameKey(accepted, key)
		others = append(others, knownhosts.KnownKey{Key: accepted, Filename: h.opts.userHostFiles[0]})
	}
	return known, others, nil
}

// algorithms puts the types of key that are on file first. Otherwise the server may
// show one of another type, which would look like a changed key.
func (h *hostKeyCheck) algorithms() []string {
	probe, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	_, onFile, _ := h.lookup(probe)
	var preferred, rest []string
	for _, algorithm := range []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	} {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-") {
			keyType = ssh.KeyAlgoRSA
		}
		if slices.ContainsFunc(onFile, func(k knownhosts.KnownKey) bool { return k.Key.Type() == keyType }) {
			preferred = append(preferred, algorithm)
		} else {
			rest = append(rest, algorithm)
		}
	}
	return append(preferred, rest...)
}

func (h *hostKeyCheck) verify(key ssh.PublicKey) error {
	h.key = key
	known, others, err := h.lookup(key)
	host, fingerprint := knownhosts.Normalize(h.address), key.Type()+" "+ssh.FingerprintSHA256(key)
	switch {
	case known || err != nil:
		return err
	case len(others) > 0 && isOff(h.opts.strict):
		h.changed = true
		return nil
	case len(others) > 0:
		return &hostKeyError{fmt.Sprintf("REMOTE HOST IDENTIFICATION HAS CHANGED! %s now shows %s, which is not the key in %s:%d. "+
			"If the change is expected, run: ssh-keygen -f '%[3]s' -R '%[1]s'. %[5]s",
			host, fingerprint, others[0].Filename, others[0].Line, verificationFailed)}
	case isOff(h.opts.strict) || h.opts.strict == "accept-new" || h.opts.strict == "ask" && h.confirm(host, fingerprint):
		h.remember(key)
		return nil
	}
	return &hostKeyError{fmt.Sprintf("No host key is on file for %s, which shows %s. Connect once with ssh to check and store it. %s",
		host, fingerprint, verificationFailed)}
}

// unchanged guards later key exchanges on the same connection.
func (h *hostKeyCheck) unchanged(key ssh.PublicKey) error {
	if !sameKey(h.key, key) {
		return &hostKeyError{"The host key changed during the connection. " + verificationFailed}
	}
	return nil
}

func (h *hostKeyCheck) confirm(host, fingerprint string) bool {
	if h.client.Confirm == nil {
		return false
	}
	h.client.hostKeys.asking.Lock()
	defer h.client.hostKeys.asking.Unlock()
	return h.client.Confirm(fmt.Sprintf("The key of host %s is not on file. It is %s.\nTrust it and connect (yes/no)? ", host, fingerprint))
}

// remember adds key to the user's known_hosts. As in OpenSSH, the connection goes
// on if the file cannot be written.
func (h *hostKeyCheck) remember(key ssh.PublicKey) {
	if len(h.opts.userHostFiles) == 0 || h.opts.userHostFiles[0] == "none" {
		return
	}
	store, path := &h.client.hostKeys, h.opts.userHostFiles[0]
	store.mu.Lock()
	defer store.mu.Unlock()
	if _, done := store.accepted[h.acceptedID()]; done || path == os.DevNull {
		return
	}
	if store.accepted == nil {
		store.accepted = map[string]ssh.PublicKey{}
	}
	store.accepted[h.acceptedID()] = key
	_ = os.Mkdir(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	line := knownhosts.Line([]string{h.address}, key) + "\n"
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			line = "\n" + line
		}
	}
	_, _ = file.WriteString(line)
}
