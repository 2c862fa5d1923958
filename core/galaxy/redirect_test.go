package galaxy

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestCredentialsStayWithTheirServer(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "%q", r.Header.Get("Authorization")+r.FormValue("refresh_token"))
	}
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			t.Error("the login reached the other server")
		}
		echo(w, r)
	}))
	defer other.Close()
	routes := http.NewServeMux()
	routes.HandleFunc("/echo", echo)
	routes.Handle("/here", http.RedirectHandler("/echo", http.StatusFound))
	routes.Handle("/away", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect))
	home := httptest.NewServer(routes)
	defer home.Close()

	for _, c := range []struct {
		server        *Server
		address, want string
	}{
		{&Server{Token: "t"}, home.URL + "/here", "Token t"},
		{&Server{Token: "t"}, home.URL + "/away", ""},
		{&Server{Username: "u", Password: "p"}, home.URL + "/away", ""},
		{&Server{}, strings.Replace(home.URL, "//", "//u:p@", 1) + "/away", ""},
	} {
		var got string
		check(t, c.server.getJSON(t.Context(), c.address, &got))
		if got != c.want {
			t.Errorf("%s was sent %q, want %q", c.address, got, c.want)
		}
	}
	login := &Server{Token: "t", AuthURL: home.URL + "/away"}
	wantError(t, login.getJSON(t.Context(), home.URL+"/echo", new(string)), "not sent on to another server")
}
