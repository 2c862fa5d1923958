package crypto

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/value"
)

// CSR is the openssl_csr module.
func CSR() module.Definition {
	return module.Define(doc("openssl_csr", "file", "privatekey_source", "csr"), runCSR)
}

// CSRPipe is the openssl_csr_pipe module.
func CSRPipe() module.Definition {
	return module.Define(doc("openssl_csr_pipe", "privatekey_source", "csr"), runCSRPipe)
}

// CSRInfo is the openssl_csr_info module.
func CSRInfo() module.Definition { return module.Define(doc("openssl_csr_info", "info"), runCSRInfo) }

type subjectArgs struct {
	Country      string      `arg:"country_name"`
	Province     string      `arg:"state_or_province_name"`
	Locality     string      `arg:"locality_name"`
	Organization string      `arg:"organization_name"`
	Unit         string      `arg:"organizational_unit_name"`
	CommonName   string      `arg:"common_name"`
	Email        string      `arg:"email_address"`
	Subject      value.Value `arg:"subject"`
	Ordered      value.Value `arg:"subject_ordered"`
}

type csrArgs struct {
	keyArgs
	subjectArgs
	Digest              string      `arg:"digest"`
	AltNames            []string    `arg:"subject_alt_name"`
	AltNamesCritical    bool        `arg:"subject_alt_name_critical"`
	CommonNameAsAltName bool        `arg:"use_common_name_for_san"`
	Usage               []string    `arg:"key_usage"`
	UsageCritical       bool        `arg:"key_usage_critical"`
	Purposes            []string    `arg:"extended_key_usage"`
	PurposesCritical    bool        `arg:"extended_key_usage_critical"`
	Constraints         []string    `arg:"basic_constraints"`
	ConstraintsCritical bool        `arg:"basic_constraints_critical"`
	MustStaple          bool        `arg:"ocsp_must_staple"`
	MustStapleCritical  bool        `arg:"ocsp_must_staple_critical"`
	Permitted           []string    `arg:"name_constraints_permitted"`
	Excluded            []string    `arg:"name_constraints_excluded"`
	SubtreesCritical    bool        `arg:"name_constraints_critical"`
	CreateKeyID         bool        `arg:"create_subject_key_identifier"`
	KeyID               *string     `arg:"subject_key_identifier"`
	AuthorityKeyID      *string     `arg:"authority_key_identifier"`
	AuthorityIssuer     []string    `arg:"authority_cert_issuer"`
	AuthoritySerial     value.Value `arg:"authority_cert_serial_number"`
	CRLPoints           value.Value `arg:"crl_distribution_points"`
}

type csrFileArgs struct {
	fileArgs
	csrArgs
}

func runCSR(t *module.Context, a csrFileArgs) (module.Result, error) {
	file, err := a.read(t, "")
	if err != nil {
		return module.Result{}, err
	}
	m, err := a.maker()
	if err == nil && !a.absent() {
		err = m.prepare(t)
	}
	if err != nil {
		return module.Result{}, err
	}
	return a.keepPublic(t, m, file, "csr")
}

type csrPipeArgs struct {
	csrArgs
	Content *string `arg:"content"`
}

func runCSRPipe(t *module.Context, a csrPipeArgs) (module.Result, error) {
	m, err := a.maker()
	if err == nil {
		err = m.prepare(t)
	}
	if err != nil {
		return module.Result{}, err
	}
	return pipe(t, m, a.Content, false, "csr")
}

