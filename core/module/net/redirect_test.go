package net_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
)

// credentialServer redirects to the URL in the query, and otherwise answers with the
// credentials that it got.
func credentialServer(t *testing.T, secure bool) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			http.SetCookie(w, &http.Cookie{Name: "session", Value: "1"})
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
			return
		}
		for _, name := range []string{"Accept", "Authorization", "Cookie", "X-Api-Key"} {
			if r.Header.Get(name) != "" {
				fmt.Fprintln(w, name)
			}
		}
		if r.TLS != nil && len(r.TLS.PeerCertificates) > 0 {
			fmt.Fprintln(w, "certificate")
		}
	}))
	t.Cleanup(server.Close)
	if secure {
		server.TLS = &tls.Config{ClientAuth: tls.RequestClientCert}
		server.StartTLS()
	} else {
		server.Start()
	}
	return server
}

func TestCredentialsStayWithTheirHost(t *testing.T) {
	plain := credentialServer(t, false).URL
	server := credentialServer(t, true)
	secure := server.URL
	elsewhere := strings.NewReplacer("127.0.0.1", "localhost").Replace
	pair := server.TLS.Certificates[0]
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	moduletest.Must(t, err)
	identity := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	s := moduletest.SceneOn(t, system.NewOS())
	moduletest.Must(t, os.WriteFile(s.Dir+"/me.pem", identity, 0o600))
	const all = "Accept Authorization Cookie X-Api-Key"
	for _, hop := range []struct{ from, to, arrives string }{
		{plain, plain, all},
		{plain, secure, all + " certificate"},
		{plain, elsewhere(plain), "Accept"},
		{secure, elsewhere(secure), "Accept"},
		{secure, plain, "Accept"},
	} {
		for name, login := range map[string]string{
			"uri":     "headers: {Accept: a, Cookie: c=1, X-Api-Key: k, authorization: Bearer t}",
			"get_url": "headers: {Accept: a, Cookie: c=1, X-Api-Key: k}, url_username: u, url_password: hunter2, force_basic_auth: true",
		} {
			s.Changes(name, fmt.Sprintf("url: '%s/?%s/', dest: got, validate_certs: false, client_cert: me.pem, %s", hop.from, hop.to, login))
			if got := s.Sh("cat got; rm got"); got != hop.arrives {
				s.Errorf("%s from %s to %s sent %q, want %q", name, hop.from, hop.to, got, hop.arrives)
			}
		}
	}
}
