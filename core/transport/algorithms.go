package transport

import (
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"shevek/core/transport/sshconfig"
)

// algorithms are those that the options allow and x/crypto has, the preferred first.
type algorithms struct {
	ciphers, exchanges, macs, hostKeys, userKeys, authorities []string
	hostKeysOrdered                                           bool // by the user, so known_hosts does not reorder them
}

// chooseAlgorithms also returns the option, if any, that leaves none that x/crypto has.
// The usual lists are OpenSSH's, but for their order: AES-GCM is the fastest cipher here.
func chooseAlgorithms(c *sshconfig.Config) (a algorithms, lacking string) {
	safe := ssh.SupportedAlgorithms()
	weak := ssh.InsecureAlgorithms()
	choose := func(key string, usual, others []string) []string {
		l, ok := c.Get(key)
		if !ok {
			return usual
		}
		chosen := applyChoice(l.Words[0], usual, slices.Concat(usual, others))
		if len(chosen) == 0 {
			lacking = "the option " + l.Name + " (" + l.Where + ")"
		}
		return chosen
	}
	signatures := []string{
		ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521, ssh.KeyAlgoSKED25519, ssh.KeyAlgoSKECDSA256,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256,
	}
	keys := append([]string{
		ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01, ssh.CertAlgoECDSA521v01, ssh.CertAlgoSKED25519v01,
		ssh.CertAlgoSKECDSA256v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01,
	}, signatures...)
	a.ciphers = choose("ciphers", safe.Ciphers, weak.Ciphers)
	a.exchanges = choose("kexalgorithms", append(safe.KeyExchanges, "curve25519-sha256@libssh.org"), weak.KeyExchanges)
	a.macs = choose("macs", safe.MACs, weak.MACs)
	a.hostKeys = choose("hostkeyalgorithms", keys, weak.HostKeys)
	a.userKeys = choose("pubkeyacceptedalgorithms", append(keys, weak.HostKeys...), nil) // SHA-1 only for a server that has no better
	a.authorities = choose("casignaturealgorithms", signatures, weak.PublicKeyAuths)
	a.hostKeysOrdered = strings.IndexAny(c.Word("hostkeyalgorithms", "+"), "+-") != 0
	return a, lacking
}

// applyChoice reads a list of patterns, which replaces the usual list or, after +, - or ^,
// is added to it, taken from it or put before it.
func applyChoice(text string, usual, all []string) (chosen []string) {
	patterns := strings.Split(strings.TrimLeft(text, "+-^"), ",")
	switch {
	case strings.HasPrefix(text, "-"):
		return slices.DeleteFunc(slices.Clone(usual), func(name string) bool { return sshconfig.MatchAny(patterns, name) })
	case strings.HasPrefix(text, "+"):
		patterns = slices.Concat(usual, patterns)
	case strings.HasPrefix(text, "^"):
		patterns = append(patterns, usual...)
	}
	for _, pattern := range patterns {
		for _, name := range all {
			if sshconfig.Match(pattern, name) && !slices.Contains(chosen, name) {
				chosen = append(chosen, name)
			}
		}
	}
	return chosen
}

const certSuffix = "-cert-v01@openssh.com"

// signatureOf returns the algorithm that signs for a key's or a certificate's algorithm.
func signatureOf(algorithm string) string {
	plain, isCert := strings.CutSuffix(algorithm, certSuffix)
	if isCert && strings.HasPrefix(plain, "sk-") {
		return plain + "@openssh.com"
	}
	return plain
}

// keyTypeOf returns the type of plain key that an algorithm uses.
func keyTypeOf(algorithm string) string {
	if strings.HasPrefix(algorithm, "rsa-sha2-") {
		return ssh.KeyAlgoRSA
	}
	return signatureOf(algorithm)
}
