// Package sshconfig works out the options that OpenSSH's client would use for a host,
// from its command line and its configuration files. What they mean is left to the caller.
package sshconfig

import (
	"cmp"
	"crypto/sha1"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"shevek/core/nss"
)

// Config is the options of one host.
type Config struct {
	Alias  string   // the host as it was named
	File   string   // of -F
	Unread []string // the flags and Match criteria that only OpenSSH understands

	reader *Reader
	lines  []Line // all that apply, the strongest first
}

func (c *Config) add(l Line) { c.lines = append(c.lines, l) }

// Get returns the line that wins among those for any of the keys.
func (c *Config) Get(keys ...string) (Line, bool) {
	for _, l := range c.lines {
		if slices.Contains(keys, l.Key) {
			return l, true
		}
	}
	return Line{}, false
}

// Word returns the first word of an option's value.
func (c *Config) Word(key, otherwise string) string {
	if l, ok := c.Get(key); ok {
		return l.Words[0]
	}
	return otherwise
}

// List returns the values of an option that adds up, such as IdentityFile, each once.
func (c *Config) List(key string) []string {
	var list []string
	for _, l := range c.lines {
		if l.Key != key {
			continue
		}
		for _, word := range l.Words {
			if pattern, removes := strings.CutPrefix(word, "-"); removes && key == "sendenv" {
				list = slices.DeleteFunc(list, func(name string) bool { return Match(pattern, name) })
			} else if !slices.Contains(list, word) {
				list = append(list, word)
			}
		}
	}
	return list
}

// Winners returns the line that wins for each option that is set.
func (c *Config) Winners() []Line {
	var winners []Line
	for _, l := range c.lines {
		if !slices.ContainsFunc(winners, func(w Line) bool { return w.Key == l.Key }) {
			winners = append(winners, l)
		}
	}
	return winners
}

// Host is the name or address to connect to.
func (c *Config) Host() string {
	host := c.Alias
	if l, ok := c.Get("hostname"); ok {
		host = strings.NewReplacer("%%", "%", "%h", c.Alias).Replace(l.Words[0])
	}
	if strings.Contains(host, ":") { // the zone of an IPv6 address keeps its case
		return host
	}
	return strings.ToLower(host)
}

// User is the name to log in with.
func (c *Config) User() string { return c.Word("user", c.reader.LocalUser) }

// Tokens replaces %h and its like in the value of an option.
func (c *Config) Tokens(text string) (string, error) { return c.expand(text, false) }

// Expand is Tokens that also replaces ${NAME}.
func (c *Config) Expand(text string) (string, error) { return c.expand(text, true) }

// Path is Expand that also replaces a leading ~.
func (c *Config) Path(text string) (string, error) {
	var home string
	if rest, ok := strings.CutPrefix(text, "~"); ok {
		name, _, _ := strings.Cut(rest, "/")
		home = c.reader.Home
		text = rest[len(name):]
		if name != "" && name != c.reader.LocalUser {
			owner, err := nss.User(name)
			if err != nil {
				return "", err
			}
			home = owner.HomeDir
		}
	}
	text, err := c.Expand(text)
	return home + text, err
}

func (c *Config) expand(text string, variables bool) (string, error) {
	var b strings.Builder
	for rest := text; rest != ""; {
		switch {
		case variables && strings.HasPrefix(rest, "${"):
			name, after, closed := strings.Cut(rest[2:], "}")
			set, ok := c.reader.LookupEnv(name)
			if !closed || !ok {
				return "", fmt.Errorf("env var ${%s} has no value, in %q", name, text)
			}
			b.WriteString(set)
			rest = after
		case rest[0] == '%':
			token, ok := c.token((rest + " ")[1])
			if !ok {
				return "", fmt.Errorf("unknown key %.2s, in %q", rest, text)
			}
			b.WriteString(token)
			rest = rest[2:]
		default:
			b.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return b.String(), nil
}

func (c *Config) token(letter byte) (string, bool) {
	switch letter {
	case '%':
		return "%", true
	case 'C':
		identity, _ := c.Tokens("%l%h%p%r%j")
		return fmt.Sprintf("%x", sha1.Sum([]byte(identity))), true
	case 'd':
		return c.reader.Home, true
	case 'h':
		return c.Host(), true
	case 'i':
		return strconv.Itoa(os.Getuid()), true
	case 'j':
		if l, _ := c.Get("proxyjump", "proxycommand"); l.Key == "proxyjump" && l.Words[0] != "none" {
			last, _, _ := strings.Cut(l.Words[0][strings.LastIndexAny(l.Words[0], ",@")+1:], ":")
			return last, true
		}
		return "", true
	case 'k':
		return cmp.Or(c.Word("hostkeyalias", ""), c.Alias), true
	case 'L', 'l':
		name, _ := os.Hostname() // a machine may have none
		if letter == 'L' {
			name, _, _ = strings.Cut(name, ".")
		}
		return name, true
	case 'n':
		return c.Alias, true
	case 'p':
		return c.Word("port", "22"), true
	case 'r':
		return c.User(), true
	case 'u':
		return c.reader.LocalUser, true
	}
	return "", false
}
