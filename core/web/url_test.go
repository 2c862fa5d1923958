package web

import (
	"crypto/tls"
	"net"
	"net/url"
	"strings"
	"testing"
)

func TestRedirectKeepsWhatIsWritten(t *testing.T) {
	base, err := ParseURL("http://ada:p^w@a.test:81/x%2Fy/z|1?q=1")
	if err != nil {
		t.Fatal(err)
	}
	for location, want := range map[string]string{
		"next%2F|":          "http://a.test:81/x%2Fy/next%2F|",
		"../100%":           "http://a.test:81/100%",
		"?page=2":           "http://a.test:81/x%2Fy/z|1?page=2",
		"//b.test//c":       "http://b.test//c",
		"HTTPS://[::1]/{a}": "https://[::1]/{a}",
	} {
		if got := resolve(base, location); got == nil || got.String() != want {
			t.Errorf("%s leads to %v, want %s", location, got, want)
		}
	}
	for _, location := range []string{"", "file:///etc/passwd", "http://b.test:port/"} {
		if got := resolve(base, location); got != nil {
			t.Errorf("%q leads to %v", location, got)
		}
	}
}

func TestBadURLIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{"http://ada:secret/x@a.test/", "http://ada:secret@a.test/a b", "http://a.test/a\r\nX:1", "http:///a"} {
		if _, err := ParseURL(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestFailedHandshakeNamesItsCause(t *testing.T) {
	for want, server := range map[string]*tls.Config{
		"needs TLS 1.2":          {MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11},
		"shares no cipher suite": {MaxVersion: tls.VersionTLS12, CipherSuites: []uint16{tls.TLS_RSA_WITH_AES_128_CBC_SHA}, Certificates: []tls.Certificate{{}}},
	} {
		near, far := net.Pipe()
		go func() {
			_ = tls.Server(far, server).Handshake() // the client's error is the one tested
			_ = far.Close()
		}()
		_, err := (&client{}).secure(near, &url.URL{Host: "a.test"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
