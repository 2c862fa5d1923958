package crypto

import (
	"bytes"
	"cmp"
	"crypto/x509/pkix"
	"slices"
	"time"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/value"
)

// Certificate is the x509_certificate module.
func Certificate() module.Definition {
	return module.Define(doc("x509_certificate", "file", "privatekey_source", "certificate"), runCertificate)
}

// CertificatePipe is the x509_certificate_pipe module.
func CertificatePipe() module.Definition {
	return module.Define(doc("x509_certificate_pipe", "privatekey_source", "certificate"), runCertificatePipe)
}

// CertificateInfo is the x509_certificate_info module.
func CertificateInfo() module.Definition {
	return module.Define(doc("x509_certificate_info", "info"), runCertificateInfo)
}

type certificateArgs struct {
	keyArgs
	Provider         string  `arg:"provider"`
	CSRPath          *string `arg:"csr_path"`
	CSRContent       *string `arg:"csr_content"`
	IgnoreTimes      bool    `arg:"ignore_timestamps"`
	CAPath           *string `arg:"ownca_path"`
	CAContent        *string `arg:"ownca_content"`
	CAKeyPath        *string `arg:"ownca_privatekey_path"`
	CAKeyContent     *string `arg:"ownca_privatekey_content"`
	CAKeyPassphrase  string  `arg:"ownca_privatekey_passphrase"`
	NameAuthorityKey bool    `arg:"ownca_create_authority_key_identifier"`
}

type certificateFileArgs struct {
	fileArgs
	certificateArgs
}

func runCertificate(t *module.Context, a certificateFileArgs) (module.Result, error) {
	file, err := a.read(t, "")
	m := &certificateMaker{certificateArgs: a.certificateArgs}
	if err == nil {
		m.now, err = nodeTime(t)
	}
	if err == nil && !a.absent() {
		err = m.prepare(t)
	}
	if err != nil {
		return module.Result{}, err
	}
	return a.keepPublic(t, m, file, "certificate")
}

type certificatePipeArgs struct {
	certificateArgs
	Content *string `arg:"content"`
	Force   bool    `arg:"force"`
}

func runCertificatePipe(t *module.Context, a certificatePipeArgs) (module.Result, error) {
	now, err := nodeTime(t)
	m := &certificateMaker{certificateArgs: a.certificateArgs, now: now}
	if err == nil {
		err = m.prepare(t)
	}
	if err != nil {
		return module.Result{}, err
	}
	return pipe(t, m, a.Content, a.Force, "certificate")
}

// certificateMaker is the maker of certificates. For one that is to be removed, it is not prepared.
type certificateMaker struct {
	certificateArgs
	now time.Time

	request    pki.Claim // as the CSR has it
	subjectKey []byte    // the public half of privatekey_path, if that is given
	keyIDRule  string
	validity   pki.Validity
	issuer     pki.Claim
	signer     *pki.Signer
}

func (m *certificateMaker) ownCA() bool { return m.Provider == "ownca" }

// prepare reads all that goes into the certificate.
func (m *certificateMaker) prepare(t *module.Context) error {
	if m.Provider == "acme" {
		return module.Lackf("Shevek does not have the provider acme. It has selfsigned and ownca.")
	}
	if err := m.checkGiven(); err != nil {
		return err
	}
	option := func(name string) string { return argspec.Text(t.Invocation, m.Provider+"_"+name) }
	m.keyIDRule = option("create_subject_key_identifier")
	start, startErr := parseMoment(m.Provider+"_not_before", option("not_before"), m.now)
	end, endErr := parseMoment(m.Provider+"_not_after", option("not_after"), m.now)
	if err := cmp.Or(startErr, endErr); err != nil {
		return err
	}
	if end.Before(start) {
		return module.Failf("The not valid after date must be after the not valid before date.")
	}
	m.validity = pki.Validity{NotBefore: start, NotAfter: end}
	key, err := m.loadSubject(t)
	if err != nil {
		return err
	}
	m.issuer = pki.Claim{Subject: m.request.Subject, PublicDER: m.subjectKey}
	if m.ownCA() {
		if key, err = m.loadCA(t); err != nil {
			return err
		}
	}
	signer, err := signerOf(key, option("digest"), "The digest %s is not supported with the cryptography backend")
	m.signer = &signer
	return err
}

