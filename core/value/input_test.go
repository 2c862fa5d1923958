package value

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

// recordedInput is a line of what testdata/record_input.py saw Python do.
type recordedInput struct {
	Format, Text, Repr, Dumped string
	Line, Column               int
}

func recordedInputs(t *testing.T, format string, faulty bool) []recordedInput {
	t.Helper()
	data, err := os.ReadFile("testdata/input.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var inputs []recordedInput
	for line := range strings.Lines(string(data)) {
		var r recordedInput
		if err := json.Unmarshal([]byte(line), &r); err != nil {
			t.Fatal(err)
		}
		if r.Format == format && (r.Line > 0) == faulty {
			inputs = append(inputs, r)
		}
	}
	if len(inputs) == 0 {
		t.Fatal("nothing is recorded")
	}
	return inputs
}

func checkPlace(t *testing.T, r recordedInput, err error) {
	t.Helper()
	var p *Problem
	if !errors.As(err, &p) || p.Pos.Line != r.Line || p.Pos.Column != r.Column {
		t.Errorf("%q: got %v, want a problem at %d:%d", r.Text, err, r.Line, r.Column)
	}
}

func TestYAML(t *testing.T) {
	for _, r := range recordedInputs(t, "yaml", false) {
		if v, err := (Reader{}).YAML(&Source{Text: r.Text}); err != nil || Repr(v) != r.Repr {
			t.Errorf("%q:\n got %s, %v\nwant %s", r.Text, Repr(v), err, r.Repr)
		}
	}
}

// TestYAMLSyntaxErrors fails if yaml.v3 renames the private fields that problemPos reads.
func TestYAMLSyntaxErrors(t *testing.T) {
	for _, r := range recordedInputs(t, "yaml", true) {
		_, err := Reader{}.YAML(&Source{Text: r.Text})
		checkPlace(t, r, err)
	}
	_, err := Reader{}.YAML(&Source{Text: "a: 1\nb: x\x01"}) // PyYAML gives only an offset for this
	checkPlace(t, recordedInput{Line: 2, Column: 5}, err)
}

func TestJSON(t *testing.T) {
	for _, r := range recordedInputs(t, "json", false) {
		v, err := ParseJSON(r.Text)
		dumped, _ := JSON{Indent: "  ", SortKeys: true, ASCII: true}.Format(v)
		if err != nil || Repr(v) != r.Repr || dumped != r.Dumped {
			t.Errorf("%q:\n got %s, %s, %v\nwant %s, %s", r.Text, Repr(v), dumped, err, r.Repr, r.Dumped)
		}
	}
	for _, r := range recordedInputs(t, "json", true) {
		_, err := ParseJSON(r.Text)
		checkPlace(t, r, err)
	}
}

func TestRunawayInputIsRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for text, want := range map[string]string{
		bomb:         "Aliases expand",
		"a: &a [*a]": "contains it",
		strings.Repeat("[", 5000) + strings.Repeat("]", 5000): "Nested more than",
	} {
		if _, err := (Reader{}).Data(&Source{Text: text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestMarks(t *testing.T) {
	v, err := Reader{Marks: Trusted}.YAML(&Source{Text: "plain: &p [x]\ntagged: !unsafe {k: *p}", Secret: true})
	if err != nil {
		t.Fatal(err)
	}
	first := func(m Value, key string) Mark {
		list, _ := m.(*Map).Get(key)
		return list.(*List).Items[0].(String).Marks
	}
	tagged, _ := v.(*Map).Get("tagged")
	if plain, aliased := first(v, "plain"), first(tagged, "k"); plain != Trusted|Secret || aliased != Unsafe|Secret {
		t.Errorf("the anchor has marks %b, and its alias under !unsafe has %b", plain, aliased)
	}
}

type countingKeys struct{ calls int }

func (k *countingKeys) Decrypt(envelope []byte) ([]byte, error) {
	k.calls++
	return envelope, nil
}

func TestVaultValueOpensOnceOnUse(t *testing.T) {
	keys := &countingKeys{}
	v, err := Reader{Marks: Trusted, Keys: keys}.YAML(&Source{Text: "!vault text"})
	if err != nil || keys.calls != 0 {
		t.Fatalf("reading gave %v after %d decryptions", err, keys.calls)
	}
	for range 2 {
		if s, err := v.(*Encrypted).Open(); err != nil || s.Text != "text" || s.Marks != Secret || keys.calls != 1 {
			t.Errorf("got %+v, %v after %d decryptions", s, err, keys.calls)
		}
	}
	if _, err := NewEncrypted("text", nil, nil).Open(); !errors.Is(err, ErrNoSecrets) {
		t.Errorf("with no keys got %v", err)
	}
}

func TestMapKeepsOrderAtAnySize(t *testing.T) {
	for _, size := range []int{3, indexAbove + 1, 40} {
		m, want := &Map{}, []string{}
		for i := size; i > 0; i-- {
			m.Put(NewInt(i), Null{})
			want = append(want, fmt.Sprint(i))
		}
		before := m.Clone()
		m.Put(Float(2), Str("two"))
		m.Remove(Bool(true))
		if got, _ := m.Lookup(NewInt(2)); fmt.Sprint(m.Names()) != fmt.Sprint(want[:size-1]) || !Equal(got, Str("two")) {
			t.Errorf("size %d: got %s", size, Repr(m))
		}
		if got, _ := before.Lookup(NewInt(2)); before.Len() != size || !IsNull(got) {
			t.Errorf("size %d: the clone became %s", size, Repr(before))
		}
	}
}
