package template_test

import (
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"shevek/core/template"
	"shevek/core/value"
)

func TestURLLookup(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch user, secret, ok := r.BasicAuth(); {
		case r.URL.Path == "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case r.URL.Path == "/private" && !ok:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprintf(w, "%s\n%s:%s\n", r.Header.Get("Token"), user, secret)
		}
	}))
	defer server.Close()
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o644); err != nil {
		t.Fatal(err)
	}
	scope := scopeOver(t, fmt.Sprintf("{at: %q, ca: %q}", server.URL, authority), template.Options{Environ: []string{"HOME=" + t.TempDir()}})
	for arguments, want := range map[string]string{
		"at, validate_certs=false, headers={'Token': 't'}":                                `['t', ':']`,
		"at ~ '/private', ca_path=ca, username='u', password='p', split_lines=false":      `['\nu:p\n']`,
		"at ~ '/moved', ca_path=ca, headers={'Token': 't'}":                               `['t', ':']`,
		"at ~ '/moved', ca_path=ca, headers={'Token': 't'}, unredirected_headers='Token'": `['', ':']`,
	} {
		if got, err := scope.Expression(value.TrustedStr("q('url', " + arguments + ")")); err != nil || value.Repr(got) != want {
			t.Errorf("%s: got %s, %v", arguments, value.Repr(got), err)
		}
	}
	for arguments, cause := range map[string]string{
		"at":                          "certificate",
		"at ~ '/private', ca_path=ca": "HTTP Error 401",
		"at ~ '/moved', ca_path=ca, follow_redirects='none'": "HTTP Error 302",
		"at, use_gssapi=true":                                "use_gssapi",
	} {
		_, err := scope.Expression(value.TrustedStr("q('url', " + arguments + ")"))
		wantError(t, err, cause)
	}
}

func TestHostsGetOnePasswordFromOneFile(t *testing.T) {
	dir, engine := t.TempDir(), template.New(template.Options{})
	passwords := make([]value.Value, 20)
	var group sync.WaitGroup
	for i := range passwords {
		group.Go(func() {
			var err error
			scope := engine.Scope(t.Context(), template.MapVars{}, template.Paths{Base: dir})
			if passwords[i], err = scope.Expression(value.TrustedStr("lookup('password', 'new/db')")); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	stored, err := os.ReadFile(filepath.Join(dir, "new/db"))
	for _, password := range passwords {
		if value.Text(password)+"\n" != string(stored) {
			t.Fatalf("a host got %q, but the file has %q, %v", value.Text(password), stored, err)
		}
	}
}
