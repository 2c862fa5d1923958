package pki

import (
	"bytes"
	"crypto/sha1"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// The extensions that the modules know.
const (
	SubjectKeyID     = "2.5.29.14"
	KeyUsage         = "2.5.29.15"
	AltNames         = "2.5.29.17"
	BasicConstraints = "2.5.29.19"
	NameConstraints  = "2.5.29.30"
	CRLPoints        = "2.5.29.31"
	AuthorityKeyID   = "2.5.29.35"
	ExtendedKeyUsage = "2.5.29.37"
	AuthorityAccess  = "1.3.6.1.5.5.7.1.1"
	TLSFeature       = "1.3.6.1.5.5.7.1.24"
)

// The kinds of entry in AuthorityAccess.
const (
	AccessOCSP   = "1.3.6.1.5.5.7.48.1"
	AccessIssuer = "1.3.6.1.5.5.7.48.2"
)

// statusRequest is the TLS feature that means "must staple".
const statusRequest = 5

// Extensions are those of a request or a certificate. The methods that read one give nil if it is absent.
type Extensions []pkix.Extension

// Get returns an extension, whose Value is nil if it is absent.
func (x Extensions) Get(oid string) pkix.Extension {
	for _, e := range x {
		if e.Id.String() == oid {
			return e
		}
	}
	return pkix.Extension{}
}

// Has reports whether an extension is there.
func (x Extensions) Has(oid string) bool { return x.Get(oid).Id != nil }

// Without returns a copy that lacks an extension.
func (x Extensions) Without(oid string) Extensions {
	return slices.DeleteFunc(slices.Clone(x), func(e pkix.Extension) bool { return e.Id.String() == oid })
}

func (x *Extensions) add(oid string, critical bool, der []byte) {
	*x = append(*x, pkix.Extension{Id: parseOID(oid), Critical: critical, Value: der})
}

// Agree reports whether both have an extension with the same bytes, or neither has it.
func (x Extensions) Agree(other Extensions, oid string) bool {
	return x.Get(oid).Critical == other.Get(oid).Critical && bytes.Equal(x.Get(oid).Value, other.Get(oid).Value)
}

// Mean reports whether both say the same in an extension, in whichever order they list it.
func (x Extensions) Mean(other Extensions, oid string) bool {
	return x.Get(oid).Critical == other.Get(oid).Critical && slices.Equal(x.meaning(oid), other.meaning(oid))
}

func (x Extensions) meaning(oid string) (items []string) {
	switch oid {
	case AltNames:
		items = x.AltNames()
	case KeyUsage:
		items = x.KeyUsage()
	case ExtendedKeyUsage:
		items = x.ExtendedKeyUsage()
	case BasicConstraints:
		items = x.BasicConstraints()
	case NameConstraints:
		items = x.Subtrees(Permitted)
		for _, name := range x.Subtrees(Excluded) {
			items = append(items, "not "+name)
		}
	default:
		items = []string{string(x.Get(oid).Value)}
	}
	slices.Sort(items)
	return slices.Compact(items)
}

// AddAltNames adds the subject's other names, such as DNS:a.example.
func (x *Extensions) AddAltNames(texts []string, critical bool) error {
	names, err := generalNames(texts, "Subject Alternative Name")
	if len(names) > 0 {
		x.add(AltNames, critical, sequence(names...))
	}
	return err
}

// AltNames undoes AddAltNames.
func (x Extensions) AltNames() []string { return nameTexts(content(x.Get(AltNames).Value)) }

// keyUsages returns the two names of each bit.
func keyUsages() [][2]string {
	return [][2]string{
		{"Digital Signature", "digitalSignature"}, {"Non Repudiation", "nonRepudiation"}, {"Key Encipherment", "keyEncipherment"},
		{"Data Encipherment", "dataEncipherment"}, {"Key Agreement", "keyAgreement"}, {"Certificate Sign", "keyCertSign"},
		{"CRL Sign", "cRLSign"}, {"Encipher Only", "encipherOnly"}, {"Decipher Only", "decipherOnly"},
	}
}

// bitString sets some bits, of which there is at least one.
func bitString(bits []int) asn1.BitString {
	last := slices.Max(bits)
	s := asn1.BitString{Bytes: make([]byte, last/8+1), BitLength: last + 1}
	for _, bit := range bits {
		s.Bytes[bit/8] |= 0x80 >> (bit % 8)
	}
	return s
}

// AddKeyUsage adds what the key may be used for.
func (x *Extensions) AddKeyUsage(names []string, critical bool) error {
	const keyAgreement, encipherOnly = 4, 7
	var bits []int
	for _, name := range names {
		bit := slices.IndexFunc(keyUsages(), func(both [2]string) bool { return slices.Contains(both[:], name) })
		if bit < 0 {
			return fmt.Errorf(`Unknown key usage "%s"`, name)
		}
		bits = append(bits, bit)
	}
	if len(bits) == 0 {
		return nil
	}
	if slices.Max(bits) >= encipherOnly && !slices.Contains(bits, keyAgreement) {
		return errors.New("encipher_only and decipher_only can only be true when key_agreement is true")
	}
	x.add(KeyUsage, critical, marshal(bitString(bits)))
	return nil
}

// KeyUsage returns the long names of the uses, sorted.
func (x Extensions) KeyUsage() (names []string) {
	var bits asn1.BitString
	_ = unmarshal(x.Get(KeyUsage).Value, &bits) // then no bit is set
	for bit, both := range keyUsages() {
		if bits.At(bit) == 1 {
			names = append(names, both[0])
		}
	}
	slices.Sort(names)
	return names
}

// AddExtendedKeyUsage adds purposes, by name or number.
func (x *Extensions) AddExtendedKeyUsage(names []string, critical bool) error {
	var oids []asn1.ObjectIdentifier
	for _, name := range names {
		oid, err := findOID(name)
		if err != nil {
			return err
		}
		oids = append(oids, oid)
	}
	if len(oids) > 0 {
		x.add(ExtendedKeyUsage, critical, marshal(oids))
	}
	return nil
}

// ExtendedKeyUsage returns the long names of the purposes, sorted.
func (x Extensions) ExtendedKeyUsage() (names []string) {
	var oids []asn1.ObjectIdentifier
	_ = unmarshal(x.Get(ExtendedKeyUsage).Value, &oids) // then there are none
	for _, oid := range oids {
		names = append(names, oidName(oid))
	}
	slices.Sort(names)
	return names
}

type basicConstraints struct {
	IsCA       bool `asn1:"optional"`
	PathLength int  `asn1:"optional,default:-1"`
}

// AddBasicConstraints adds CA:TRUE or CA:FALSE, and pathlen:N.
func (x *Extensions) AddBasicConstraints(texts []string, critical bool) error {
	c := basicConstraints{PathLength: -1}
	for _, text := range texts {
		switch name, setting, _ := strings.Cut(text, ":"); name {
		case "CA":
			if setting != "TRUE" && setting != "FALSE" {
				return fmt.Errorf(`Unknown basic constraint value "%s" for CA`, setting)
			}
			c.IsCA = setting == "TRUE"
		case "pathlen":
			length, err := strconv.ParseUint(strings.TrimSpace(setting), 10, 31)
			if err != nil {
				return fmt.Errorf(`Cannot parse path length constraint "%s"`, setting)
			}
			c.PathLength = int(length)
		default:
			return fmt.Errorf(`Unknown basic constraint "%s"`, text)
		}
	}
	if !c.IsCA && c.PathLength >= 0 {
		return errors.New("path_length must be None when ca is False")
	}
	if len(texts) > 0 {
		x.add(BasicConstraints, critical, marshal(c))
	}
	return nil
}

// BasicConstraints undoes AddBasicConstraints.
func (x Extensions) BasicConstraints() []string {
	var c basicConstraints
	if unmarshal(x.Get(BasicConstraints).Value, &c) != nil {
		return nil
	}
	texts := []string{"CA:" + strings.ToUpper(strconv.FormatBool(c.IsCA))}
	if c.PathLength >= 0 {
		texts = append(texts, "pathlen:"+strconv.Itoa(c.PathLength))
	}
	return texts
}

// AddMustStaple demands an OCSP answer in each handshake.
func (x *Extensions) AddMustStaple(critical bool) {
	x.add(TLSFeature, critical, marshal([]int{statusRequest}))
}

// MustStaple undoes AddMustStaple.
func (x Extensions) MustStaple() bool {
	var features []int
	return unmarshal(x.Get(TLSFeature).Value, &features) == nil && slices.Contains(features, statusRequest)
}

// The two lists of NameConstraints.
const (
	Permitted = 0
	Excluded  = 1
)

// AddNameConstraints limits the names that a CA may sign for.
func (x *Extensions) AddNameConstraints(permitted, excluded []string, critical bool) error {
	var lists []byte
	for tag, texts := range [...][]string{Permitted: permitted, Excluded: excluded} {
		names, err := generalNames(texts, "name constraints "+[...]string{"permitted", "excluded"}[tag])
		if err != nil {
			return err
		}
		for i, name := range names {
			names[i] = sequence(name)
		}
		lists = append(lists, tagged(tag, names...)...)
	}
	if len(lists) > 0 {
		x.add(NameConstraints, critical, sequence(lists))
	}
	return nil
}

// Subtrees returns the names that are Permitted or Excluded.
func (x Extensions) Subtrees(list int) (names []string) {
	for _, subtree := range elements(field(x.Get(NameConstraints).Value, list)) {
		if parts := elements(subtree.Bytes); len(parts) > 0 {
			names = append(names, nameText(parts[0]))
		}
	}
	return names
}

// KeyID returns the usual identifier of a SubjectPublicKeyInfo.
func KeyID(publicDER []byte) []byte {
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Key       asn1.BitString
	}
	_ = unmarshal(publicDER, &info) // whoever uses the key finds the damage
	sum := sha1.Sum(info.Key.Bytes)
	return sum[:]
}