// attributes returns the parts of the subject, under the names that the task gives them.
func (a subjectArgs) attributes() ([]pki.Attribute, error) {
	attributes := slices.DeleteFunc([]pki.Attribute{
		{Name: "C", Value: a.Country}, {Name: "ST", Value: a.Province}, {Name: "L", Value: a.Locality}, {Name: "O", Value: a.Organization},
		{Name: "OU", Value: a.Unit}, {Name: "CN", Value: a.CommonName}, {Name: "emailAddress", Value: a.Email},
	}, func(a pki.Attribute) bool { return a.Value == "" })
	subject, _ := a.Subject.(*value.Map)
	entries := subject.Entries()
	option := "subject"
	for i, item := range a.ordered() {
		one, _ := item.(*value.Map)
		if len(attributes) > 0 {
			return nil, module.Failf("subject_ordered cannot be combined with any other subject field")
		}
		if one.Len() != 1 {
			return nil, module.Failf("Entry #%d in subject_ordered must be a dictionary with exactly one key-value pair", i+1)
		}
		entries = append(entries, one.Entries()...)
		option = "subject_ordered"
	}
	for _, e := range entries {
		for _, item := range value.Items(e.Value) {
			text, ok := item.(value.String)
			if !ok {
				return nil, module.Failf("Value for %s in %s must be either a string or a list of strings", value.Text(e.Key), option)
			}
			if text.Text == "" {
				return nil, module.Failf("Value for %s in %s must not be an empty string", value.Text(e.Key), option)
			}
			attributes = append(attributes, pki.Attribute{Name: value.Text(e.Key), Value: text.Text})
		}
	}
	return attributes, nil
}

func (a subjectArgs) ordered() []value.Value { return itemsOf(a.Ordered) }

// itemsOf returns the items of an option that is a list, or is unset.
func itemsOf(option value.Value) []value.Value {
	if list, ok := option.(*value.List); ok {
		return list.Items
	}
	return nil
}

// csrMaker is the maker of signing requests.
type csrMaker struct {
	csrArgs
	subject []pki.Attribute
	key     pki.Key
	claim   pki.Claim
}

func (a csrArgs) maker() (*csrMaker, error) {
	if a.CreateKeyID && a.KeyID != nil {
		return nil, module.Failf("subject_key_identifier cannot be specified if create_subject_key_identifier is true")
	}
	subject, err := a.attributes()
	common := slices.IndexFunc(subject, func(a pki.Attribute) bool { return a.Name == "CN" || a.Name == "commonName" })
	if len(a.AltNames) == 0 && a.CommonNameAsAltName && common >= 0 {
		a.AltNames = []string{"DNS:" + subject[common].Value}
	}
	return &csrMaker{csrArgs: a, subject: subject}, err
}

// prepare reads the key, and works out what the request must say.
func (m *csrMaker) prepare(t *module.Context) (err error) {
	if m.key, err = m.load(t, "[Errno 2] No such file or directory: '%s'"); err != nil {
		return err
	}
	m.claim.PublicDER = m.key.PublicDER()
	if m.claim.Subject, err = pki.NewName(m.subject); err != nil {
		return failure(err)
	}
	x := &m.claim.Extensions
	err = cmp.Or(x.AddAltNames(m.AltNames, m.AltNamesCritical), x.AddKeyUsage(m.Usage, m.UsageCritical),
		x.AddExtendedKeyUsage(m.Purposes, m.PurposesCritical), x.AddBasicConstraints(m.Constraints, m.ConstraintsCritical))
	if m.MustStaple {
		x.AddMustStaple(m.MustStapleCritical)
	}
	var points []pki.CRLPoint
	for _, item := range itemsOf(m.CRLPoints) {
		point, _ := item.(*value.Map)
		points = append(points, argspec.Bind[pki.CRLPoint](point))
	}
	return failure(err, x.AddNameConstraints(m.Permitted, m.Excluded, m.SubtreesCritical), m.addKeyIDs(), x.AddCRLPoints(points))
}

func (m *csrMaker) addKeyIDs() error {
	id, idErr := hexOption("subject_key_identifier", m.KeyID)
	if m.CreateKeyID {
		id = pki.KeyID(m.claim.PublicDER)
	}
	if id != nil {
		m.claim.Extensions.AddSubjectKeyID(id)
	}
	authorityID, authorityErr := hexOption("authority_key_identifier", m.AuthorityKeyID)
	authority := pki.Authority{KeyID: authorityID, Issuer: m.AuthorityIssuer}
	if serial, ok := m.AuthoritySerial.(value.Int); ok {
		authority.Serial = serial.Big()
	}
	return cmp.Or(idErr, authorityErr, m.claim.Extensions.AddAuthority(authority))
}

func hexOption(name string, text *string) ([]byte, error) {
	if text == nil {
		return nil, nil
	}
	data, err := pki.ParseHex(*text)
	if err != nil && len(strings.ReplaceAll(*text, ":", ""))%2 == 1 {
		return nil, module.Failf("Cannot parse %s: Odd-length string", name)
	}
	if err != nil {
		return nil, module.Failf("Cannot parse %s: Non-hexadecimal digit found", name)
	}
	return data, nil
}

