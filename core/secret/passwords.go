package secret

import (
	"regexp"
	"strings"
	"sync"
)

// shortestToken is the length from which the user of an HTTP URL with no password is taken for an access token.
const shortestToken = 15

// urlPasswords finds the password in each scheme://user:password@host of a text.
func urlPasswords(text string) (spans []span) {
	for at := 0; ; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			return spans
		}
		at += i + len("://")
		rest := text[at:]
		if end := strings.IndexAny(rest, " \t\r\n\""); end >= 0 {
			rest = rest[:end]
		}
		rest, _, _ = strings.Cut(rest, "://")
		if password, ok := passwordAfterScheme(rest); ok {
			spans = append(spans, span{at + password.start, at + password.end})
		} else if end := strings.IndexAny(rest, "@:/"); end >= shortestToken && rest[end] == '@' && strings.Contains(text[max(at-8, 0):at], "http") {
			spans = append(spans, span{at, at + end})
		}
	}
}

// passwordAfterScheme allows for a password whose / or @ lacks its escape, since the
// error that this causes quotes the URL.
func passwordAfterScheme(address string) (password span, ok bool) {
	colon := strings.IndexAny(address, ":/[?#")
	if colon < 0 || address[colon] != ':' {
		return span{}, false
	}
	rest := address[colon+1:]
	end := strings.IndexByte(rest, '@')
	if end <= 0 || strings.HasPrefix(rest[end:], "@sha256:") { // an image's tag and digest
		return span{}, false
	}
	if port, _, hasPath := strings.Cut(rest[:end], "/"); hasPath && strings.Trim(port, "0123456789") == "" {
		return span{}, false
	}
	host, _, _ := strings.Cut(rest[end:], "/")
	host, _, _ = strings.Cut(host, ",")
	end += strings.LastIndexByte(host, '@')
	return span{colon + 1, colon + 1 + end}, true
}

// IsPasswordVariable reports whether a name is that of a login or become password, such as ansible_ssh_pass.
func IsPasswordVariable(name string) bool {
	return strings.HasPrefix(name, "ansible_") &&
		(strings.HasSuffix(name, "_pass") || strings.HasSuffix(name, "_password") || strings.HasSuffix(name, "_passphrase") || strings.HasSuffix(name, "_private_key"))
}

// Words is a regular expression for the parts of a name that suggest a secret.
const Words = `pass(?:word|wd|phrase)|(?:\b|_)(?:pass|pwd?)(?:\b|_)|secret|token|(?:api|access|private|license|encryption)[_-]?key|credential|authorization|cookie`

var assignment = sync.OnceValue(func() *regexp.Regexp {
	const quoted = `"(?:[^"\\]|\\.)*"?|'(?:[^']|'')*'?`
	return regexp.MustCompile(`(?i)(?:` + Words + `)\w*["']?(?:\s*=\s*(` + quoted + `|[^\s=]\S*)|:\s+(` + quoted + `|\S.*))`)
})

// MaskSource masks a line of a playbook, an inventory or a settings file. A line that has
// not been run holds secrets that nobody has added, so this also goes by their names.
func (s *Set) MaskSource(line string) string {
	if s == nil {
		return line
	}
	return s.Mask(replace(line, assignedSecrets(line), func(string) string { return Placeholder }))
}

// assignedSecrets finds the values that a line gives to names such as password.
func assignedSecrets(line string) (spans []span) {
	for _, m := range assignment().FindAllStringSubmatchIndex(line, -1) {
		given := span{max(m[2], m[4]), max(m[3], m[5])}
		if !namesNoSecret(line[given.start:given.end]) {
			spans = append(spans, given)
		}
	}
	return spans
}

// namesNoSecret reports whether a value only points to a secret, or leads to the lines that hold it.
func namesNoSecret(written string) bool {
	written = strings.TrimLeft(written, `"'`)
	return strings.HasPrefix(written, "{{") || strings.HasPrefix(written, "!vault")
}
