package pki

import (
	"crypto"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"
	"time"
)

// envelope is what a request and a certificate both are: a body, and a signature of it.
type envelope struct {
	Body      asn1.RawValue
	Algorithm pkix.AlgorithmIdentifier
	Signature asn1.BitString
}

// scheme is a way to sign.
type scheme struct {
	keyType, digest, oid string
	algorithm            x509.SignatureAlgorithm
	hash                 crypto.Hash
}

// schemes returns the ways that can be verified. Those with a digest also make signatures.
func schemes() []scheme {
	return []scheme{
		{RSA, "", "1.2.840.113549.1.1.5", x509.SHA1WithRSA, crypto.SHA1},
		{RSA, "sha256", "1.2.840.113549.1.1.11", x509.SHA256WithRSA, crypto.SHA256},
		{RSA, "sha384", "1.2.840.113549.1.1.12", x509.SHA384WithRSA, crypto.SHA384},
		{RSA, "sha512", "1.2.840.113549.1.1.13", x509.SHA512WithRSA, crypto.SHA512},
		{ECC, "", "1.2.840.10045.4.1", x509.ECDSAWithSHA1, crypto.SHA1},
		{ECC, "sha256", "1.2.840.10045.4.3.2", x509.ECDSAWithSHA256, crypto.SHA256},
		{ECC, "sha384", "1.2.840.10045.4.3.3", x509.ECDSAWithSHA384, crypto.SHA384},
		{ECC, "sha512", "1.2.840.10045.4.3.4", x509.ECDSAWithSHA512, crypto.SHA512},
		{Ed25519, "", "1.3.101.112", x509.PureEd25519, 0},
	}
}

// ErrDigest is for a digest that makes no signatures.
var ErrDigest = errors.New("Shevek signs with sha256, sha384 and sha512")

// Signer is a key with a way to sign.
type Signer struct {
	key    crypto.Signer
	scheme scheme
}

// Signer chooses how the key signs. Ed25519 has its own digest, whichever is named.
func (k Key) Signer(digest string) (Signer, error) {
	key, ok := k.Private.(crypto.Signer)
	if !ok {
		return Signer{}, fmt.Errorf("A key of the type %s cannot sign", k.Spec().Type)
	}
	for _, s := range schemes() {
		if s.keyType == k.Spec().Type && (s.hash == 0 || s.digest == digest && digest != "") {
			return Signer{key, s}, nil
		}
	}
	return Signer{}, ErrDigest
}

func (s Signer) algorithm() pkix.AlgorithmIdentifier {
	if s.scheme.keyType == RSA {
		return algorithm(s.scheme.oid, asn1.NullBytes)
	}
	return algorithm(s.scheme.oid, nil)
}

func (s Signer) sign(label string, body []byte) (string, error) {
	signature, err := crypto.SignMessage(s.key, rand.Reader, body, s.scheme.hash)
	if err != nil {
		return "", err
	}
	return PEM(label, marshal(envelope{asn1.RawValue{FullBytes: body}, s.algorithm(), asn1.BitString{Bytes: signature, BitLength: 8 * len(signature)}})), nil
}

// Claim is what a request asks for, and a certificate grants.
type Claim struct {
	Subject    Name
	PublicDER  []byte
	Extensions Extensions
}

// Signed is a claim that has been read.
type Signed struct {
	Claim
	DER      []byte
	envelope envelope
}

// Algorithm names the way in which it was signed.
func (s Signed) Algorithm() string { return oidName(s.envelope.Algorithm.Algorithm) }

// SignedBy reports whether the key of a SubjectPublicKeyInfo made the signature. It fails if it cannot tell.
func (s Signed) SignedBy(publicDER []byte) (bool, error) {
	public, err := x509.ParsePKIXPublicKey(publicDER)
	if err != nil {
		return false, LackError("Shevek cannot read the public key: " + err.Error())
	}
	for _, scheme := range schemes() {
		if scheme.oid == s.envelope.Algorithm.Algorithm.String() {
			holder := x509.Certificate{PublicKey: public}
			return holder.CheckSignature(scheme.algorithm, s.envelope.Body.FullBytes, s.envelope.Signature.RightAlign()) == nil, nil
		}
	}
	return false, LackError("Shevek cannot verify a signature of the kind " + s.Algorithm())
}

