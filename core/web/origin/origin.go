// Package origin says how far the credentials of an HTTP request may follow a redirect.
package origin

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Covers reports whether credentials that were given for the URL asked may be sent to
// next. That is so on the same host, by the same scheme and port or on a move to https.
func Covers(asked, next *url.URL) bool {
	if !strings.EqualFold(asked.Hostname(), next.Hostname()) {
		return false
	}
	if asked.Scheme != next.Scheme {
		return next.Scheme == "https"
	}
	return Port(asked) == Port(next)
}

// Port returns the port of an http or https URL.
func Port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

// DropCredentials removes all headers but the standard ones that describe content. Any
// other may hold a token, since services name theirs as they like.
func DropCredentials(header http.Header) {
	harmless := []string{
		"Accept", "Accept-Charset", "Accept-Encoding", "Accept-Language", "Cache-Control", "Pragma", "User-Agent",
		"Content-Encoding", "Content-Language", "Content-Length", "Content-Type",
		"If-Match", "If-Modified-Since", "If-None-Match", "If-Range", "If-Unmodified-Since", "Range",
	}
	maps.DeleteFunc(header, func(name string, _ []string) bool { return !slices.Contains(harmless, name) })
}
