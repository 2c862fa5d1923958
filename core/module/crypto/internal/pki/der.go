package pki

import (
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// marshal encodes a value of ours, which always has an encoding.
func marshal[T any](v T) []byte {
	der, err := asn1.Marshal(v)
	if err != nil {
		panic(err)
	}
	return der
}

func unmarshal[T any](der []byte, into *T) error {
	rest, err := asn1.Unmarshal(der, into)
	if err == nil && len(rest) > 0 {
		return errors.New("there is data after its end")
	}
	return err
}

func sequence(parts ...[]byte) []byte {
	return marshal(asn1.RawValue{Tag: asn1.TagSequence, IsCompound: true, Bytes: slices.Concat(parts...)})
}

// tagged returns [tag] around encoded parts, or nothing if there are none.
func tagged(tag int, parts ...[]byte) []byte {
	if len(parts) == 0 {
		return nil
	}
	return marshal(asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: tag, IsCompound: true, Bytes: slices.Concat(parts...)})
}

// implicit returns [tag] with the content of a primitive type.
func implicit(tag int, content []byte) []byte {
	return marshal(asn1.RawValue{Class: asn1.ClassContextSpecific, Tag: tag, Bytes: content})
}

// elements returns the values that stand one after another in data, as far as they can be read.
func elements(data []byte) (all []asn1.RawValue) {
	for len(data) > 0 {
		var next asn1.RawValue
		var err error
		if data, err = asn1.Unmarshal(data, &next); err != nil {
			break
		}
		all = append(all, next)
	}
	return all
}

// content returns what is inside one encoded value.
func content(der []byte) []byte {
	var v asn1.RawValue
	_, _ = asn1.Unmarshal(der, &v) // what is damaged holds nothing
	return v.Bytes
}

// field returns the content of the element [tag] of a sequence, or nil.
func field(der []byte, tag int) []byte {
	for _, e := range elements(content(der)) {
		if e.Class == asn1.ClassContextSpecific && e.Tag == tag {
			return e.Bytes
		}
	}
	return nil
}

// parseOID reads dotted numbers. It gives nil for any other text.
func parseOID(text string) (oid asn1.ObjectIdentifier) {
	for part := range strings.SplitSeq(text, ".") {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return nil
		}
		oid = append(oid, int(n))
	}
	if _, err := asn1.Marshal(oid); err != nil {
		return nil
	}
	return oid
}

func algorithm(oid string, parameters []byte) pkix.AlgorithmIdentifier {
	return pkix.AlgorithmIdentifier{Algorithm: parseOID(oid), Parameters: asn1.RawValue{FullBytes: parameters}}
}

// Hex writes bytes as 0a:1b.
func Hex(data []byte) string { return strings.ReplaceAll(fmt.Sprintf("% x", data), " ", ":") }

// ParseHex undoes Hex.
func ParseHex(text string) ([]byte, error) {
	return hex.DecodeString(strings.ReplaceAll(text, ":", ""))
}
