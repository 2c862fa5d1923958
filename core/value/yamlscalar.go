package value

import (
	"encoding/base64"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// The implicit types of YAML 1.1 (yaml.org/type), as far as PyYAML resolves them.
var (
	yamlInt = LazyRegexp(`^[-+]?(0b[01_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*|0x[0-9a-fA-F_]+)$`)

	yamlFloat = LazyRegexp(`^(([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?` +
		`|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\.[0-9_]*|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$`)

	yamlTimestamp = LazyRegexp(`^(\d{4})-(\d\d?)-(\d\d?)` +
		`(?:(?:[Tt]|[ \t]+)(\d\d?):(\d\d):(\d\d)(?:\.(\d*))?(?:[ \t]*(Z|([-+]\d\d?)(?::(\d\d))?))?)?$`)
)

// PlainTag returns the tag that YAML 1.1 gives to text written without quotes:
// !!null, !!bool, !!int, !!float, !!timestamp or !!str.
func PlainTag(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "!!null"
	case "yes", "Yes", "YES", "no", "No", "NO", "true", "True", "TRUE",
		"false", "False", "FALSE", "on", "On", "ON", "off", "Off", "OFF":
		return "!!bool"
	}
	switch {
	case !strings.Contains("0123456789+-.", text[:1]):
	case yamlInt().MatchString(text):
		return "!!int"
	case yamlFloat().MatchString(text):
		return "!!float"
	case len(text) >= len("2006-01-02") && yamlTimestamp().MatchString(text):
		return "!!timestamp"
	}
	return "!!str"
}

var scalarConstructors = map[string]func(string) (Value, bool){
	"!!null":      func(string) (Value, bool) { return Null{}, true },
	"!!bool":      constructBool,
	"!!int":       constructInt,
	"!!float":     constructFloat,
	"!!timestamp": constructTimestamp,
	"!!binary":    constructBinary,
}

func constructBool(text string) (Value, bool) {
	b, _ := ParseBool(Str(text))
	return Bool(b), PlainTag(strings.ToLower(text)) == "!!bool"
}

func splitSign(text string) (negative bool, digits string) {
	text = strings.ReplaceAll(text, "_", "")
	return strings.HasPrefix(text, "-"), strings.TrimLeft(text, "+-")
}

func constructInt(text string) (Value, bool) {
	negative, digits := splitSign(text)
	base := 10
	switch {
	case strings.HasPrefix(digits, "0b"):
		base = 2
		digits = digits[2:]
	case strings.HasPrefix(digits, "0x"):
		base = 16
		digits = digits[2:]
	case strings.HasPrefix(digits, "0"):
		base = 8
	}
	total := new(big.Int)
	for part := range strings.SplitSeq(digits, ":") {
		n, ok := ParseInt(part, base)
		if !ok {
			return nil, false
		}
		total.Mul(total, big.NewInt(60)).Add(total, n.Big())
	}
	if negative {
		total.Neg(total)
	}
	return NewBigInt(total), true
}

func constructFloat(text string) (Value, bool) {
	negative, digits := splitSign(strings.ToLower(text))
	if digits == ".inf" || digits == ".nan" {
		digits = digits[1:]
	}
	var total float64
	for part := range strings.SplitSeq(digits, ":") {
		f, err := strconv.ParseFloat(part, 64)
		if err != nil && !math.IsInf(f, 0) {
			return nil, false
		}
		total = total*60 + f
	}
	if negative {
		total = -total
	}
	return Float(total), true
}

func constructTimestamp(text string) (Value, bool) {
	m := yamlTimestamp().FindStringSubmatch(text)
	if m == nil {
		return nil, false
	}
	field := func(i int) int {
		n, _ := strconv.Atoi(m[i]) // a field that is absent is 0
		return n
	}
	m[7] = (m[7] + "000000")[:6]
	zone := time.UTC
	if m[9] != "" {
		minutes := field(10)
		if m[9][0] == '-' {
			minutes = -minutes
		}
		zone = time.FixedZone("", (field(9)*60+minutes)*60)
	}
	t := time.Date(field(1), time.Month(field(2)), field(3), field(4), field(5), field(6), field(7)*1000, zone)
	valid := t.Year() > 0 && int(t.Month()) == field(2) && t.Day() == field(3) && t.Minute() == field(5) && t.Second() == field(6)
	return Date{Time: t, HasTime: m[4] != "", HasZone: m[8] != ""}, valid
}

func constructBinary(text string) (Value, bool) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	return Bytes(data), err == nil
}
