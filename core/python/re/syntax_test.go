package re

import "testing"

func TestWhatTheNodesPythonsTake(t *testing.T) {
	for _, c := range []struct {
		pattern, text, want string
		onlyOnNode          bool
	}{
		{`^(?i)(storage=)`, "Storage=auto", "Storage=", true},
		{`key(?i)`, "KEY", "KEY", true},
		{`a.(b(?s)|c)`, "a\nb", "a\nb", true},
		{`a b(?x) c # (`, "abc", "abc", true},
		{`a(?i)+`, "aAa", "aAa", true},
		{`\w+(?a)`, "aé", "a", true},
		{`[(?i)]a|b`, "?A b", "b", false},
		{`.\z`, "a\nb", "b", true},
		{`(?a:\w)\w`, "éaé", "aé", false},
		{`(?a)\w(?u:\w)`, "éaé", "aé", false},
	} {
		if _, err := Compile(c.pattern, 0); (err != nil) != c.onlyOnNode {
			t.Errorf("%s on the controller: %v", c.pattern, err)
		}
		compiled, err := Compile(c.pattern, OnNode)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		found, err := compiled.Find(c.text)
		if found == nil {
			t.Errorf("%s does not match %q: %v", c.pattern, c.text, err)
		} else if got, _ := found.Group(0); got != c.want {
			t.Errorf("%s matches %q, want %q", c.pattern, got, c.want)
		}
	}
}
