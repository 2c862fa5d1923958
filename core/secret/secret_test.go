package secret

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func setOf(texts ...string) *Set {
	s := &Set{}
	s.Add(texts...)
	return s
}

func TestMask(t *testing.T) {
	for _, c := range []struct{ secrets, text, want string }{
		{"pin", "pin 1", "pin 1"},
		{"éèê", "éèê", "éèê"},
		{"plum", "plum, plums, a_plum, éplum", "#, plums, a_#, éplum"},
		{"apricot", "xapricots", "x#s"},
		{"plum|lime", "xplumlimex xplum limex", "x#x xplum limex"},
		{"plum|lump", "xplumpx", "x#x"},
		{"7777", "a777777b", "a#b"},
		{"plum-x|plum", "plum-xy", "#y"},
		{"cherry|herr", "xcherryx", "xcherryx"},
		{"apricot-1|apricot-12", "apricot-12 apricot-13", "# #3"},
		{" apricot\n", "=apricot=", "=#="},
		{"first line\nab\n  second line", "+ first line\n+ ab\n+   second line", "+ #\n+ ab\n+   #"},
		{`it's "é"\`, `it's \"é\"\\ it's \"\u00e9\"\\ it\'s "é"\\ it'"'"'s "é"\ it''s "é"\`, "# # # # #"},
		{"a b/c@d", "a+b%2Fc%40d a%20b/c%40d a%20b%2Fc%40d", "# # #"},
		{"plum", "cGx1bQ==", "#"},
		{"red green blue", "k: red\n  green\n  blue\nnext: red\n", "k: #\nnext: red\n"},
		{"a&b<c-d", `a&amp;b&lt;c-d a\&b<c\-d`, "# #"},
		{`it's "x"`, `it'"'"'"'"'"'"'"'"'s "x" it's \\\"x\\\"`, "# #"},
		{"HOST=localhost\nDB_PASS='apricot'", "localhost apricot", "localhost #"},
		{"key={{ port }};pw=apricot", "key=80;pw=apricot", "key=80#"},
		{"failed|true", "failed=1 true", ""},
		{"", "https://ghp_0123456789abcdef@h/ https://someone@h/ ssh://a-very-long-user-name@h/", "https://#@h/ https://someone@h/ ssh://a-very-long-user-name@h/"},
		{"", "http://u:p@h/ git+ssh://u:p@ss@h/a@b 'x://:p/w@h'", "http://u:#@h/ git+ssh://u:#@h/a@b 'x://:#@h'"},
		{"", "http://h:80/a@b ssh://git@h:a/b docker://i:1@sha256:0 http://[::1]/@ http://u:@h", ""},
		{"", "db://a:one@h1,db://b:two@h2", "db://a:#@h1,db://b:#@h2"},
		{"user:pw", "http://user:pw1@h", "http://#@h"},
	} {
		want := c.text
		if c.want != "" {
			want = strings.ReplaceAll(c.want, "#", Placeholder)
		}
		if got := setOf(strings.Split(c.secrets, "|")...).Mask(c.text); got != want {
			t.Errorf("with %q, %q became %q", c.secrets, c.text, got)
		}
	}
}

func TestMaskLinesKeepsTheLines(t *testing.T) {
	if got := setOf("ab\ncd").MaskLines("k=ab\ncd;\nend\n"); got != "k=$REDACTED$\n$REDACTED$;\nend\n" {
		t.Error(got)
	}
}

func TestMaskSource(t *testing.T) {
	for line, want := range map[string]string{
		`a ansible_password=x oops`:       `a ansible_password=# oops`,
		`a ansible_become_pass="x y" b=1`: `a ansible_become_pass=# b=1`,
		`  db_password: two words`:        `  db_password: #`,
		`{"api_key": "x", "b": 1}`:        `{"api_key": #, "b": 1}`,
		`token = x`:                       `token = #`,
		`password: "{{ vault_pw }}"`:      `password: "{{ vault_pw }}"`,
		`when: token == 1`:                `when: token == 1`,
		`bypass: true`:                    `bypass: true`,
	} {
		if got := setOf().MaskSource(line); got != strings.ReplaceAll(want, "#", Placeholder) {
			t.Errorf("%q became %q", line, got)
		}
	}
}

func TestANilSetRevealsAll(t *testing.T) {
	var s *Set
	s.Add("apricot")
	const text = "password=apricot http://u:p@h"
	if s.Mask(text) != text || s.MaskSource(text) != text || s.FoundIn(text) {
		t.Error("something was masked")
	}
}

func TestSecretsAreFoundAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func(least int) string {
		letters := []rune("abc01 é\"\\")
		var b strings.Builder
		for range least + random.IntN(9) {
			b.WriteRune(letters[random.IntN(len(letters))])
		}
		return b.String()
	}
	s := &Set{}
	for range 500 {
		hidden := "<" + text(5) + ">"
		s.Add(hidden)
		whole := text(0) + hidden + text(0)
		if got := s.Mask(whole); strings.ContainsAny(got, "<>") {
			t.Fatalf("%q is left of %q", got, whole)
		}
		if !s.FoundIn(base64.StdEncoding.EncodeToString([]byte(whole))) {
			t.Fatalf("%q is not found in %q as base64", hidden, whole)
		}
	}
}

func thousandSecrets() []string {
	random := rand.New(rand.NewPCG(1, 2))
	var texts []string
	for range 1000 {
		texts = append(texts, fmt.Sprintf("%x-%x", random.Uint64(), random.Uint32()))
	}
	return texts
}

func BenchmarkAdd(b *testing.B) {
	texts := thousandSecrets()
	for b.Loop() {
		setOf(texts...)
	}
}

func BenchmarkMask(b *testing.B) {
	s := setOf(thousandSecrets()...)
	text := strings.Repeat(`ok: [web1] => {"changed": false, "path": "/etc/nginx/nginx.conf", "size": 1446}`+"\n", 1000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		s.Mask(text)
	}
}
