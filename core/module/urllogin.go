package module

import (
	"net/url"

	"shevek/core/value"
)

// urlLogin is a URL with a password, taken apart so that the password can stay off a command
// line, which every user of the node can read.
type urlLogin struct {
	scheme, host, rest string
	written            string // user:password, with its escapes
	user, password     string
}

var urlWithLogin = value.LazyRegexp(`^([\w+.-]+://)(([^/:]*):([^/]*))@([^/@]*)(.*)$`)

func splitLogin(address string) (login urlLogin, found bool) {
	m := urlWithLogin().FindStringSubmatch(address)
	if m == nil {
		return login, false
	}
	unescaped := func(text string) string {
		if plain, err := url.PathUnescape(text); err == nil {
			return plain
		}
		return text
	}
	return urlLogin{scheme: m[1], written: m[2], user: unescaped(m[3]), password: unescaped(m[4]), host: m[5], rest: m[6]}, true
}

// anonymous is the URL without the user and the password.
func (l urlLogin) anonymous() string { return l.scheme + l.host + l.rest }