// AddSubjectKeyID adds the identifier of the subject's key.
func (x *Extensions) AddSubjectKeyID(id []byte) { x.add(SubjectKeyID, false, marshal(id)) }

// SubjectKeyID undoes AddSubjectKeyID.
func (x Extensions) SubjectKeyID() []byte { return content(x.Get(SubjectKeyID).Value) }

// Authority points to the certificate of the issuer. Each part may be nil.
type Authority struct {
	KeyID  []byte
	Issuer []string
	Serial *big.Int
}

// AddAuthority adds the authority key identifier.
func (x *Extensions) AddAuthority(a Authority) error {
	if (a.Issuer == nil) != (a.Serial == nil) {
		return errors.New("authority_cert_issuer and authority_cert_serial_number must both be present or both None")
	}
	names, err := generalNames(a.Issuer, "authority cert issuer")
	var parts []byte
	if a.KeyID != nil {
		parts = implicit(0, a.KeyID)
	}
	if a.Serial != nil {
		parts = slices.Concat(parts, tagged(1, names...), implicit(2, content(marshal(a.Serial))))
	}
	if len(parts) > 0 {
		x.add(AuthorityKeyID, false, sequence(parts))
	}
	return err
}

// Authority undoes AddAuthority.
func (x Extensions) Authority() Authority {
	der := x.Get(AuthorityKeyID).Value
	a := Authority{KeyID: field(der, 0), Issuer: nameTexts(field(der, 1))}
	if serial := field(der, 2); serial != nil {
		a.Serial = new(big.Int).SetBytes(serial)
	}
	return a
}

