package filter

import (
	"fmt"
	"strconv"
	"strings"

	"shevek/core/python/codecs"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func percentEncode(text, safe string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if c < 0x80 && py.IsWord(rune(c)) || strings.IndexByte(".-~"+safe, c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, "%%%02X", c)
		}
	}
	return b.String()
}

func urlEncode(in Value) Value {
	if py.IsString(in) || !py.IsIterable(in) {
		return py.Str(percentEncode(py.Text(in), "/"))
	}
	if py.IsMap(in) {
		in = py.List(py.Pairs(in))
	}
	return py.Str(strings.Join(py.Map(py.Items(in), func(item Value) string {
		pair := py.Unpack(item, 2)
		return strings.ReplaceAll(percentEncode(py.Decoded(pair[0]), " ")+"="+percentEncode(py.Decoded(pair[1]), " "), " ", "+")
	}), "&"))
}

func urlDecode(in Value) Value {
	text := strings.ReplaceAll(py.AsString(in), "+", " ")
	var out []byte
	for i := 0; i < len(text); i++ {
		c := text[i]
		if c == '%' && i+2 < len(text) {
			if n, err := strconv.ParseUint(text[i+1:i+3], 16, 8); err == nil {
				c = byte(n)
				i += 2
			}
		}
		out = append(out, c)
	}
	return py.Str(py.Must(codecs.Decode(string(out), "utf-8", "replace")))
}

// url is the result of Python's urlsplit.
type url struct{ scheme, netloc, path, query, fragment string }

func parseURL(text string) (u url) {
	text = strings.NewReplacer("\t", "", "\r", "", "\n", "").Replace(strings.TrimLeftFunc(text, func(r rune) bool { return r <= ' ' }))
	const letters = "abcdefghijklmnopqrstuvwxyz"
	scheme, rest, found := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	if found && strings.IndexAny(scheme, letters) == 0 && strings.Trim(scheme, letters+"0123456789+-.") == "" {
		u.scheme = scheme
		text = rest
	}
	if rest, found := strings.CutPrefix(text, "//"); found {
		end := strings.IndexAny(rest+"/", "/?#")
		u.netloc = rest[:end]
		text = rest[end:]
	}
	if strings.Contains(u.netloc, "[") != strings.Contains(u.netloc, "]") {
		py.Fail("Invalid IPv6 URL")
	}
	text, u.fragment, _ = strings.Cut(text, "#")
	u.path, u.query, _ = strings.Cut(text, "?")
	return u
}

func (u url) fields() *value.Map {
	username := py.None()
	password := py.None()
	hostname := py.None()
	port := py.None()
	at := strings.LastIndexByte(u.netloc, '@')
	if at >= 0 {
		name, secret, found := strings.Cut(u.netloc[:at], ":")
		username = py.Str(name)
		if found {
			password = py.Str(secret)
		}
	}
	host, digits, _ := strings.Cut(u.netloc[at+1:], ":")
	if _, bracketed, found := strings.Cut(u.netloc[at+1:], "["); found {
		host, digits, _ = strings.Cut(bracketed, "]")
		_, digits, _ = strings.Cut(digits, ":")
	}
	if host != "" {
		zone := strings.IndexByte(host+"%", '%')
		hostname = py.Str(py.Lower(host[:zone]) + host[zone:])
	}
	if digits != "" {
		n, err := strconv.ParseUint(digits, 10, 16)
		if err != nil {
			py.Fail("Port %s is not an integer from 0 to 65535", py.Str(digits))
		}
		port = py.Int(int(n))
	}
	return value.NewMap(9).Set("fragment", py.Str(u.fragment)).Set("hostname", hostname).Set("netloc", py.Str(u.netloc)).
		Set("password", password).Set("path", py.Str(u.path)).Set("port", port).Set("query", py.Str(u.query)).
		Set("scheme", py.Str(u.scheme)).Set("username", username)
}

func urlSplit(c Call, in Value) Value {
	fields := parseURL(py.AsString(in)).fields()
	query := c.Bind("query?", "alias?")[0]
	if !py.Flag(query, false) {
		return fields
	}
	field, ok := py.Get(fields, query)
	if !ok {
		py.Fail("urlsplit: unknown URL component: %s", query)
	}
	return field
}
