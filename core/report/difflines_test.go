package report

import (
	"strings"
	"testing"

	"shevek/core/secret"
)

func TestADiffHidesTheSecretThatIsReplaced(t *testing.T) {
	secrets := &secret.Set{}
	secrets.Add("new-secret", "whole\nkey")
	for name, c := range map[string]struct{ before, after, kept string }{
		"in place": {"user=a\npw=former\n", "user=b\npw=new-secret\n", "-user=a\n-pw=$REDACTED$\n"},
		"moved":    {"k=former\nb\nc\nd\n", "b\nc\nd\nk=new-secret\n", "-k=$REDACTED$\n"},
		"renamed":  {"DB=former\n", "export DATABASE=new-secret\n", "-DB=$REDACTED$\n"},
		"removed":  {"password: former\nb\nk=new-secret\n", "b\nk=new-secret\n", "-password: $REDACTED$\n"},
		"a key":    {"former\nkey\nformer\n", "whole\nkey\n", " $REDACTED$\n"},
	} {
		if got := strings.Join(hunks(c.before, c.after, 3, secrets), ""); strings.Contains(got, "former") || !strings.Contains(got, c.kept) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}
