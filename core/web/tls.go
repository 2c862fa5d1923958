package web

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/web/origin"
)

// secure starts TLS. The certificates that are trusted are the machine's, as they are now.
func (c *client) secure(raw net.Conn, target *url.URL) (net.Conn, error) {
	host := target.Hostname()
	config := &tls.Config{ServerName: host, InsecureSkipVerify: true} // verify does it
	if c.ValidateCerts {
		config.VerifyConnection = func(state tls.ConnectionState) error { return c.verify(state.PeerCertificates, host) }
	}
	var err error
	if config.CipherSuites, err = cipherSuites(c.Ciphers); err != nil {
		return nil, err
	}
	if c.ClientCert != "" && origin.Covers(c.asked, target) {
		files, err := c.machine.ReadFiles(c.ClientCert, cmp.Or(c.ClientKey, c.ClientCert))
		if err != nil {
			return nil, err
		}
		pair, err := tls.X509KeyPair(files[0], files[1])
		if err != nil {
			return nil, refusef("Cannot load the client certificate %s: %v", c.ClientCert, err)
		}
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &pair, nil }
	}
	conn := tls.Client(raw, config)
	return conn, explainHandshake(conn.Handshake())
}

// explainHandshake adds the likely cause where a server wants what crypto/tls does not have.
func explainHandshake(err error) error {
	switch text := fmt.Sprint(err); {
	case strings.Contains(text, "protocol version"):
		return fmt.Errorf("%w. Shevek needs TLS 1.2 or later", err)
	case strings.Contains(text, "handshake failure"), strings.Contains(text, "insufficient security"):
		return fmt.Errorf("%w. The server wants a client certificate, or shares no cipher suite with Shevek. "+
			"Name a suite with RSA key exchange in ciphers. DHE, CCM, ARIA, Camellia and CBC with SHA-384 are not supported", err)
	}
	return err
}

// defaultSuites is the safe suites of crypto/tls, and the two more of Python's that it has.
func defaultSuites() []uint16 {
	ids := []uint16{tls.TLS_ECDHE_ECDSA_WITH_AES_128_CBC_SHA256, tls.TLS_ECDHE_RSA_WITH_AES_128_CBC_SHA256}
	for _, suite := range tls.CipherSuites() {
		ids = append(ids, suite.ID)
	}
	return ids
}

// cipherSuites reads OpenSSL's names of single suites.
func cipherSuites(lists []string) (ids []uint16, err error) {
	toOpenSSL := strings.NewReplacer("TLS_RSA_WITH_", "", "TLS_", "", "_WITH", "", "AES_", "AES", "_CBC", "", "POLY1305_SHA256", "POLY1305", "_", "-")
	known := slices.Concat(tls.CipherSuites(), tls.InsecureCipherSuites())
	for name := range strings.FieldsFuncSeq(strings.Join(lists, ":"), func(r rune) bool { return r == ':' || r == ',' || r == ' ' }) {
		i := slices.IndexFunc(known, func(suite *tls.CipherSuite) bool {
			renamed := strings.Contains(suite.Name, "_WITH_") // those of TLS 1.3 have one name everywhere
			return suite.Name == name || renamed && toOpenSSL.Replace(suite.Name) == name
		})
		if i < 0 {
			return nil, refusef("Shevek does not support '%s' in ciphers. Name single suites, such as ECDHE-RSA-AES128-GCM-SHA256.", name)
		}
		ids = append(ids, known[i].ID)
	}
	if ids == nil {
		return defaultSuites(), nil
	}
	return ids, nil
}

// trustStores returns patterns of the files of trusted certificates, in the order to
// try them: most chains need only the first set.
func (c *client) trustStores() [][]string {
	if c.CAPath != "" {
		return [][]string{{fnmatch.Escape(c.CAPath)}}
	}
	file, _ := c.Env.Lookup("SSL_CERT_FILE")
	dirs, _ := c.Env.Lookup("SSL_CERT_DIR")
	return systemStores(fnmatch.Escape(file), fnmatch.Escape(dirs))
}

func (c *client) trust(roots *x509.CertPool, patterns []string) error {
	paths, err := c.machine.Glob(patterns...)
	if err != nil {
		return err
	}
	files, err := c.machine.ReadFiles(paths...)
	for _, data := range files {
		if certificate, err := x509.ParseCertificate(data); err == nil {
			roots.AddCert(certificate)
		}
		roots.AppendCertsFromPEM(data)
	}
	return err
}

func (c *client) verify(chain []*x509.Certificate, host string) (err error) {
	leaf := chain[0]
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	for _, certificate := range chain[1:] {
		options.Intermediates.AddCert(certificate)
	}
	var unknown bool
	for _, patterns := range c.trustStores() {
		if c.PlatformRoots && c.CAPath == "" {
			options.Roots = nil
		} else if err := c.trust(options.Roots, patterns); err != nil {
			return err
		}
		_, err = leaf.Verify(options)
		_, unknown = errors.AsType[x509.UnknownAuthorityError](err)
		if !unknown {
			break
		}
	}
	var why string
	switch invalid, _ := errors.AsType[x509.CertificateInvalidError](err); {
	case unknown && bytes.Equal(leaf.RawIssuer, leaf.RawSubject):
		why = "self-signed certificate"
	case unknown:
		why = "unable to get local issuer certificate"
	case invalid.Reason == x509.Expired:
		why = "certificate has expired"
	case err != nil:
		why = err.Error()
	case !namesHost(leaf, host):
		why = fmt.Sprintf("Hostname mismatch, certificate is not valid for '%s'.", host)
	default:
		return nil
	}
	return errors.New("[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: " + why)
}

// namesHost falls back on the common name of a certificate with no DNS names, as OpenSSL does.
func namesHost(leaf *x509.Certificate, host string) bool {
	if len(leaf.DNSNames) == 0 && net.ParseIP(host) == nil {
		leaf = &x509.Certificate{DNSNames: []string{leaf.Subject.CommonName}}
	}
	return leaf.VerifyHostname(host) == nil
}
