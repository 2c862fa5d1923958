package module

import (
	"shevek/core/value"
	"shevek/core/web"
)

// URLLogin is a URL with a password, taken apart so that the password can stay off a command
// line, which every user of the node can read.
type URLLogin struct {
	Scheme, Host, rest string
	Written            string // user:password, with its escapes
	User, Password     string
}

var urlWithLogin = value.LazyRegexp(`^([\w+.-]+://)(([^/:]*):([^/]*))@([^/@]*)(.*)$`)

// SplitLogin takes the user and password out of a URL that has them.
func SplitLogin(address string) (login URLLogin, found bool) {
	m := urlWithLogin().FindStringSubmatch(address)
	if m == nil {
		return login, false
	}
	return URLLogin{Scheme: m[1], Written: m[2], User: web.Unescape(m[3]), Password: web.Unescape(m[4]), Host: m[5], rest: m[6]}, true
}

// Anonymous is the URL without the user and the password.
func (l URLLogin) Anonymous() string { return l.Scheme + l.Host + l.rest }
