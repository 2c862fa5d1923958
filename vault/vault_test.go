package vault

import (
	"bytes"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// The recorded cases and e2e's TestVaultCrossesBothWays compare with Ansible.

func testKey() Key { return Key{ID: "dev", Password: []byte("password")} }

func sealed(t testing.TB, plain string) string {
	t.Helper()
	text, err := testKey().EncryptWithSalt([]byte(plain), []byte("salt"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func decrypt(text string) (string, error) {
	plain, err := Keyring{Keys: []Key{testKey()}}.Decrypt([]byte(text))
	return string(plain), err
}

func TestDeriveIsPBKDF2(t *testing.T) {
	for _, password := range []string{"p", strings.Repeat("longer than a block ", 5)} {
		want, err := pbkdf2.Key(sha256.New, password, []byte("salt"), iterations, 3*sha256.Size)
		keys := derive([]byte(password), []byte("salt"))
		if got := slices.Concat(keys.cipher[:], keys.mac[:], keys.counter[:]); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%q: got %x, want %x, %v", password, got, want, err)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for _, size := range []int{0, 1, 15, 16, 17, 100_000} {
		plain, key := make([]byte, size), Key{Password: make([]byte, 1+size%70)}
		_, _ = random.Read(plain)
		_, _ = random.Read(key.Password)
		first, _ := key.Encrypt(plain)
		second, _ := key.Encrypt(plain)
		got, fitted, err := Keyring{Keys: []Key{testKey(), key}}.Open(first)
		if err != nil || !bytes.Equal(got, plain) || !bytes.Equal(fitted.Password, key.Password) || bytes.Equal(first, second) {
			t.Errorf("%d bytes: %v; the two texts are equal: %t", size, err, bytes.Equal(first, second))
		}
	}
}

func TestUnreadableTextIsNotWritten(t *testing.T) {
	for _, key := range []Key{{ID: "dev"}, {"a;b", []byte("p")}, {"é", []byte("p")}, {"a\n", []byte("p")}} {
		if text, err := key.Encrypt(nil); err == nil {
			t.Errorf("%q gave %s", key, text)
		}
	}
}

func TestLayoutDoesNotMatter(t *testing.T) {
	text := sealed(t, "secret")
	for _, lineEnd := range []string{"\r\n", "\r", " \t\n", "\n    ", "\n\n"} {
		if got, err := decrypt("\ufeff  " + strings.ReplaceAll(text, "\n", lineEnd)); got != "secret" || err != nil {
			t.Errorf("%q: got %q, %v", lineEnd, got, err)
		}
	}
}

func TestDamageIsNotAWrongPassword(t *testing.T) {
	text := sealed(t, "secret")
	for damaged, want := range map[string]string{
		text[:len(text)-3]:                          "missing",
		text[:strings.Index(text, "\n")]:            "missing",
		text + "<<<<<<< HEAD\n":                     "line 5 has '<'",
		strings.Replace(text, "AES256", "AES", 1):   "retired cipher AES",
		strings.Replace(text, "AES256", "ROT13", 1): "ROT13",
		strings.Replace(text, ";AES256;dev", "", 1): "first line",
		strings.ReplaceAll(text, "\n", " "):         "joined",
	} {
		var format *FormatError
		if _, err := decrypt(damaged); !errors.As(err, &format) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", damaged, err, want)
		}
	}
	if _, err := decrypt("plain"); !errors.Is(err, ErrNotVault) {
		t.Errorf("plain text gave %v", err)
	}
	e, _ := parse([]byte(text))
	e.ciphertext[0] ^= 1
	if got, err := decrypt(string(e.format())); !errors.Is(err, ErrWrongKey) || got != "" {
		t.Errorf("a changed bit gave %q, %v", got, err)
	}
}

func TestInline(t *testing.T) {
	// In each layout the value lies between « and », and % is its vault text.
	for layout, lineEnd := range map[string]string{
		"a: «!vault |\n  %»\nface: 1\n":                        "\n  ",
		"- «!vault &x |- # note\r\n\r\n    %»  \r\n- beef\r\n": "\r\n    ",
		"# c\ra: «!vault |\r  %»\rb: 1":                        "\r  ",
		"a:\n  «!vault |\n   %»":                               "\n   ",
		`{a: «!vault "%\n"», b: 1}`:                            `\n`,
		`{"a": «{ "__ansible_vault": "%" }», "b": 1}`:          `\n`,
	} {
		lay := func(text string) string {
			return strings.Replace(layout, "%", strings.ReplaceAll(strings.TrimSpace(text), "\n", lineEnd), 1)
		}
		document := []byte(strings.NewReplacer("«", "", "»", "").Replace(lay(sealed(t, "old"))))
		found := FindInline(document)
		if len(found) != 1 || !found[0].Tagged {
			t.Errorf("%q: found %+v", layout, found)
			continue
		}
		v, longer := found[0], sealed(t, strings.Repeat("new", 20))
		if got, err := decrypt(string(v.Text)); got != "old" {
			t.Errorf("%q: got %q, %v", layout, got, err)
		}
		if got := string(document[:v.Start]) + "«" + string(v.Rewrite(document, []byte(longer))) + "»" + string(document[v.End:]); got != lay(longer) {
			t.Errorf("%q:\n got %q\nwant %q", layout, got, lay(longer))
		}
	}
	commented := "a: 1\n# b: !vault |\n#   " + strings.ReplaceAll(sealed(t, "old"), "\n", "\n#   ")
	if found := FindInline([]byte(commented)); len(found) != 1 || found[0].Tagged || found[0].Line != 3 {
		t.Errorf("in a comment found %+v", found)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sealed(f, "secret")))
	f.Add([]byte("$ANSIBLE_VAULT;1.1;AES256\n0a0a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		e, err := parse(data)
		if err != nil {
			return
		}
		again, err := parse(e.format())
		if err != nil || !bytes.Equal(again.salt, e.salt) || !bytes.Equal(again.mac, e.mac) || !bytes.Equal(again.ciphertext, e.ciphertext) {
			t.Errorf("%+v came back as %+v, %v", e, again, err)
		}
	})
}

func FuzzFindInline(f *testing.F) {
	f.Add([]byte("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  30\nb: {\"__ansible_vault\": \"$ANSIBLE_VAULT;1.2;AES256;x\\n30\"}"))
	f.Fuzz(func(t *testing.T, document []byte) {
		done := 0
		for _, v := range FindInline(document) {
			if !v.Tagged {
				continue
			}
			if v.Start < done || v.End <= v.Start || v.End > len(document) {
				t.Fatalf("%+v overlaps what ends at %d", v, done)
			}
			done = v.End
			v.Rewrite(document, v.Text)
		}
	})
}
