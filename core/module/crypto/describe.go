package crypto

import (
	"crypto"
	"crypto/ecdsa"
	_ "crypto/md5" // for fingerprints
	"crypto/rsa"
	"crypto/sha3"
	_ "crypto/sha512" // for fingerprints
	"crypto/x509"
	"encoding/base64"
	"math/big"
	"slices"
	"strings"
	"unicode"

	_ "golang.org/x/crypto/blake2b" // for fingerprints
	_ "golang.org/x/crypto/blake2s" // for fingerprints

	"shevek/core/module"
	"shevek/core/module/crypto/internal/pki"
	"shevek/core/value"
)

// detail says how much a description holds.
type detail bool

const (
	forDiff detail = false // of the fingerprints, only SHA-256
	forInfo detail = true
)

func fingerprints(der []byte, d detail) *value.Map {
	sums := &value.Map{}
	for _, h := range []struct {
		name string
		hash crypto.Hash
	}{
		{"blake2b", crypto.BLAKE2b_512}, {"blake2s", crypto.BLAKE2s_256}, {"md5", crypto.MD5}, {"sha1", crypto.SHA1},
		{"sha224", crypto.SHA224}, {"sha256", crypto.SHA256}, {"sha384", crypto.SHA384}, {"sha3_224", crypto.SHA3_224},
		{"sha3_256", crypto.SHA3_256}, {"sha3_384", crypto.SHA3_384}, {"sha3_512", crypto.SHA3_512}, {"sha512", crypto.SHA512},
	} {
		if d == forInfo || h.hash == crypto.SHA256 {
			state := h.hash.New()
			state.Write(der)
			sums.Set(h.name, value.Str(pki.Hex(state.Sum(nil))))
		}
	}
	if d == forInfo {
		sums.Update(module.Fields("shake_128", pki.Hex(sha3.SumSHAKE128(der, 32)), "shake_256", pki.Hex(sha3.SumSHAKE256(der, 32))))
	}
	return sums
}

// publicData returns the type and the numbers of a SubjectPublicKeyInfo. The type is unknown for a key that Shevek cannot read.
func publicData(der []byte) (keyType string, numbers *value.Map) {
	public, _ := x509.ParsePKIXPublicKey(der)
	spec := pki.SpecOf(public)
	if spec.Type == "" {
		return unknownType, &value.Map{}
	}
	switch public := public.(type) {
	case *rsa.PublicKey:
		return spec.Type, module.Fields("size", spec.Size, "modulus", value.NewBigInt(public.N), "exponent", public.E)
	case *ecdsa.PublicKey:
		point, _ := public.Bytes() // it has been validated
		half := len(point) / 2
		return spec.Type, module.Fields("curve", spec.Curve, "x", number(point[1:1+half]), "y", number(point[1+half:]), "exponent_size", public.Params().BitSize)
	}
	return spec.Type, &value.Map{}
}

const unknownType = "unknown"

func number(bigEndian []byte) value.Int { return value.NewBigInt(new(big.Int).SetBytes(bigEndian)) }

func listOrNone(texts []string) value.Value {
	if texts == nil {
		return value.Null{}
	}
	return value.Strs(texts)
}

func hexOrNone(data []byte) value.Value {
	if data == nil {
		return value.Null{}
	}
	return value.Str(pki.Hex(data))
}

func attributePairs(attributes []pki.Attribute) *value.List {
	pairs := value.NewList()
	for _, a := range attributes {
		pairs.Items = append(pairs.Items, value.Strs([]string{a.Name, a.Value}))
	}
	return pairs
}

// describeName gives a name both as a mapping, in which the last of a kind counts, and as a list.
func describeName(key string, name pki.Name) *value.Map {
	byKind := &value.Map{}
	for _, a := range name.Attributes() {
		byKind.Set(a.Name, value.Str(a.Value))
	}
	return module.Fields(key, byKind, key+"_ordered", attributePairs(name.Attributes()))
}

// describeClaim gives what is told of a request and of a certificate alike.
func describeClaim(c pki.Claim, d detail) *value.Map {
	x := c.Extensions
	data := describeName("subject", c.Subject)
	var staple, serial value.Value = value.Null{}, value.Null{}
	if x.Has(pki.TLSFeature) {
		staple = value.Bool(x.MustStaple())
	}
	for _, part := range []struct {
		key, oid string
		value    value.Value
	}{
		{"key_usage", pki.KeyUsage, listOrNone(x.KeyUsage())},
		{"extended_key_usage", pki.ExtendedKeyUsage, listOrNone(x.ExtendedKeyUsage())},
		{"basic_constraints", pki.BasicConstraints, listOrNone(x.BasicConstraints())},
		{"ocsp_must_staple", pki.TLSFeature, staple},
		{"subject_alt_name", pki.AltNames, listOrNone(x.AltNames())},
	} {
		data.Set(part.key, part.value).Set(part.key+"_critical", value.Bool(x.Get(part.oid).Critical))
	}
	byOID := &value.Map{}
	for _, e := range x {
		byOID.Set(e.Id.String(), module.Fields("critical", e.Critical, "value", base64.StdEncoding.EncodeToString(e.Value)))
	}
	authority := x.Authority()
	if authority.Serial != nil {
		serial = value.NewBigInt(authority.Serial)
	}
	keyType, numbers := publicData(c.PublicDER)
	return data.Update(module.Fields(
		"public_key", pki.PEM("PUBLIC KEY", c.PublicDER), "public_key_type", keyType, "public_key_data", numbers,
		"public_key_fingerprints", fingerprints(c.PublicDER, d), "subject_key_identifier", hexOrNone(x.SubjectKeyID()),
		"authority_key_identifier", hexOrNone(authority.KeyID), "authority_cert_issuer", listOrNone(authority.Issuer),
		"authority_cert_serial_number", serial, "extensions_by_oid", byOID))
}

// infoArgs are the options that describe a request or a certificate.
type infoArgs struct {
	source
	NameEncoding string `arg:"name_encoding"`
}

// check refuses an encoding that would change one of the names, and warns of a key that cannot be described.
func (a infoArgs) check(t *module.Context, c pki.Claim) error {
	x := c.Extensions
	for _, name := range slices.Concat(x.AltNames(), x.Subtrees(pki.Permitted), x.Subtrees(pki.Excluded), x.Authority().Issuer) {
		international := strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII }) && !strings.HasPrefix(name, "dirName:")
		if a.NameEncoding == "idna" && international || a.NameEncoding == "unicode" && strings.Contains(name, "xn--") {
			return module.Lackf("Shevek cannot give %s with name_encoding=%s. Use ignore.", name, a.NameEncoding)
		}
	}
	if keyType, _ := publicData(c.PublicDER); keyType == unknownType {
		t.Warnf("Shevek cannot read the public key of %s, so its type is given as unknown.", a.name())
	}
	return nil
}
