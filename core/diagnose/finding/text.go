package finding

import (
	"regexp"
	"strings"
	"sync"

	"shevek/core/secret"
	"shevek/core/value"
)

// IsWordByte is true for an ASCII letter or digit.
func IsWordByte(b byte) bool {
	return b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}

// IndexWord finds word where no letter or digit is beside it.
func IndexWord(text, word string) int {
	for from := 0; word != ""; {
		i := strings.Index(text[from:], word)
		if i < 0 {
			break
		}
		i += from
		end := i + len(word)
		if (i == 0 || !IsWordByte(text[i-1])) && (end == len(text) || !IsWordByte(text[end])) {
			return i
		}
		from = i + 1
	}
	return -1
}

// ReplaceWord replaces word wherever IndexWord would find it.
func ReplaceWord(text, word, with string) string {
	var b strings.Builder
	for i := IndexWord(text, word); i >= 0; i = IndexWord(text, word) {
		b.WriteString(text[:i] + with)
		text = text[i+len(word):]
	}
	if b.Len() == 0 {
		return text
	}
	return b.String() + text
}

// ByChance matches times, ids and temporary names.
var ByChance = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d?\d:\d\d:\d\d(?:[.,]\d+)?|\b1\d{9}(?:\.\d+)?\b|\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?:process|pid)[ =]\d+|` + TemporaryNames)
})

// TemporaryNames is a regular expression for the names that are drawn for temporary files.
const TemporaryNames = `\.shevek-\w+|ansible-(?:tmp|local)-[\w.-]+|/tmp\.\w{6,}`

// EachText gives use each string in v, with the key that is nearest above it.
func EachText(key string, v value.Value, use func(key string, text value.String)) {
	switch v := v.(type) {
	case value.String:
		use(key, v)
	case *value.List:
		for _, item := range v.Items {
			EachText(key, item, use)
		}
	case *value.Map:
		for key, item := range v.All() {
			EachText(key, item, use)
		}
	}
}

// SecretName matches a name that suggests a secret.
var SecretName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + secret.Words) })