func (m *certificateMaker) checkGiven() error {
	switch {
	case !m.ownCA() && !m.source().given():
		return module.Failf("One of privatekey_path and privatekey_content must be specified for the selfsigned provider.")
	case !m.ownCA():
		return nil
	case m.CAPath == nil && m.CAContent == nil:
		return module.Failf("One of ownca_path and ownca_content must be specified for the ownca provider.")
	case m.CAKeyPath == nil && m.CAKeyContent == nil:
		return module.Failf("One of ownca_privatekey_path and ownca_privatekey_content must be specified for the ownca provider.")
	case m.CSRPath == nil && m.CSRContent == nil:
		return module.Failf("csr_path or csr_content is required for ownca provider")
	}
	return nil
}

// loadSubject reads the subject's key and its request, as far as they are given.
func (m *certificateMaker) loadSubject(t *module.Context) (key pki.Key, err error) {
	if m.source().given() {
		if key, err = m.load(t, "The private key file %s does not exist"); err != nil {
			return key, err
		}
		m.subjectKey = key.PublicDER()
	}
	csr := source{m.CSRPath, m.CSRContent}
	if !csr.given() {
		m.request.PublicDER = m.subjectKey
		m.request.Subject, err = pki.NewName(nil)
		return key, err
	}
	content, err := csr.read(t, "The certificate signing request file %s does not exist")
	if err != nil {
		return key, err
	}
	request, err := pki.ParseRequest(content)
	if err != nil {
		return key, module.Failf("Cannot read the signing request of %s: %v", csr.name(), err)
	}
	m.request = request.Claim
	return key, nil
}

// loadCA reads the issuer, and returns its key.
func (m *certificateMaker) loadCA(t *module.Context) (pki.Key, error) {
	ca, err := loadCertificate(t, source{m.CAPath, m.CAContent}, "The CA certificate file %s does not exist")
	if err != nil {
		return pki.Key{}, err
	}
	m.issuer = ca.Claim
	key, err := keyArgs{m.CAKeyPath, m.CAKeyContent, m.CAKeyPassphrase}.load(t, "The CA private key file %s does not exist")
	if err == nil && !bytes.Equal(key.PublicDER(), ca.PublicDER) {
		err = module.Failf("The CA private key does not belong to the CA certificate")
	}
	return key, err
}

// claim returns what a new certificate says.
func (m *certificateMaker) claim() (pki.Claim, error) {
	c := m.request
	c.Extensions = slices.Clone(c.Extensions)
	if !m.ownCA() {
		c.PublicDER = m.subjectKey
	}
	namesAuthority := m.ownCA() && m.NameAuthorityKey
	if namesAuthority {
		c.Extensions = c.Extensions.Without(pki.AuthorityKeyID)
	}
	if m.keyIDRule == "always_create" {
		c.Extensions = c.Extensions.Without(pki.SubjectKeyID)
	}
	if m.keyIDRule != "never_create" && !c.Extensions.Has(pki.SubjectKeyID) {
		c.Extensions.AddSubjectKeyID(pki.KeyID(c.PublicDER))
	}
	if !namesAuthority {
		return c, nil
	}
	id := m.issuer.Extensions.SubjectKeyID()
	if id == nil {
		id = pki.KeyID(m.issuer.PublicDER)
	}
	err := c.Extensions.AddAuthority(pki.Authority{KeyID: id})
	return c, failure(err)
}

