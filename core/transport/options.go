package transport

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/kballard/go-shellquote"
	"github.com/kevinburke/ssh_config"
)

// options is how to make one connection, once every source has had its say.
type options struct {
	alias                   string // the host as it was named
	host, user              string
	port                    int
	timeout                 time.Duration
	identities              []string // none means OpenSSH's default files
	identitiesOnly          bool
	useKeys                 bool
	usePassword             bool
	strict                  string // StrictHostKeyChecking, in lower case
	userHostFiles           []string
	otherHostFiles          []string
	hostKeyAlias            string
	aliveInterval           time.Duration
	aliveCount              int
	proxyJump, proxyCommand string // at most one is set
	jumps                   int
}

// The OpenSSH options that are honoured, in lower case.
const honouredOptions = "connecttimeout globalknownhostsfile hostkeyalias hostname identitiesonly identityfile " +
	"passwordauthentication port preferredauthentications pubkeyauthentication serveralivecountmax " +
	"serveraliveinterval stricthostkeychecking user userknownhostsfile"

// These compete: the first that is given decides how a host is reached. An optionSet
// has them under proxyKey, as the name, a space and the value.
const (
	proxyOptions = "proxyjump proxycommand"
	proxyKey     = "proxy"
)

// These tune OpenSSH's own process. One connection for the whole run does what
// they ask for, or leaves them nothing to change.
const mootOptions = "addkeystoagent batchmode compression controlmaster controlpath controlpersist hashknownhosts " +
	"loglevel tcpkeepalive usekeychain"

// These change where a connection goes or what it can do, so ~/.ssh/config may
// not turn them on unnoticed.
const unsupportedOptions = "BindAddress BindInterface CanonicalizeHostname CertificateFile ForwardAgent IdentityAgent " +
	"KnownHostsCommand PKCS11Provider RemoteForward RevokedHostKeys SetEnv"

func listed(list, name string) bool { return slices.Contains(strings.Fields(list), name) }

func isOff(text string) bool { return listed("no none false off", strings.ToLower(text)) }

// optionSet holds each option's values in order. As in OpenSSH, the first wins.
type optionSet map[string][]string

func (s optionSet) add(name string, texts ...string) {
	for _, text := range texts {
		if text != "" {
			s[name] = append(s[name], text)
		}
	}
}

func (s optionSet) first(name, otherwise string) string {
	if texts := s[name]; len(texts) > 0 {
		return texts[0]
	}
	return otherwise
}

func unsupported(what, where string) error {
	return fmt.Errorf("The SSH option %s, set in %s, is not supported. docs/connections.md lists the options that are.", what, where)
}

// addArgs reads OpenSSH's command line.
func (s optionSet) addArgs(args string) error {
	const where = "ssh_args, ssh_common_args or ssh_extra_args"
	words, err := shellquote.Split(args)
	if err != nil {
		return fmt.Errorf("Cannot read %s: %w", where, err)
	}
	shorthand := map[string]string{"-i": "IdentityFile=", "-l": "User=", "-p": "Port=", "-J": "ProxyJump=", "-o": ""}
	for i := 0; i < len(words); i++ {
		flag, text := words[i][:min(2, len(words[i]))], words[i][min(2, len(words[i])):]
		if words[i] == "-C" || words[i] == "-q" {
			continue
		}
		prefix, known := shorthand[flag]
		if !known {
			return unsupported(words[i], where)
		}
		if text == "" && i+1 < len(words) {
			i++
			text = words[i]
		}
		text = strings.TrimSpace(prefix + text)
		at := strings.IndexAny(text, "= \t")
		if at < 0 {
			return fmt.Errorf("The SSH option '%s', set in %s, has no value.", text, where)
		}
		name, setting := text[:at], strings.TrimLeft(text[at:], "= \t")
		switch lower := strings.ToLower(name); {
		case listed(proxyOptions, lower):
			s.add(proxyKey, lower+" "+setting)
		case listed(honouredOptions, lower):
			s.add(lower, strings.Trim(setting, `"`))
		case !listed(mootOptions, lower) && !isOff(strings.Trim(setting, `"`)):
			return unsupported(name, where)
		}
	}
	return nil
}

// userConfig is ~/.ssh/config, read on first use.
type userConfig struct {
	once   sync.Once
	parsed *ssh_config.Config
	err    error
}