func (m *csrMaker) stale(content []byte) (bool, error) {
	old, unreadable := pki.ParseRequest(content)
	if unreadable != nil || !bytes.Equal(old.PublicDER, m.claim.PublicDER) || !m.isSubject(old.Subject) {
		return true, nil //nolint:nilerr // what cannot be read is replaced
	}
	for _, oid := range []string{
		pki.AltNames, pki.KeyUsage, pki.ExtendedKeyUsage, pki.BasicConstraints, pki.TLSFeature, pki.NameConstraints,
		pki.SubjectKeyID, pki.AuthorityKeyID, pki.CRLPoints,
	} {
		if !old.Extensions.Mean(m.claim.Extensions, oid) {
			return true, nil
		}
	}
	valid, err := old.SignedBy(old.PublicDER)
	return !valid, failure(err)
}

// isSubject reports whether a name is the wanted one. Its order counts only with subject_ordered.
func (m *csrMaker) isSubject(name pki.Name) bool {
	if len(m.ordered()) > 0 {
		return name.Equal(m.claim.Subject)
	}
	set := func(n pki.Name) []pki.Attribute {
		return slices.Compact(slices.SortedFunc(slices.Values(n.Attributes()), func(a, b pki.Attribute) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
		}))
	}
	return slices.Equal(set(name), set(m.claim.Subject))
}

func (m *csrMaker) make() (string, error) {
	signer, err := signerOf(m.key, m.Digest, `Unsupported digest "%s"`)
	if err != nil {
		return "", err
	}
	text, err := signer.Request(m.claim)
	return text, failure(err)
}

func (*csrMaker) describe(content []byte) *value.Map {
	request, err := pki.ParseRequest(content)
	if err != nil {
		return module.Fields("can_parse_csr", false)
	}
	valid, _ := request.SignedBy(request.PublicDER) // a diff is no reason to fail
	return describeRequest(request, valid, forDiff).Set("can_parse_csr", value.Bool(true))
}

func (m *csrMaker) report([]byte) *value.Map {
	return module.Fields(
		"privatekey", m.KeyPath, "subject", attributePairs(m.subject), "subjectAltName", listOrNone(m.AltNames), "keyUsage", listOrNone(m.Usage),
		"extendedKeyUsage", listOrNone(m.Purposes), "basicConstraints", listOrNone(m.Constraints), "ocspMustStaple", m.MustStaple,
		"name_constraints_permitted", m.Permitted, "name_constraints_excluded", m.Excluded)
}

func describeRequest(request pki.Signed, valid bool, d detail) *value.Map {
	x := request.Extensions
	subtrees := func(list int) value.Value {
		if !x.Has(pki.NameConstraints) {
			return value.Null{}
		}
		return value.Strs(x.Subtrees(list))
	}
	return describeClaim(request.Claim, d).Update(module.Fields(
		"name_constraints_permitted", subtrees(pki.Permitted), "name_constraints_excluded", subtrees(pki.Excluded),
		"name_constraints_critical", x.Get(pki.NameConstraints).Critical, "signature_valid", valid))
}

// loadRequest reads a request, and reports whether its own key has signed it.
func loadRequest(t *module.Context, s source, missing string) (request pki.Signed, valid bool, err error) {
	content, err := s.read(t, missing)
	if err != nil {
		return request, false, err
	}
	if request, err = pki.ParseRequest(content); err == nil {
		valid, err = request.SignedBy(request.PublicDER)
	}
	if err != nil {
		return request, false, failure(fmt.Errorf("Cannot read the signing request of %s: %w", s.name(), err))
	}
	return request, valid, nil
}

func runCSRInfo(t *module.Context, a infoArgs) (module.Result, error) {
	request, valid, err := loadRequest(t, a.source, "Error while reading CSR file from disk: [Errno 2] No such file or directory: '%s'")
	if err != nil {
		return module.Result{}, err
	}
	data := describeRequest(request, valid, forInfo)
	if !valid {
		return module.Result{}, module.Failf("CSR signature is invalid!").WithAll(data)
	}
	return module.Result{Data: data}, a.check(t, request.Claim)
}
