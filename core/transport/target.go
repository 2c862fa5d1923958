package transport

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"shevek/core/python/shlex"
)

// Target is an SSH server and how to log in to it, as the inventory gives them.
// Equal targets share a connection.
type Target struct {
	Host            string
	Port            int    // 0 leaves it to the SSH options
	User            string // "" leaves it to the SSH options
	Password        string
	PasswordPrompt  string // part of the question that Password answers; "" for the usual
	KeyFile         string
	PKCS11Provider  string
	LeadArgs        string // ssh_args, in the form of OpenSSH's command line; they beat the fields here
	Args            string // the other options, which do not
	Executable      string // OpenSSH's client; anything but "" and "ssh" is always used
	ControlPath     string // control_path, in which %(directory)s is ControlDir
	ControlDir      string // control_path_dir
	HostKeyChecking bool
	Timeout         time.Duration
	Retries         int // further tries after a failure to connect

	jumps       int         // how many hosts lie behind this one on the way to a node
	persistence persistence // of a jump host, which is that of the host behind it
}

const uriScheme = "ssh://"

// parseDestination reads [ssh://][USER@]HOST[:PORT].
func parseDestination(text string) (_ *url.URL, ok bool) {
	u, err := url.Parse(uriScheme + strings.TrimPrefix(text, uriScheme))
	return u, err == nil && u.Hostname() != "" && strings.Trim(u.Path, "/") == ""
}

// withoutURI takes a Host that is a URI apart. As in OpenSSH, its user and port give way to all options of the command line.
func (t Target) withoutURI() (Target, error) {
	if !strings.HasPrefix(t.Host, uriScheme) {
		return t, nil
	}
	u, ok := parseDestination(t.Host)
	if !ok {
		return t, &UnreachableError{Reason: "An address that starts with ssh:// must be ssh://[USER@]HOST[:PORT]."}
	}
	t.Host = u.Hostname()
	if user := u.User.Username(); user != "" {
		t.Args += " -l " + shlex.Quote(user)
	}
	if u.Port() != "" {
		t.Args += " -o Port=" + u.Port()
	}
	return t, nil
}

// args returns the options that Ansible would give to ssh, in its order.
func (t Target) args() ([]string, error) {
	args, err := shlex.Split(t.LeadArgs)
	rest, restErr := shlex.Split(t.Args)
	if err != nil || restErr != nil {
		return nil, errors.New("Cannot read ssh_args, ssh_common_args or ssh_extra_args: a quote is not closed.")
	}
	add := func(when bool, options ...string) {
		for _, option := range options {
			if when {
				args = append(args, "-o", option)
			}
		}
	}
	quoted := func(s string) string { return strings.ReplaceAll(strings.ReplaceAll(s, `\`, `\\`), `"`, `\"`) }
	add(t.PKCS11Provider != "", "KbdInteractiveAuthentication=no", "PreferredAuthentications=publickey", "PasswordAuthentication=no",
		`PKCS11Provider="`+quoted(t.PKCS11Provider)+`"`)
	add(!t.HostKeyChecking, "StrictHostKeyChecking=no")
	add(t.Port != 0, "Port="+strconv.Itoa(t.Port))
	add(t.KeyFile != "", `IdentityFile="`+quoted(t.KeyFile)+`"`)
	add(t.Password == "" && t.jumps == 0, "KbdInteractiveAuthentication=no",
		"PreferredAuthentications=gssapi-with-mic,gssapi-keyex,hostbased,publickey", "PasswordAuthentication=no")
	add(t.User != "", `User="`+quoted(t.User)+`"`)
	add(t.jumps == 0, "ConnectTimeout="+strconv.Itoa(int(t.Timeout.Seconds())))
	args = append(args, rest...)
	add(t.Password != "", "NumberOfPasswordPrompts=1")
	return args, nil
}

// passwordPrompt is part of the question that t.Password answers.
func (t Target) passwordPrompt() string {
	switch {
	case t.PasswordPrompt != "":
		return t.PasswordPrompt
	case t.PKCS11Provider != "":
		return "Enter PIN for"
	}
	return "assword"
}
