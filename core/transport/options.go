package transport

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"shevek/core/transport/sshconfig"
)

// options is how to make one connection, once every source has had its say.
type options struct {
	target     Target
	args       []string // for OpenSSH's client
	configFile string   // of -F
	// needsOpenSSH names what our client cannot do, or is "".
	needsOpenSSH string
	ahead        bool // no task is waiting for it yet
	persistence  persistence
	unkept       bool             // the keeper cannot take it
	written      []sshconfig.Line // the options that won, if it is to be kept
	jump         *options         // of proxyJump's last host, once they have been needed

	// Of the latest attempt.
	addresses  []netip.Addr // of host, if this machine has to find them
	lookupErr  error
	crowded    bool // so many of our logins were in progress that one sshd might refuse more
	turnedAway bool // the server hung up before it gave its version

	host, user              string
	port                    int
	network, bindAddress    string
	timeout                 time.Duration
	attempts                int
	tcpKeepAlive            bool
	aliveInterval           time.Duration
	aliveCount              int
	proxyJump, proxyCommand string // at most one is set
	controlPath             string // where the user may keep a master connection of their own
	algorithms              algorithms

	methods        []string // of logging in, in order
	identities     []string
	usualKeys      bool // identities are OpenSSH's default files
	certificates   []string
	identitiesOnly bool
	agent          string // a socket, or ""
	keychain       bool
	delegates      bool // Kerberos credentials
	batch          bool // nobody is asked anything
	prompts        int

	strict                        string // StrictHostKeyChecking: yes, no, ask or accept-new
	userHostFiles, otherHostFiles []string
	hostKeyAlias                  string
	hashHosts                     bool
	minRSABits                    int

	env          [][2]string // name and value
	forwardAgent string      // a socket, or ""
	forwardX11   bool
}

// resolve merges the inventory's settings with OpenSSH's files. As under Ansible, a
// fault in those makes the host unreachable.
func (c *Client) resolve(ctx context.Context, t Target) (*options, error) {
	return c.resolveAs(ctx, t, false)
}

// resolveAs runs no program of Match exec for a login that is made ahead, and fails instead.
func (c *Client) resolveAs(ctx context.Context, t Target, ahead bool) (*options, error) {
	read := c.Peek
	if !ahead {
		read = func(args []string, host string) (*sshconfig.Config, error) { return c.Resolve(ctx, args, host) }
	}
	t, err := t.withoutURI()
	if err != nil {
		return nil, err
	}
	args, err := t.args()
	if err != nil {
		return nil, err
	}
	config, err := read(args, t.Host)
	if err != nil {
		return nil, &UnreachableError{Reason: err.Error()}
	}
	r := &optionReader{Config: config, client: c}
	hasDisplay := c.getenv("DISPLAY") != "" && t.jumps == 0
	o := &options{target: t, args: args, ahead: ahead, configFile: config.File, needsOpenSSH: beyondUs(config, hasDisplay)}
	o.forwardX11 = r.flag("forwardx11", false) && hasDisplay
	r.route(o)
	r.login(o)
	r.hostKeys(o)
	r.session(o)
	r.sharing(o)
	if t.Executable != "" && t.Executable != "ssh" {
		o.needsOpenSSH = "ssh_executable"
	}
	if r.err != nil && o.needsOpenSSH == "" {
		return nil, &UnreachableError{Reason: r.err.Error()}
	}
	return o, nil
}

func (c *Client) getenv(name string) string {
	text, _ := c.LookupEnv(name)
	return text
}

// optionReader gives options their types, and keeps the first error.
type optionReader struct {
	*sshconfig.Config
	client *Client
	err    error
}

func (r *optionReader) route(o *options) {
	o.host = r.Host()
	o.user = r.User()
	o.port = r.number("port", 22)
	if l, ok := r.Get("user"); ok && l.Where != sshconfig.CommandLine {
		o.user = r.newlyExpanded(o.user)
	}
	if o.port == 0 || o.port > 65535 {
		r.refuse("port", "a number from 1 to 65535")
	}
	o.network = map[string]string{"any": "tcp", "inet": "tcp4", "inet6": "tcp6"}[r.choice("addressfamily", "any inet inet6")]
	o.bindAddress = r.Word("bindaddress", "")
	o.tcpKeepAlive = r.flag("tcpkeepalive", true)
	o.timeout = r.duration("connecttimeout", o.target.Timeout)
	o.attempts = r.number("connectionattempts", 1)
	o.aliveInterval = r.duration("serveraliveinterval", 0)
	o.aliveCount = r.number("serveralivecountmax", 3)
	switch l, _ := r.Get("proxyjump", "proxycommand"); {
	case l.Key == "" || strings.EqualFold(l.Words[0], "none"):
	case l.Key == "proxyjump":
		o.proxyJump = r.tokens(l.Words[0])
	default:
		o.proxyCommand = r.tokens(l.Text)
	}
	var lacking string
	o.algorithms, lacking = chooseAlgorithms(r.Config)
	o.needsOpenSSH = cmp.Or(o.needsOpenSSH, lacking)
}

