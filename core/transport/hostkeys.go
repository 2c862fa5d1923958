package transport

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"shevek/core/transport/sshconfig"
)

const verificationFailed = "Host key verification failed."

type hostKeyError struct{ text string }

func (e *hostKeyError) Error() string { return e.text + " " + verificationFailed }

func refuseHostKey(format string, args ...any) error {
	return &hostKeyError{fmt.Sprintf(format, args...)}
}

// hostKeyCheck judges the host key of one connection.
type hostKeyCheck struct {
	client  *Client
	opts    *options
	host    string // as a certificate names it
	name    string // as known_hosts does
	onFile  []*knownKey
	changed bool // it differs from the one on file, and checking is off
}

func (c *Client) hostKeyCheck(opts *options) *hostKeyCheck {
	h := &hostKeyCheck{client: c, opts: opts, host: opts.host, name: opts.host}
	if opts.hostKeyAlias != "" {
		h.host = strings.ToLower(opts.hostKeyAlias)
		h.name = strings.ToLower(opts.hostKeyAlias)
	} else if opts.port != 22 {
		h.name = fmt.Sprintf("[%s]:%d", opts.host, opts.port)
	}
	h.onFile = h.find(h.name)
	return h
}

func (h *hostKeyCheck) find(name string) (found []*knownKey) {
	for _, path := range slices.Concat(h.opts.userHostFiles, h.opts.otherHostFiles) {
		file, _ := h.client.knownFiles.Get(path, readKnownFile)
		found = append(found, file.find(name)...)
	}
	return found
}

// withoutPort returns the lines for the host's bare name, which can vouch for a key on
// any port that has no line of its own.
func (h *hostKeyCheck) withoutPort() []*knownKey {
	if h.name == h.host || slices.ContainsFunc(h.onFile, func(k *knownKey) bool { return k.marker == "" }) {
		return nil
	}
	return h.find(h.host)
}

// algorithms puts first the types of key that are on file, and certificates if an
// authority is. Otherwise the server may show a key that would look like a changed one.
func (h *hostKeyCheck) algorithms() []string {
	if h.opts.algorithms.hostKeysOrdered {
		return h.opts.algorithms.hostKeys
	}
	known := map[string]bool{}
	for _, k := range slices.Concat(h.onFile, h.withoutPort()) {
		if key, err := ssh.ParsePublicKey(k.blob); err == nil {
			known[k.marker] = true
			known[k.marker+key.Type()] = true
		}
	}
	rank := func(algorithm string) int {
		isCert := strings.HasSuffix(algorithm, certSuffix)
		onFile := known[keyTypeOf(algorithm)]
		vouched := isCert && known[authorityMarker]
		return slices.Index([]bool{vouched && onFile, vouched, !isCert && onFile, !isCert, true}, true)
	}
	return slices.SortedStableFunc(slices.Values(h.opts.algorithms.hostKeys), func(a, b string) int { return rank(a) - rank(b) })
}

