package web

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode"

	"shevek/core/python/ospath"
	"shevek/core/value"
)

// net/url refuses some paths and passwords that servers take, and escapes other paths anew,
// which turns %2F into a slash. So a URL of this package has its host and its path, as they
// were written, in Opaque. Path is decoded, for cookies and files.

var urlParts = value.LazyRegexp(`(?s)^(?:([a-zA-Z][a-zA-Z0-9+.-]*):)?(?://([^/?#]*))?([^?#]*)(\?[^#]*)?(?:#(.*))?$`)

// splitURL reads a URL or a relative reference, and leaves Path as it is written.
func splitURL(text string) (*url.URL, error) {
	m := urlParts().FindStringSubmatch(strings.TrimSpace(text))
	user, host := cutLogin(m[2])
	u, err := url.Parse("//" + host)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	u.Scheme = strings.ToLower(m[1])
	u.User = user
	u.Path = m[3]
	u.RawQuery = strings.TrimPrefix(m[4], "?")
	u.ForceQuery = m[4] == "?"
	u.Fragment = Unescape(m[5])
	return u, nil
}

// cutLogin takes the user and the password, if any, from the front of text.
func cutLogin(text string) (user *url.Userinfo, rest string) {
	at := strings.LastIndexByte(text, '@')
	if at < 0 {
		return nil, text
	}
	name, password, hasPassword := strings.Cut(text[:at], ":")
	if !hasPassword {
		return url.User(Unescape(name)), text[at+1:]
	}
	return url.UserPassword(Unescape(name), Unescape(password)), text[at+1:]
}

var percentEscape = value.LazyRegexp(`%[0-9a-fA-F]{2}`)

// Unescape decodes the escapes in a part of a URL, and keeps any % that starts none.
func Unescape(text string) string {
	return percentEscape().ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := url.PathUnescape(escape) // it is well formed
		return plain
	})
}

// escapeUnsendable escapes only what a request line cannot hold.
func escapeUnsendable(text string) string {
	var escaped strings.Builder
	for _, b := range []byte(text) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

// keepWritten moves the path of what splitURL gave to Opaque.
func keepWritten(u *url.URL) *url.URL {
	u.Opaque = "//" + u.Host + u.Path
	u.Path = Unescape(u.Path)
	u.RawPath = ""
	return u
}

func writtenPath(u *url.URL) string { return strings.TrimPrefix(u.Opaque, "//"+u.Host) }

// ParseURL reads a URL that can be requested. Its String has no user and no password.
func ParseURL(address string) (*url.URL, error) {
	target, err := splitURL(address)
	if err != nil && strings.Contains(address, "@") { // the cause would quote a part of the password
		return nil, unsentError{errors.New("the URL is not valid. In a password, write / ? # and % as %2F %3F %23 and %25")}
	} else if err != nil {
		return nil, unsentError{err}
	}
	switch target.Scheme {
	case "file":
		return keepWritten(target), nil
	case "ftp":
		return nil, refusef("Shevek does not support ftp URLs.")
	case "http", "https":
		if target.Host == "" {
			return nil, errors.New("no host given")
		}
	default:
		return nil, fmt.Errorf("unknown url type: %s", target.Scheme)
	}
	rest := pathAndQuery(keepWritten(target))
	if i := strings.IndexFunc(rest, func(r rune) bool { return r <= ' ' || r == unicode.MaxASCII }); i >= 0 {
		return nil, unsentError{fmt.Errorf("URL can't contain control characters. %s (found at least %s)", value.Repr(value.Str(rest)), value.Repr(value.Str(rest[i:i+1])))}
	}
	return target, nil
}

// resolve returns where a Location header leads from base, or nil if that is not to an HTTP server.
func resolve(base *url.URL, location string) *url.URL {
	reference, err := splitURL(location)
	if err != nil || location == "" {
		return nil
	}
	from := &url.URL{Scheme: base.Scheme, Host: base.Host, Path: writtenPath(base), RawQuery: base.RawQuery}
	next := from.ResolveReference(reference)
	if next.Host == "" || next.Scheme != "http" && next.Scheme != "https" {
		return nil
	}
	return keepWritten(next)
}

func pathAndQuery(u *url.URL) string {
	text := writtenPath(u)
	if text == "" {
		text = "/"
	}
	if u.ForceQuery || u.RawQuery != "" {
		text += "?" + u.RawQuery
	}
	return text
}

// requestTarget is what the request line names, to a server and not to a proxy.
func requestTarget(u *url.URL) string { return escapeUnsendable(pathAndQuery(u)) }

// writeRequest sends a request with a first line of its own making, since net/http has no
// way to send every path unchanged.
func writeRequest(conn io.Writer, request *http.Request, toProxy bool) error {
	target := requestTarget(request.URL)
	if toProxy {
		target = request.URL.Scheme + "://" + request.URL.Host + target
	}
	bare := *request
	bare.URL = &url.URL{Host: request.URL.Host}
	return bare.Write(&targetWriter{to: conn, target: target})
}

// targetWriter puts target in place of the / in the request line, which the first write holds whole.
type targetWriter struct {
	to     io.Writer
	target string
}

func (w *targetWriter) Write(p []byte) (int, error) {
	if w.target == "" {
		return w.to.Write(p)
	}
	start := strings.Replace(string(p), " / HTTP/", " "+w.target+" HTTP/", 1)
	w.target = ""
	if _, err := io.WriteString(w.to, start); err != nil {
		return 0, err
	}
	return len(p), nil
}

// URLFileName returns the last name in a URL's path.
func URLFileName(address string) string {
	if target, err := splitURL(address); err == nil {
		return ospath.Base(escapeUnsendable(target.Path))
	}
	return ""
}