func (r *optionReader) login(o *options) {
	enabled := map[string]bool{
		gssapiMethod:      r.flag("gssapiauthentication", false),
		publicKeyMethod:   r.choice("pubkeyauthentication", "yes no unbound host-bound") != "no",
		interactiveMethod: r.flag("kbdinteractiveauthentication", true),
		passwordMethod:    r.flag("passwordauthentication", true),
	}
	// A given password goes first to the method that asks nothing else.
	order := r.Word("preferredauthentications", strings.Join([]string{gssapiMethod, publicKeyMethod, passwordMethod, interactiveMethod}, ","))
	o.methods = slices.DeleteFunc(strings.Split(order, ","), func(method string) bool { return !enabled[method] })
	files := r.List("identityfile")
	o.usualKeys = files == nil
	if o.usualKeys && r.client.Home != "" {
		files = []string{"~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ecdsa_sk", "~/.ssh/id_ed25519", "~/.ssh/id_ed25519_sk"}
	}
	o.identities = r.paths(files)
	o.certificates = r.paths(r.List("certificatefile"))
	o.identitiesOnly = r.flag("identitiesonly", false)
	o.agent = r.socket(r.Word("identityagent", "SSH_AUTH_SOCK"))
	o.keychain = r.flag("usekeychain", false)
	o.delegates = r.flag("gssapidelegatecredentials", false)
	o.batch = r.flag("batchmode", false)
	o.prompts = r.number("numberofpasswordprompts", 3)
}

func (r *optionReader) hostKeys(o *options) {
	files := func(key string, usual ...string) []string {
		if l, ok := r.Get(key); ok {
			usual = l.Words
		}
		return r.paths(usual)
	}
	o.strict = r.choice("stricthostkeychecking", "ask yes no off accept-new")
	if o.strict == "off" {
		o.strict = "no"
	}
	o.userHostFiles = files("userknownhostsfile", "~/.ssh/known_hosts", "~/.ssh/known_hosts2")
	o.otherHostFiles = files("globalknownhostsfile", "/etc/ssh/ssh_known_hosts", "/etc/ssh/ssh_known_hosts2")
	o.hostKeyAlias = r.Word("hostkeyalias", "")
	o.hashHosts = r.flag("hashknownhosts", false)
	o.minRSABits = r.number("requiredrsasize", 1024)
}

func (r *optionReader) session(o *options) {
	switch forward := r.Word("forwardagent", "no"); {
	case listed("yes true", strings.ToLower(forward)):
		o.forwardAgent = o.agent
	case !isOff(forward):
		o.forwardAgent = r.socket(forward)
	}
	sent := r.List("sendenv")
	for _, entry := range r.client.Env {
		name, text, _ := strings.Cut(entry, "=")
		if slices.ContainsFunc(sent, func(pattern string) bool { return sshconfig.Match(pattern, name) }) {
			o.env = append(o.env, [2]string{name, text})
		}
	}
	set, _ := r.Get("setenv")
	for _, entry := range slices.Backward(set.Words) { // the server keeps the last, and the first must win
		name, text, ok := strings.Cut(entry, "=")
		if !ok {
			r.refuse("setenv", "NAME=VALUE")
		}
		o.env = append(o.env, [2]string{name, r.newlyExpanded(text)})
	}
}

func (r *optionReader) refuse(key, want string) {
	l, _ := r.Get(key)
	r.err = cmp.Or(r.err, l.Errorf("%s must be %s, not '%s'.", l.Name, want, l.Text))
}

// choice returns one of the words of choices, the first if the option is not set.
func (r *optionReader) choice(key, choices string) string {
	usual, _, _ := strings.Cut(choices, " ")
	word := strings.ToLower(r.Word(key, usual))
	word = cmp.Or(map[string]string{"true": "yes", "false": "no"}[word], word)
	if !listed(choices, word) {
		r.refuse(key, "one of "+strings.ReplaceAll(choices, " ", ", "))
	}
	return word
}

func (r *optionReader) flag(key string, usual bool) bool {
	if usual {
		return r.choice(key, "yes no") == "yes"
	}
	return r.choice(key, "no yes") == "yes"
}

func (r *optionReader) number(key string, usual int) int {
	n, err := strconv.Atoi(r.Word(key, strconv.Itoa(usual)))
	if err != nil || n < 0 {
		r.refuse(key, "a number")
	}
	return n
}

func (r *optionReader) duration(key string, usual time.Duration) time.Duration {
	text := r.Word(key, "none")
	if text == "none" {
		return usual
	}
	d, err := parseTime(text)
	if err != nil {
		r.refuse(key, "a time, such as 30 or 1m30s")
	}
	return d
}

// parseTime reads numbers, each with one of the units s, m, h, d and w. The last needs none.
func parseTime(text string) (total time.Duration, err error) {
	units := map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
	for text = strings.ToLower(text); text != ""; {
		rest := strings.TrimLeft(text, "0123456789")
		n, err := strconv.Atoi(text[:len(text)-len(rest)])
		unit := units[(rest + "s")[0]]
		if err != nil || unit == 0 {
			return 0, errors.New("not a time")
		}
		total += time.Duration(n) * unit
		text = rest[min(1, len(rest)):]
	}
	return total, nil
}

func (r *optionReader) tokens(text string) string {
	text, err := r.Tokens(text)
	r.err = cmp.Or(r.err, err)
	return text
}

// newlyExpanded is for a value that has tokens only since OpenSSH 10, and may hold a plain %.
func (r *optionReader) newlyExpanded(text string) string {
	if expanded, err := r.Expand(text); err == nil {
		return expanded
	}
	return text
}

func (r *optionReader) paths(written []string) (paths []string) {
	for _, text := range written {
		if !strings.EqualFold(text, "none") {
			path, err := r.Path(text)
			paths = append(paths, path)
			r.err = cmp.Or(r.err, err)
		}
	}
	return paths
}

// socket reads a value of IdentityAgent or ForwardAgent.
func (r *optionReader) socket(text string) string {
	switch {
	case text == "SSH_AUTH_SOCK":
		return r.client.AgentSocket
	case strings.HasPrefix(text, "$") && !strings.HasPrefix(text, "${"):
		return r.client.getenv(text[1:])
	}
	return strings.Join(r.paths([]string{text}), "")
}