func (u *userConfig) addTo(s optionSet, path, alias string) error {
	u.once.Do(func() {
		data, err := os.ReadFile(path)
		if err == nil {
			u.parsed, err = ssh_config.DecodeBytes(data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			u.err = fmt.Errorf("Cannot read %s: %w", path, err)
		}
	})
	if u.parsed == nil || u.err != nil {
		return u.err
	}
	for name := range strings.FieldsSeq(unsupportedOptions) {
		if text, _ := u.parsed.Get(alias, name); text != "" && !isOff(text) {
			return unsupported(name, path)
		}
	}
	for name := range strings.FieldsSeq(honouredOptions) {
		texts, err := u.parsed.GetAll(alias, name)
		if err != nil {
			return fmt.Errorf("Cannot read %s: %w", path, err)
		}
		s.add(name, texts...)
	}
	jump, _ := u.parsed.Get(alias, "proxyjump")
	command, _ := u.parsed.Get(alias, "proxycommand")
	switch {
	case jump != "" && command != "" && s[proxyKey] == nil: // the parser does not say which came first
		return fmt.Errorf("Both ProxyJump and ProxyCommand apply to %s in %s. Keep one of them.", alias, path)
	case jump != "":
		s.add(proxyKey, "proxyjump "+jump)
	case command != "":
		s.add(proxyKey, "proxycommand "+command)
	}
	return nil
}

// resolve merges the sources in the order in which Ansible gives them to OpenSSH.
func (c *Client) resolve(t Target) (*options, error) {
	s := optionSet{}
	if err := s.addArgs(t.LeadArgs); err != nil {
		return nil, err
	}
	if !t.HostKeyChecking {
		s.add("stricthostkeychecking", "no")
	}
	if t.Port != 0 {
		s.add("port", strconv.Itoa(t.Port))
	}
	s.add("identityfile", t.KeyFile)
	s.add("user", t.User)
	s.add("connecttimeout", strconv.Itoa(int(t.Timeout.Seconds())))
	if err := s.addArgs(t.Args); err != nil {
		return nil, err
	}
	if c.Home != "" {
		if err := c.config.addTo(s, filepath.Join(c.Home, ".ssh", "config"), t.Host); err != nil {
			return nil, err
		}
	}
	o, err := c.interpret(s, t.Host)
	o.jumps = t.jumps
	return o, err
}

func (c *Client) interpret(s optionSet, alias string) (*options, error) {
	var errs []error
	number := func(name, otherwise string) int {
		n, err := strconv.Atoi(s.first(name, otherwise))
		if err != nil || n < 0 {
			errs = append(errs, fmt.Errorf("The SSH option %s must be a number, not '%s'.", name, s.first(name, "")))
		}
		return n
	}
	methods := s.first("preferredauthentications", "publickey,password")
	o := &options{
		alias:          alias,
		host:           strings.ReplaceAll(s.first("hostname", alias), "%h", alias),
		user:           cmp.Or(s.first("user", ""), c.LocalUser),
		port:           number("port", "22"),
		timeout:        time.Duration(number("connecttimeout", "0")) * time.Second,
		identitiesOnly: !isOff(s.first("identitiesonly", "no")),
		useKeys:        !isOff(s.first("pubkeyauthentication", "yes")) && strings.Contains(methods, "publickey"),
		usePassword: !isOff(s.first("passwordauthentication", "yes")) &&
			(strings.Contains(methods, "password") || strings.Contains(methods, "keyboard-interactive")),
		strict:        strings.ToLower(s.first("stricthostkeychecking", "ask")),
		hostKeyAlias:  s.first("hostkeyalias", ""),
		aliveInterval: time.Duration(number("serveraliveinterval", "0")) * time.Second,
		aliveCount:    number("serveralivecountmax", "3"),
	}
	tokens := strings.NewReplacer("%%", "%", "%d", c.Home, "%h", o.host, "%n", alias, "%p", strconv.Itoa(o.port), "%r", o.user, "%u", c.LocalUser)
	expand := func(paths []string) (expanded []string) {
		for _, path := range paths {
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = "%d/" + rest
			}
			expanded = append(expanded, tokens.Replace(path))
		}
		return expanded
	}
	switch kind, proxy, _ := strings.Cut(s.first(proxyKey, ""), " "); {
	case strings.EqualFold(proxy, "none"):
	case kind == "proxyjump":
		o.proxyJump = tokens.Replace(strings.Trim(proxy, `"`))
	case kind == "proxycommand":
		o.proxyCommand = tokens.Replace(proxy)
	}
	o.identities = expand(s["identityfile"])
	o.userHostFiles = expand(strings.Fields(s.first("userknownhostsfile", "~/.ssh/known_hosts ~/.ssh/known_hosts2")))
	o.otherHostFiles = expand(strings.Fields(s.first("globalknownhostsfile", "/etc/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts2")))
	return o, errors.Join(errs...)
}