// CRLPoint says where a list of revoked certificates is.
type CRLPoint struct {
	FullName     []string `arg:"full_name"`
	RelativeName []string `arg:"relative_name"`
	Issuer       []string `arg:"crl_issuer"`
	Reasons      []string `arg:"reasons"`
}

func (p CRLPoint) encode() ([]byte, error) {
	full, fullErr := generalNames(p.FullName, "full name")
	relative, relativeErr := relativeName(p.RelativeName)
	issuer, issuerErr := generalNames(p.Issuer, "CRL issuer")
	if err := errors.Join(fullErr, relativeErr, issuerErr); err != nil {
		return nil, err
	}
	if len(full) > 0 && len(relative) > 0 || len(full)+len(relative)+len(issuer) == 0 {
		return nil, errors.New("it needs full_name, relative_name or crl_issuer, and cannot have both of the first two")
	}
	var parts []byte
	if len(full)+len(relative) > 0 {
		parts = tagged(0, tagged(0, full...), tagged(1, relative...))
	}
	var bits []int
	for _, reason := range p.Reasons {
		bits = append(bits, 1+slices.Index([]string{
			"key_compromise", "ca_compromise", "affiliation_changed", "superseded", "cessation_of_operation", "certificate_hold", "privilege_withdrawn", "aa_compromise",
		}, reason))
	}
	if len(bits) > 0 {
		parts = append(parts, implicit(1, content(marshal(bitString(bits))))...)
	}
	return sequence(parts, tagged(2, issuer...)), nil
}

// AddCRLPoints adds the distribution points.
func (x *Extensions) AddCRLPoints(points []CRLPoint) error {
	var encoded [][]byte
	for i, p := range points {
		der, err := p.encode()
		if err != nil {
			return fmt.Errorf("Error while parsing CRL distribution point #%d: %w", i, err)
		}
		encoded = append(encoded, der)
	}
	if len(encoded) > 0 {
		x.add(CRLPoints, false, sequence(encoded...))
	}
	return nil
}

// AccessURI returns the first address of the kind AccessOCSP or AccessIssuer.
func (x Extensions) AccessURI(kind string) *string {
	var entries []struct {
		Method   asn1.ObjectIdentifier
		Location asn1.RawValue
	}
	_ = unmarshal(x.Get(AuthorityAccess).Value, &entries) // then there are none
	for _, e := range entries {
		if e.Method.String() == kind && e.Location.Tag == tagURI {
			return new(string(e.Location.Bytes))
		}
	}
	return nil
}
