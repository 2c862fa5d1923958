package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
)

// identities returns what to offer: certificates, the named keys and then the rest of the
// agent's, because a server allows only a few tries.
func (l *login) identities() []identity {
	held := l.client.agents.get(l.opts.agent, dialAgent).keys
	var files []*keyFile
	certPaths := l.opts.certificates
	for _, path := range l.opts.identities {
		path = strings.TrimSuffix(path, "-cert.pub")
		if files = append(files, l.client.keyFiles.get(path, readKey)); l.opts.certificates == nil {
			certPaths = append(certPaths, path+"-cert.pub")
		}
	}
	var offers []identity
	offer := func(public ssh.PublicKey, private func() (ssh.Signer, error)) {
		id := identity{public: public, private: private, algorithms: l.signatures(public), failed: l.keyFailed}
		if private != nil && id.algorithms != nil && !slices.ContainsFunc(offers, func(other identity) bool { return sameKey(other.public, public) }) {
			offers = append(offers, id)
		}
	}
	for _, path := range certPaths {
		file := l.client.keyFiles.get(path, readKey)
		if cert, ok := file.public.(*ssh.Certificate); ok {
			offer(cert, l.privateHalf(cert.Key, files, held))
		} else if l.opts.certificates != nil {
			l.keyFailed(cmp.Or(file.err, fmt.Errorf("%s is not a certificate", path)))
		}
	}
	for _, file := range files {
		public := file.public
		if public == nil && file.locked != nil { // an old format, which hides its public half too
			if signer, err := file.unlock(l.asker()); err == nil {
				public = signer.PublicKey()
			}
		}
		if private := l.privateHalf(public, []*keyFile{file}, held); private != nil {
			offer(public, private)
		} else if _, err := file.unlock(nil); !l.opts.usualKeys || !errors.Is(err, fs.ErrNotExist) {
			l.keyFailed(err)
		}
	}
	for _, signer := range held {
		if !l.opts.identitiesOnly {
			offer(signer.PublicKey(), func() (ssh.Signer, error) { return signer, nil })
		}
	}
	return offers
}

// privateHalf returns the way to sign for a key that troubles the user least, or nil.
func (l *login) privateHalf(public ssh.PublicKey, files []*keyFile, held []ssh.Signer) func() (ssh.Signer, error) {
	var locked *keyFile
	for _, file := range files {
		switch {
		case file.locked != nil && public != nil && (file.public == nil || sameKey(file.public, public)):
			locked = file
		case sameKey(file.public, public) && file.signer != nil:
			return func() (ssh.Signer, error) { return file.signer, nil }
		}
	}
	if i := slices.IndexFunc(held, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), public) }); i >= 0 {
		return func() (ssh.Signer, error) { return held[i], nil }
	} else if locked != nil {
		return func() (ssh.Signer, error) { return locked.unlock(l.asker()) }
	}
	return nil
}

func holds(held []ssh.Signer, public ssh.PublicKey) bool {
	return slices.ContainsFunc(held, func(s ssh.Signer) bool { return sameKey(s.PublicKey(), public) })
}

// signatures returns the algorithms with which the options let a key sign.
func (l *login) signatures(key ssh.PublicKey) (allowed []string) {
	if bits := rsaBits(key); bits > 0 && bits < l.opts.minRSABits {
		return nil
	}
	for _, algorithm := range l.opts.algorithms.userKeys {
		if keyTypeOf(algorithm) == keyTypeOf(key.Type()) && strings.HasSuffix(algorithm, certSuffix) == strings.HasSuffix(key.Type(), certSuffix) {
			allowed = append(allowed, signatureOf(algorithm))
		}
	}
	return allowed
}

// keyFailed notes why a key could not be used, and whether OpenSSH might do better.
func (l *login) keyFailed(err error) {
	if err == nil {
		return
	}
	l.note(err.Error())
	switch {
	case errors.Is(err, errForeignKey):
		l.needsOpenSSH = "a security key, or another that x/crypto cannot read"
	case errors.Is(err, errNoPassphrase) && (l.opts.keychain || l.client.getenv("SSH_ASKPASS") != ""):
		l.needsOpenSSH = "a passphrase from the keychain or SSH_ASKPASS"
	case strings.HasPrefix(err.Error(), "agent: "):
		l.needsOpenSSH = "a key that ssh-agent restricts"
	}
}
