package awk

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"shevek/core/system"
	shared "shevek/core/value"
	"shevek/simnode/internal/simutil"
)

// value is a number, a string, or input that looks like a number and so is both.
type value struct {
	kind   kind
	text   string
	amount float64
}

type kind uint8

const (
	isUnset kind = iota
	isNumber
	isText
	isBoth
	isPattern // /text/, given to a function
)

// longestText bounds the strings that a program can build.
const longestText = 16 << 20

var leadingNumber = shared.LazyRegexp(`^[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`)

func number[N int | float64](n N) value { return value{kind: isNumber, amount: float64(n)} }

func text(s string) value { return value{kind: isText, text: s} }

func truth(holds bool) value { return number(simutil.Pick(holds, 1, 0)) }

// input is a value that was read, and not written in the program.
func input(s string) value {
	if trimmed := strings.TrimSpace(s); trimmed == "" || leadingNumber().FindString(trimmed) != trimmed {
		return text(s)
	}
	return value{kind: isBoth, text: s, amount: text(s).number()}
}

func (v value) number() float64 {
	if v.kind != isText {
		return v.amount
	}
	n, _ := strconv.ParseFloat(leadingNumber().FindString(strings.TrimSpace(v.text)), 64) // 0 if there is none
	return n
}

func (v value) String() string {
	switch {
	case v.kind != isNumber:
		return v.text
	case v.amount == math.Trunc(v.amount) && math.Abs(v.amount) < 1e16:
		return strconv.FormatInt(int64(v.amount), 10)
	}
	return strconv.FormatFloat(v.amount, 'g', 6, 64)
}

func (v value) holds() bool {
	if v.kind == isText {
		return v.text != ""
	}
	return v.amount != 0
}

func compare(a, b value) int {
	if a.kind == isText || b.kind == isText {
		return cmp.Compare(a.String(), b.String())
	}
	return cmp.Compare(a.amount, b.amount)
}

func checkLength(length int) {
	if length > longestText {
		panic(halt{system.EFBIG})
	}
}

func join(parts []string, separator string) string {
	length := 0
	for _, part := range parts {
		length += len(part) + len(separator)
	}
	checkLength(length)
	return strings.Join(parts, separator)
}

// unescape reads the escapes of a string. Others keep their backslash, as in mawk.
func unescape(s string) string {
	if strings.ContainsAny(s, "01") && strings.Contains(strings.NewReplacer(`\\`, "", `\0`, "\x00", `\1`, "\x00").Replace(s), "\x00") {
		refuse() // an octal one
	}
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\/`, "/", `\n`, "\n", `\t`, "\t", `\r`, "\r").Replace(s)
}
