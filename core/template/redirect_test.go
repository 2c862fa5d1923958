package template_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"shevek/core/template"
	"shevek/core/value"
)

func TestURLLookupKeepsCredentialsFromAnotherServer(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.Header.Get("Accept"), r.Header.Get("Token"), r.Header.Get("Authorization"), r.Header.Get("Cookie"), r.Referer())
	}))
	defer other.Close()
	asked := httptest.NewServer(http.RedirectHandler(other.URL, http.StatusFound))
	defer asked.Close()
	scope := scopeOver(t, fmt.Sprintf("{at: %q}", asked.URL+"/?key=k"), template.Options{})
	got, err := scope.Expression(value.TrustedStr(
		"lookup('url', at, username='u', password='p', force_basic_auth=true, headers={'Accept': 'text', 'Token': 't', 'Cookie': 'c=1'})"))
	if err != nil || value.Text(got) != "text" {
		t.Errorf("got %s, %v", value.Repr(got), err)
	}
}
