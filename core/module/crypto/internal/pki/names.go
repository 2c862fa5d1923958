package pki

import (
	"bytes"
	"encoding/asn1"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf8"
)

// Attribute is one part of a distinguished name.
type Attribute struct{ Name, Value string }

type encodedAttribute struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue
}

func (a Attribute) encode() ([]byte, error) {
	oid, err := findOID(a.Name)
	if err != nil {
		return nil, err
	}
	tag := asn1.TagUTF8String
	switch name := oidName(oid); name {
	case "commonName":
		if len(a.Value) < 1 || len(a.Value) > 64 {
			return nil, fmt.Errorf("Attribute's length must be >= 1 and <= 64, but it was %d", len(a.Value))
		}
	case "countryName", "jurisdictionCountryName":
		if len(a.Value) != 2 {
			return nil, fmt.Errorf("Attribute's length must be >= 2 and <= 2, but it was %d", len(a.Value))
		}
		tag = asn1.TagPrintableString
	case "serialNumber", "dnQualifier":
		tag = asn1.TagPrintableString
	case "emailAddress", "domainComponent":
		tag = asn1.TagIA5String
	}
	if tag != asn1.TagUTF8String && !isASCII(a.Value) {
		return nil, fmt.Errorf("The %s must be ASCII, and %q is not", oidName(oid), a.Value)
	}
	return marshal(encodedAttribute{oid, asn1.RawValue{Tag: tag, Bytes: []byte(a.Value)}}), nil
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Name is a distinguished name in DER.
type Name []byte

// NewName encodes attributes in their order.
func NewName(attributes []Attribute) (Name, error) {
	var sets [][]byte
	for _, a := range attributes {
		der, err := a.encode()
		if err != nil {
			return nil, err
		}
		sets = append(sets, marshal(asn1.RawValue{Tag: asn1.TagSet, IsCompound: true, Bytes: der}))
	}
	return sequence(sets...), nil
}

// Attributes returns the parts of the name, under their long names.
func (n Name) Attributes() []Attribute { return n.named(oidName) }

func (n Name) named(nameOf func(asn1.ObjectIdentifier) string) (attributes []Attribute) {
	for _, set := range elements(content(n)) {
		for _, e := range elements(set.Bytes) {
			var a encodedAttribute
			if unmarshal(e.FullBytes, &a) != nil {
				continue
			}
			var text string
			if unmarshal(a.Value.FullBytes, &text) != nil {
				text = string(a.Value.Bytes)
			}
			attributes = append(attributes, Attribute{nameOf(a.Type), text})
		}
	}
	return attributes
}

// Equal reports whether two names say the same in the same order, with whichever types of string.
func (n Name) Equal(other Name) bool { return slices.Equal(n.Attributes(), other.Attributes()) }

// String writes the name as RFC 4514 does.
func (n Name) String() string {
	var parts []string
	for _, a := range slices.Backward(n.named(shortName)) {
		var text strings.Builder
		for i, r := range a.Value {
			if strings.ContainsRune(`\,+<>;"`, r) || i == 0 && r == '#' || r == ' ' && (i == 0 || i == len(a.Value)-1) {
				text.WriteByte('\\')
			}
			text.WriteRune(r)
		}
		parts = append(parts, a.Name+"="+text.String())
	}
	return strings.Join(parts, ",")
}

// parseName reads CN=a,O=b, or in the opposite order /O=b/CN=a. It gives the attributes as they are written.
func parseName(text string) (attributes []Attribute, reversed bool, err error) {
	rest, slashes := strings.CutPrefix(strings.TrimLeft(text, " "), "/")
	separator := byte(',')
	if slashes {
		separator = '/'
	}
	for rest != "" {
		name, after, found := strings.Cut(rest, "=")
		if !found || strings.HasPrefix(after, "#") {
			return nil, false, LackError(fmt.Sprintf("Error while parsing distinguished name %q: each part must be NAME=TEXT", text))
		}
		var value string
		value, rest = cutEscaped(strings.TrimLeft(after, " "), separator)
		attributes = append(attributes, Attribute{strings.TrimSpace(name), value})
	}
	return attributes, !slashes, nil
}

// cutEscaped cuts text at a separator that no backslash guards, and undoes the escapes before it.
func cutEscaped(text string, separator byte) (before, after string) {
	var plain []byte
	for text != "" && text[0] != separator {
		if text[0] == '\\' && len(text) > 1 {
			text = text[1:]
			if code, err := ParseHex(text[:min(2, len(text))]); err == nil && len(code) == 1 {
				plain = append(plain, code...)
				text = text[2:]
				continue
			}
		}
		plain = append(plain, text[0])
		text = text[1:]
	}
	return string(plain), text[min(1, len(text)):]
}

// The tags of a GeneralName.
const (
	tagOther     = 0
	tagEmail     = 1
	tagDNS       = 2
	tagDirectory = 4
	tagURI       = 6
	tagIP        = 7
	tagRID       = 8
)

var errUnknownPrefix = errors.New("unknown prefix")

// generalNames encodes names such as DNS:a.example. what is their role, for a message.
func generalNames(texts []string, what string) (names [][]byte, err error) {
	for _, text := range texts {
		der, err := generalName(text)
		switch {
		case !strings.Contains(text, ":"):
			return nil, fmt.Errorf(`Cannot parse %s "%s" (forgot "DNS:" prefix?)`, what, text)
		case errors.Is(err, errUnknownPrefix):
			return nil, fmt.Errorf(`Cannot parse %s "%s" (potentially unsupported by cryptography backend)`, what, text)
		case err != nil:
			return nil, fmt.Errorf(`Cannot parse %s "%s": %w`, what, text, err)
		}
		names = append(names, der)
	}
	return names, nil
}

func generalName(text string) ([]byte, error) {
	prefix, rest, _ := strings.Cut(text, ":")
	if tag, isText := map[string]int{"email": tagEmail, "DNS": tagDNS, "URI": tagURI}[prefix]; isText {
		if !isASCII(rest) {
			return nil, LackError("Shevek takes only ASCII here, so write an international name in its xn-- form")
		}
		return implicit(tag, []byte(rest)), nil
	}
	switch prefix {
	case "IP":
		return ipName(rest)
	case "RID":
		oid := parseOID(rest)
		if oid == nil {
			return nil, errors.New("it is no OID")
		}
		return implicit(tagRID, content(marshal(oid))), nil
	case "otherName":
		return otherName(rest)
	case "dirName":
		attributes, reversed, err := parseName(rest)
		if err != nil {
			return nil, err
		}
		if reversed {
			slices.Reverse(attributes)
		}
		name, err := NewName(attributes)
		return tagged(tagDirectory, name), err
	}
	return nil, errUnknownPrefix
}

func ipName(text string) ([]byte, error) {
	host, mask, isNetwork := strings.Cut(text, "/")
	address, err := netip.ParseAddr(host)
	if !isNetwork {
		if err != nil {
			return nil, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 address", text)
		}
		return implicit(tagIP, address.AsSlice()), nil
	}
	if dotted, err := netip.ParseAddr(mask); err == nil {
		if ones, bits := net.IPMask(dotted.AsSlice()).Size(); bits > 0 {
			mask = fmt.Sprint(ones)
		}
	}
	network, err := netip.ParsePrefix(host + "/" + mask)
	if err != nil || network != network.Masked() {
		return nil, fmt.Errorf("'%s' does not appear to be an IPv4 or IPv6 network", text)
	}
	return implicit(tagIP, append(address.AsSlice(), net.CIDRMask(network.Bits(), address.BitLen())...)), nil
}

func otherName(text string) ([]byte, error) {
	number, data, _ := strings.Cut(text, ";")
	oid := parseOID(number)
	der, err := ParseHex(data)
	if kind, plain, _ := strings.Cut(data, ":"); kind == "UTF8" || kind == "UTF8String" {
		der = marshal(asn1.RawValue{Tag: asn1.TagUTF8String, Bytes: []byte(plain)})
		err = nil
	}
	if oid == nil || err != nil || unmarshal(der, new(asn1.RawValue)) != nil {
		return nil, LackError("write it as otherName:OID;UTF8:TEXT or as otherName:OID;DER IN HEX")
	}
	return tagged(tagOther, marshal(oid), tagged(0, der)), nil
}

// nameTexts undoes generalNames. It gives nil for nil.
func nameTexts(data []byte) (texts []string) {
	for _, name := range elements(data) {
		texts = append(texts, nameText(name))
	}
	return texts
}

func nameText(name asn1.RawValue) string {
	var oid asn1.ObjectIdentifier
	switch name.Tag {
	case tagEmail:
		return "email:" + string(name.Bytes)
	case tagDNS:
		return "DNS:" + string(name.Bytes)
	case tagURI:
		return "URI:" + string(name.Bytes)
	case tagDirectory:
		return "dirName:" + Name(name.Bytes).String()
	case tagIP:
		if address, ok := netip.AddrFromSlice(name.Bytes); ok {
			return "IP:" + address.String()
		}
		half := len(name.Bytes) / 2
		address, _ := netip.AddrFromSlice(name.Bytes[:half])
		ones, _ := net.IPMask(name.Bytes[half:]).Size()
		return fmt.Sprintf("IP:%s/%d", address, ones)
	case tagRID:
		if _, err := asn1.UnmarshalWithParams(name.FullBytes, &oid, "tag:8"); err == nil {
			return "RID:" + oid.String()
		}
	case tagOther:
		if rest, err := asn1.Unmarshal(name.Bytes, &oid); err == nil {
			return "otherName:" + oid.String() + ";" + Hex(content(rest))
		}
	}
	return "unknown:" + Hex(name.FullBytes)
}

// relativeName encodes the attributes of one step of a name.
func relativeName(texts []string) (encoded [][]byte, err error) {
	for _, text := range texts {
		attributes, _, err := parseName(text)
		if err != nil {
			return nil, err
		}
		for _, a := range attributes {
			der, err := a.encode()
			if err != nil {
				return nil, err
			}
			encoded = append(encoded, der)
		}
	}
	slices.SortFunc(encoded, bytes.Compare)
	return encoded, nil
}
