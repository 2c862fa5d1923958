package syntax

import (
	"errors"
	"strings"
	"testing"
)

func addSeeds(f *testing.F) {
	for _, text := range []string{
		"plain ${#x[@]} \x01\r\n", "{{ a.b[1:2]|f(1, k='\\x41') is not g 0x1f if 1.5e3 else {'a': (1,)} }}",
		"  {%- for a, b in c if d recursive -%}{# c #}{% else %}{% endfor +%}\n", "{% raw %}{{{% endraw %}",
		"{% macro m(a, b=1) %}{% call(x) n() %}{% endcall %}{% endmacro %}", "{% set a.b | f %}{% endset %}",
		"{% from 'a' import b as c with context %}{% extends d %}{% block e scoped %}{% endblock e %}",
		"{% for a in b %}{% do c(), d %}{% if a %}{% break %}{% endif %}{% continue %}{% endfor %}",
		"#jinja2:line_statement_prefix:'%',line_comment_prefix:'##'\n% if a\n## b\n% endif",
	} {
		f.Add(text, false)
		f.Add(text, true)
	}
}

func checkFault(t *testing.T, err error) {
	var fault *Error
	if err != nil && (!errors.As(err, &fault) || fault.Offset < 0 || fault.Offset > len(fault.Source)) {
		t.Fatalf("the error has no place in the text: %#v", err)
	}
}

// FuzzLexer checks that tokens come in order, and that text without tags is kept whole.
func FuzzLexer(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string, trim bool) {
		l := &lexer{Config: Config{TrimBlocks: trim, LstripBlocks: trim}.filled(), src: normalize(text, true)}
		checkFault(t, func() (err error) {
			defer catch(&err)
			l.document()
			return nil
		}())
		var plain strings.Builder
		for i, token := range l.tokens {
			if i > 0 && token.at < l.tokens[i-1].at || int(token.at) > len(l.src) {
				t.Fatalf("token %d is out of place: %+v", i, token)
			}
			plain.WriteString(token.text)
		}
		if !l.IsTemplate(text) && plain.String() != l.src {
			t.Fatalf("plain text became %q", plain.String())
		}
	})
}

// FuzzParser checks that any text gives a tree or an error with a place.
func FuzzParser(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, text string, trim bool) {
		_, err := ParseExpression(text)
		checkFault(t, err)
		config, rest, err := Config{TrimBlocks: trim, LstripBlocks: trim, RawStrings: trim, Extensions: Extensions{trim, trim}}.Header(text)
		if checkFault(t, err); err == nil {
			_, err = Parse(rest, config)
			checkFault(t, err)
		}
	})
}