func (m *certificateMaker) stale(content []byte) (bool, error) {
	old, unreadable := pki.ParseCertificate(content)
	wanted, err := m.claim()
	differs := func(e pkix.Extension) bool { return !old.Extensions.Agree(wanted.Extensions, e.Id.String()) }
	switch {
	case unreadable != nil,
		m.subjectKey != nil && !bytes.Equal(old.PublicDER, m.subjectKey),
		!bytes.Equal(old.PublicDER, m.request.PublicDER),
		!old.Subject.Equal(wanted.Subject),
		m.ownCA() && !old.Issuer.Equal(m.issuer.Subject),
		slices.ContainsFunc(slices.Concat(old.Extensions, wanted.Extensions), differs),
		!m.IgnoreTimes && (!old.NotBefore.Equal(m.validity.NotBefore) || !old.NotAfter.Equal(m.validity.NotAfter)):
		return true, err
	}
	valid, verifyErr := old.SignedBy(m.issuer.PublicDER)
	return !valid, failure(err, verifyErr)
}

func (m *certificateMaker) make() (string, error) {
	claim, err := m.claim()
	if err != nil {
		return "", err
	}
	text, err := m.signer.Certificate(claim, m.issuer.Subject, m.validity)
	return text, failure(err)
}

func (m *certificateMaker) describe(content []byte) *value.Map {
	certificate, err := pki.ParseCertificate(content)
	if err != nil {
		return module.Fields("can_parse_certificate", false)
	}
	return describeCertificate(certificate, m.now, forDiff).Set("can_parse_certificate", value.Bool(true))
}

func (m *certificateMaker) report(content []byte) *value.Map {
	data := module.Fields("privatekey", m.KeyPath, "csr", m.CSRPath)
	if m.signer == nil {
		return data
	}
	if m.ownCA() {
		data.Update(module.Fields("ca_cert", m.CAPath, "ca_privatekey", m.CAKeyPath))
	}
	certificate, err := pki.ParseCertificate(content)
	if err != nil { // check mode has made none
		certificate = pki.Certificate{Validity: m.validity, Serial: pki.NewSerial()}
	}
	return data.Update(module.Fields("notBefore", stamp(certificate.NotBefore), "notAfter", stamp(certificate.NotAfter), "serial_number", value.NewBigInt(certificate.Serial)))
}

func describeCertificate(c pki.Certificate, now time.Time, d detail) *value.Map {
	return describeClaim(c.Claim, d).Update(describeName("issuer", c.Issuer)).Update(module.Fields(
		"signature_algorithm", c.Algorithm(), "version", c.Version, "not_before", stamp(c.NotBefore), "not_after", stamp(c.NotAfter),
		"expired", c.NotAfter.Before(now), "fingerprints", fingerprints(c.DER, d), "serial_number", value.NewBigInt(c.Serial),
		"ocsp_uri", c.Extensions.AccessURI(pki.AccessOCSP), "issuer_uri", c.Extensions.AccessURI(pki.AccessIssuer)))
}

func loadCertificate(t *module.Context, s source, missing string) (pki.Certificate, error) {
	content, err := s.read(t, missing)
	if err != nil {
		return pki.Certificate{}, err
	}
	certificate, err := pki.ParseCertificate(content)
	if err != nil {
		return certificate, module.Failf("Cannot read the certificate of %s: %v", s.name(), err)
	}
	return certificate, nil
}

type certificateInfoArgs struct {
	infoArgs
	ValidAt value.Value `arg:"valid_at"`
}

func runCertificateInfo(t *module.Context, a certificateInfoArgs) (module.Result, error) {
	certificate, err := loadCertificate(t, a.source, "Error while reading certificate file from disk: [Errno 2] No such file or directory: '%s'")
	if err != nil {
		return module.Result{}, err
	}
	now, err := nodeTime(t)
	if err != nil {
		return module.Result{}, err
	}
	moments, _ := a.ValidAt.(*value.Map)
	valid := &value.Map{}
	for name, moment := range moments.All() {
		at, err := parseMoment("valid_at."+name, value.Text(moment), now)
		if err != nil {
			return module.Result{}, err
		}
		valid.Set(name, value.Bool(!at.Before(certificate.NotBefore) && !at.After(certificate.NotAfter)))
	}
	return module.Result{Data: describeCertificate(certificate, now, forInfo).Set("valid_at", valid)}, a.check(t, certificate.Claim)
}
