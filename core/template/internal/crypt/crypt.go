// Package crypt makes password hashes as Ansible does with passlib.
package crypt

import (
	"cmp"
	"crypto/sha256"
	"crypto/sha512"
	"fmt"
	"slices"
	"strings"

	"github.com/go-crypt/x/bcrypt"
	"github.com/go-crypt/x/crypt"

	"shevek/core/template/internal/py"
)

const saltChars = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789./"

// Settings say how to hash. Zero values are passlib's defaults, and a random salt.
type Settings struct {
	Scheme   string // passlib's name for it
	Salt     string
	SaltSize int
	Rounds   int
	Ident    string
}

// SaltSize returns the longest salt of a scheme.
func SaltSize(scheme string) int {
	size, ok := map[string]int{"md5_crypt": 8, "sha256_crypt": 16, "sha512_crypt": 16, "bcrypt": 22}[scheme]
	if !ok {
		py.Fail("the hash scheme %s is not supported; use md5_crypt, sha256_crypt, sha512_crypt or bcrypt", py.Str(scheme))
	}
	return size
}

// RandomText returns length characters drawn from chars.
func RandomText(r *py.Random, length int, chars string) string {
	py.CheckText(length)
	options := py.Chars(chars)
	text := make([]string, length)
	for i := range text {
		text[i] = options[r.Below(len(options))]
	}
	return strings.Join(text, "")
}

// RandomSalt returns a new salt.
func RandomSalt(r *py.Random, size int) string { return RandomText(r, size, saltChars) }

// Hash returns the password in the form of crypt(3).
func Hash(password string, s Settings) string {
	longest := SaltSize(s.Scheme)
	if s.Salt == "" {
		s.Salt = RandomSalt(py.NewRandom(nil), cmp.Or(s.SaltSize, longest))
	}
	switch {
	case strings.Trim(s.Salt, saltChars) != "":
		py.Fail("Could not hash the secret: invalid characters in %s salt", s.Scheme)
	case len(s.Salt) > longest || s.Scheme == "bcrypt" && len(s.Salt) < longest:
		py.Fail("Could not hash the secret: %s takes a salt of %d characters", s.Scheme, longest)
	case s.Scheme == "md5_crypt" && s.Rounds != 0:
		py.Fail("Could not hash the secret: md5_crypt takes no rounds")
	case strings.Contains(password, "\x00"):
		py.Fail("Could not hash the secret: %s does not allow NULL bytes in password", s.Scheme)
	}
	secret := []byte(password)
	salt := []byte(s.Salt)
	switch s.Scheme {
	case "md5_crypt":
		return fmt.Sprintf("$1$%s$%s", salt, crypt.KeyMD5Crypt(secret, salt))
	case "sha256_crypt":
		rounds, field := shaRounds(cmp.Or(s.Rounds, 535000))
		return fmt.Sprintf("$5$%s%s$%s", field, salt, crypt.KeySHACrypt(sha256.New, secret, salt, rounds))
	case "sha512_crypt":
		rounds, field := shaRounds(cmp.Or(s.Rounds, 656000))
		return fmt.Sprintf("$6$%s%s$%s", field, salt, crypt.KeySHACrypt(sha512.New, secret, salt, rounds))
	}
	return blowfish(secret, salt, cmp.Or(s.Rounds, 12), cmp.Or(s.Ident, "2b"))
}

func shaRounds(rounds int) (int, string) {
	const implicit, fewest, most = 5000, 1000, 999_999_999
	if rounds < fewest || rounds > most {
		py.Fail("Could not hash the secret: rounds must be from %d to %d", fewest, most)
	}
	if rounds == implicit {
		return rounds, ""
	}
	return rounds, fmt.Sprintf("rounds=%d$", rounds)
}

func blowfish(secret, salt []byte, cost int, ident string) string {
	const longestSecret = 72
	if !slices.Contains([]string{"2a", "2b", "2y"}, ident) || cost < bcrypt.MinCost {
		py.Fail("Could not hash the secret: bcrypt takes the ident 2a, 2b or 2y, and at least %d rounds", bcrypt.MinCost)
	}
	hash := py.Must(bcrypt.GenerateFromPasswordSalt(secret[:min(len(secret), longestSecret)], py.Must(bcrypt.Base64Decode(salt)), cost))
	return "$" + ident + string(hash[len("$2b"):])
}