func parseSigned[B any](der []byte, body *B) (s Signed, err error) {
	s.DER = der
	if unmarshal(der, &s.envelope) != nil || unmarshal(s.envelope.Body.FullBytes, body) != nil {
		return s, errors.New("its content is damaged")
	}
	return s, nil
}

const oidExtensionRequest = "1.2.840.113549.1.9.14"

type requestBody struct {
	Version            int
	Subject, PublicKey asn1.RawValue
	Attributes         []requestAttribute `asn1:"optional,tag:0"`
}

type requestAttribute struct {
	Type   asn1.ObjectIdentifier
	Values []asn1.RawValue `asn1:"set"`
}

// Request returns a signing request in PEM.
func (s Signer) Request(c Claim) (string, error) {
	body := requestBody{Subject: asn1.RawValue{FullBytes: c.Subject}, PublicKey: asn1.RawValue{FullBytes: c.PublicDER}, Attributes: []requestAttribute{}}
	if len(c.Extensions) > 0 {
		body.Attributes = []requestAttribute{{parseOID(oidExtensionRequest), []asn1.RawValue{{FullBytes: marshal(c.Extensions)}}}}
	}
	return s.sign("CERTIFICATE REQUEST", marshal(body))
}

// ParseRequest reads a signing request in PEM.
func ParseRequest(data []byte) (Signed, error) {
	block := FindPEM(data, "CERTIFICATE REQUEST")
	if block == nil {
		return Signed{}, errors.New("there is no certificate request in it")
	}
	var body requestBody
	s, err := parseSigned(block.Bytes, &body)
	s.Claim = Claim{Subject: body.Subject.FullBytes, PublicDER: body.PublicKey.FullBytes}
	for _, a := range body.Attributes {
		if a.Type.String() == oidExtensionRequest && len(a.Values) > 0 && unmarshal(a.Values[0].FullBytes, &s.Extensions) != nil {
			return s, errors.New("its extensions are damaged")
		}
	}
	return s, err
}

// Validity is when a certificate holds.
type Validity struct{ NotBefore, NotAfter time.Time }

type certificateBody struct {
	Version            int `asn1:"optional,explicit,default:0,tag:0"`
	Serial             *big.Int
	Algorithm          pkix.AlgorithmIdentifier
	Issuer             asn1.RawValue
	Validity           Validity
	Subject, PublicKey asn1.RawValue
	IssuerID           asn1.BitString `asn1:"optional,tag:1"`
	SubjectID          asn1.BitString `asn1:"optional,tag:2"`
	Extensions         Extensions     `asn1:"omitempty,optional,explicit,tag:3"`
}

// Certificate is one that has been read.
type Certificate struct {
	Signed
	Validity
	Issuer  Name
	Serial  *big.Int
	Version int
}

// NewSerial returns a random number that fills at most the 20 bytes allowed.
func NewSerial() *big.Int {
	serial := new(big.Int).SetBytes(randomBytes(20))
	return serial.Rsh(serial, 1)
}

// Certificate returns a certificate in PEM, with a random serial number.
func (s Signer) Certificate(c Claim, issuer Name, v Validity) (string, error) {
	body, err := asn1.Marshal(certificateBody{
		Version: 2, Serial: NewSerial(), Algorithm: s.algorithm(), Issuer: asn1.RawValue{FullBytes: issuer}, Validity: v,
		Subject: asn1.RawValue{FullBytes: c.Subject}, PublicKey: asn1.RawValue{FullBytes: c.PublicDER}, Extensions: c.Extensions,
	})
	if err != nil {
		return "", err
	}
	return s.sign("CERTIFICATE", body)
}

// ParseCertificate reads the first certificate in PEM, or one in DER.
func ParseCertificate(data []byte) (Certificate, error) {
	if block := FindPEM(data, "CERTIFICATE"); block != nil {
		data = block.Bytes
	}
	var body certificateBody
	s, err := parseSigned(data, &body)
	if err != nil {
		return Certificate{}, errors.New("there is no certificate in it, or a damaged one")
	}
	s.Claim = Claim{Subject: body.Subject.FullBytes, PublicDER: body.PublicKey.FullBytes, Extensions: body.Extensions}
	return Certificate{Signed: s, Validity: body.Validity, Issuer: body.Issuer.FullBytes, Serial: body.Serial, Version: body.Version + 1}, nil
}
