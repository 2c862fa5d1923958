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

// identities returns what to offer, in OpenSSH's order, because a server allows only a few
// tries: the certificates of CertificateFile, the named keys that the agent holds, the agent's
// others, and then the remaining files.
func (l *login) identities() []identity {
	held := l.client.agentKeys(l.opts.agent)
	var files []namedKey
	for _, path := range l.opts.identities {
		files = append(files, l.client.key(strings.TrimSuffix(path, "-cert.pub")))
	}
	var certificates, named []identity
	for _, path := range l.opts.certificates {
		file := l.client.key(path)
		if cert, ok := file.public.(*ssh.Certificate); ok {
			certificates = l.offer(certificates, cert, l.privateHalf(cert.Key, files, held))
		} else {
			l.keyFailed(cmp.Or(file.err, fmt.Errorf("%s is not a certificate", path)))
		}
	}
	for _, file := range files {
		named = l.offerFile(named, file, held)
		if cert, ok := l.client.keyFile(file.path + "-cert.pub").public.(*ssh.Certificate); ok && l.opts.certificates == nil {
			named = l.offer(named, cert, l.privateHalf(cert.Key, files, held))
		}
	}
	var heldAndNamed, heldOnly []identity
	for _, signer := range held {
		private := func() (ssh.Signer, error) { return signer, nil }
		if i := indexOfKey(named, signer.PublicKey()); i >= 0 {
			heldAndNamed = append(heldAndNamed, named[i])
		} else if !l.opts.identitiesOnly {
			heldOnly = l.offer(heldOnly, signer.PublicKey(), private)
		}
	}
	var offers []identity
	for _, id := range slices.Concat(certificates, heldAndNamed, heldOnly, named) {
		if indexOfKey(offers, id.public) < 0 {
			offers = append(offers, id)
		}
	}
	return offers
}

func indexOfKey(offers []identity, public ssh.PublicKey) int {
	return slices.IndexFunc(offers, func(id identity) bool { return sameKey(id.public, public) })
}

// offer adds a key to offers if it can sign, and the options let it.
func (l *login) offer(offers []identity, public ssh.PublicKey, private func() (ssh.Signer, error)) []identity {
	algorithms := l.signatures(public)
	if private == nil || algorithms == nil {
		return offers
	}
	return append(offers, identity{public: public, private: private, algorithms: algorithms, failed: l.keyFailed})
}

// offerFile adds a file's key to offers, or notes why it cannot.
func (l *login) offerFile(offers []identity, file namedKey, held []ssh.Signer) []identity {
	public := file.public
	if public == nil && file.locked != nil { // an old format, which hides its public half too
		if signer, err := file.unlock(l.asker()); err == nil {
			public = signer.PublicKey()
		}
	}
	if private := l.privateHalf(public, []namedKey{file}, held); private != nil {
		return l.offer(offers, public, private)
	}
	if _, err := file.unlock(nil); !l.opts.usualKeys || !errors.Is(err, fs.ErrNotExist) {
		l.keyFailed(err)
	}
	return offers
}

// privateHalf returns the way to sign for a key that troubles the user least, or nil.
func (l *login) privateHalf(public ssh.PublicKey, files []namedKey, held []ssh.Signer) func() (ssh.Signer, error) {
	var locked *keyFile
	for _, file := range files {
		switch {
		case file.locked != nil && public != nil && (file.public == nil || sameKey(file.public, public)):
			locked = file.keyFile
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
	case errors.Is(err, errKeyNeedsOpenSSH):
		l.needsOpenSSH = "a security key, or another that x/crypto cannot read"
	case errors.Is(err, errNoPassphrase) && (l.opts.keychain || l.client.getenv("SSH_ASKPASS") != ""):
		l.needsOpenSSH = "a passphrase from the keychain or SSH_ASKPASS"
	case strings.HasPrefix(err.Error(), "agent: "):
		l.needsOpenSSH = "a key that ssh-agent restricts"
	}
}