func (h *hostKeyCheck) verify(shown ssh.PublicKey) error {
	key := shown
	lines := slices.Concat(h.onFile, h.withoutPort())
	cert, isCert := shown.(*ssh.Certificate)
	if isCert {
		key = cert.Key
	}
	has := func(marker string, key ssh.PublicKey) bool {
		return slices.ContainsFunc(lines, func(k *knownKey) bool { return k.marker == marker && k.is(key) })
	}
	if bits := rsaBits(key); bits > 0 && bits < h.opts.minRSABits {
		return refuseHostKey("Bad server host key: Invalid key length. It has %d bits, and RequiredRSASize is %d.", bits, h.opts.minRSABits)
	}
	fingerprint := key.Type() + " " + ssh.FingerprintSHA256(key)
	if has(revokedMarker, key) || isCert && (has(revokedMarker, cert) || has(revokedMarker, cert.SignatureKey)) {
		return refuseHostKey("REVOKED HOST KEY DETECTED! %s shows %s, which is marked as revoked, or whose authority is.", h.name, fingerprint)
	}
	var fault string // of a certificate, whose key may still be on file
	if isCert && has(authorityMarker, cert.SignatureKey) {
		err := h.checkCertificate(cert)
		if err == nil {
			return nil
		}
		fault = "Certificate invalid: " + err.Error() + ". "
	}
	other := slices.IndexFunc(h.onFile, func(k *knownKey) bool { return k.marker == "" })
	switch {
	case has("", key):
		return nil
	case other >= 0 && h.opts.strict == "no":
		h.changed = true
		return nil
	case other >= 0:
		return refuseHostKey("%sREMOTE HOST IDENTIFICATION HAS CHANGED! %s now shows %s, which is not the key in %s:%d. "+
			"If the change is expected, run: ssh-keygen -f '%[4]s' -R '%[2]s'.", fault, h.name, fingerprint, h.onFile[other].path, h.onFile[other].line)
	case h.admit(key, fault+"The key of host "+h.name+" is not on file. It is "+fingerprint+"."):
		return nil
	}
	return refuseHostKey("%sNo host key is on file for %s, which shows %s. Connect once with ssh to check and store it.", fault, h.name, fingerprint)
}

// admit decides on a key that is not on file, and stores one that it accepts.
func (h *hostKeyCheck) admit(key ssh.PublicKey, question string) bool {
	switch h.opts.strict {
	case "no", "accept-new":
	case "ask":
		if h.opts.batch || h.client.Confirm == nil {
			return false
		}
		h.client.asking.Lock()
		defer h.client.asking.Unlock()
		if slices.ContainsFunc(h.find(h.name), func(k *knownKey) bool { return k.marker == "" && k.is(key) }) {
			return true // while this connection waited for its turn
		}
		if !h.client.Confirm(question + "\nTrust it and connect (yes/no)? ") {
			return false
		}
	default:
		return false
	}
	if len(h.opts.userHostFiles) > 0 {
		h.client.knownFiles.Amend(h.opts.userHostFiles[0], readKnownFile, func(file *knownFile) { file.add(h.name, h.opts.hashHosts, key) })
	}
	return true
}

// checkCertificate does not use ssh.CertChecker, which knows neither wildcards nor
// CASignatureAlgorithms, nor that a host certificate with no names is for any host.
func (h *hostKeyCheck) checkCertificate(cert *ssh.Certificate) error {
	unsigned := *cert
	unsigned.Signature = nil
	signed := unsigned.Marshal()
	now := uint64(time.Now().Unix())
	switch {
	case cert.SignatureKey.Verify(signed[:len(signed)-4], cert.Signature) != nil: // less the length of the empty signature
		return errors.New("incorrect signature")
	case !slices.Contains(h.opts.algorithms.authorities, cert.Signature.Format):
		return fmt.Errorf("signed with %s, which CASignatureAlgorithms does not allow", cert.Signature.Format)
	case cert.CertType != ssh.HostCert:
		return errors.New("not a host certificate")
	case now < cert.ValidAfter:
		return errors.New("not yet valid")
	case now >= cert.ValidBefore:
		return errors.New("expired")
	case len(cert.CriticalOptions) > 0:
		return errors.New("it has critical options")
	case len(cert.ValidPrincipals) > 0 && !slices.ContainsFunc(cert.ValidPrincipals, func(name string) bool { return sshconfig.Match(name, h.host) }):
		return errors.New("name is not a listed principal")
	}
	return nil
}

// rsaBits is 0 for any other kind of key.
func rsaBits(key ssh.PublicKey) int {
	if plain, ok := key.(ssh.CryptoPublicKey); ok {
		if key, ok := plain.CryptoPublicKey().(*rsa.PublicKey); ok {
			return key.N.BitLen()
		}
	}
	return 0
}
