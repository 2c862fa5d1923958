package machine

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"shevek/simnode/internal/simutil"
)

// SudoersFile is sudo's main file.
const SudoersFile = "/etc/sudoers"

// policy is what sudoers says: Defaults lines, aliases and rules, in order.
type policy struct {
	defaults []sudoDefault
	rules    []sudoRule
	aliases  map[string][]string
}

// sudoDefault is one setting of a Defaults line.
type sudoDefault struct {
	scope       byte // 0, or the character after Defaults: ':' for users, '>' for targets, '@' for hosts, '!' for commands
	of          []string
	name, value string
	On          bool
}

// sudoRule allows, or with a leading ! forbids, one command.
type sudoRule struct {
	users, hosts, targets []string
	command               string
	noPassword            bool
}

// CheckSudoers returns the first line of text that the simulator's sudo cannot read.
func CheckSudoers(text string) error {
	return new(policy).read(text, func(string, bool) {})
}

// read adds the lines of one file, and returns the first that is wrong. As in sudo, the
// others still count. include is given each file or folder that the text includes.
func (p *policy) read(text string, include func(name string, folder bool)) (err error) {
	number := 0
	pending := ""
	for line := range strings.Lines(text) {
		number++
		if start, continued := strings.CutSuffix(strings.TrimRight(line, "\n"), `\`); continued {
			pending += start + " "
			continue
		}
		line = strings.TrimSpace(pending + line)
		pending = ""
		words := strings.Fields(line)
		if len(words) == 2 && slices.Contains([]string{"@include", "#include", "@includedir", "#includedir"}, words[0]) {
			include(words[1], strings.HasSuffix(words[0], "dir"))
			continue
		}
		line = withoutComment(line)
		if line != "" && !p.readLine(line) && err == nil {
			err = fmt.Errorf("line %d has a syntax error: %s", number, line)
		}
	}
	return err
}

// withoutComment keeps a # that starts a user's id.
func withoutComment(line string) string {
	for i := range len(line) {
		if line[i] == '#' && (i+1 == len(line) || line[i+1] < '0' || line[i+1] > '9') {
			return strings.TrimSpace(line[:i])
		}
	}
	return line
}

// commaList splits at the commas that are outside quotes and parentheses.
func commaList(text string) (items []string) {
	start := 0
	quoted := false
	depth := 0
	for i, c := range text + "," {
		switch {
		case c == '"':
			quoted = !quoted
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ',' && !quoted && depth == 0 && (i == 0 || text[i-1] != '\\'):
			items = append(items, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	return items
}

// cutList returns the names with commas between that start text, and the rest.
func cutList(text string) (names []string, rest string) {
	words := strings.Fields(strings.ReplaceAll(text, "\t", " "))
	n := min(1, len(words))
	for n < len(words) && (strings.HasSuffix(words[n-1], ",") || strings.HasPrefix(words[n], ",")) {
		n++
	}
	return commaList(strings.Join(words[:n], "")), strings.Join(words[n:], " ")
}

func (p *policy) readLine(line string) bool {
	if rest, ok := strings.CutPrefix(line, "Defaults"); ok && rest != "" && strings.Contains(":>@! \t", rest[:1]) {
		return p.readDefaults(rest)
	}
	left, right, ok := strings.Cut(line, "=")
	users, hosts := cutList(left)
	if !ok || len(users) == 0 || hosts == "" || strings.TrimSpace(right) == "" {
		return false
	}
	if strings.HasSuffix(users[0], "_Alias") {
		if p.aliases == nil {
			p.aliases = map[string][]string{}
		}
		p.aliases[hosts] = commaList(right)
		return true
	}
	rule := sudoRule{users: users, targets: []string{"root"}}
	rule.hosts, hosts = cutList(hosts)
	if hosts != "" {
		return false
	}
	var rules []sudoRule
	for _, item := range commaList(right) {
		if !rule.readCommand(item) {
			return false
		}
		rules = append(rules, rule)
	}
	p.rules = append(p.rules, rules...)
	return len(rules) > 0
}

// readCommand reads [(TARGETS)] [TAG:]... COMMAND. Targets and tags carry over to the next.
func (r *sudoRule) readCommand(item string) bool {
	if targets, rest, ok := strings.Cut(item, ")"); ok && item[0] == '(' {
		users, _, _ := strings.Cut(targets[1:], ":")
		r.targets = commaList(users)
		item = strings.TrimSpace(rest)
	}
	for {
		tag, rest, _ := strings.Cut(item, ":")
		tag = strings.TrimSpace(tag)
		if !slices.Contains([]string{"PASSWD", "SETENV", "EXEC", "LOG_INPUT", "LOG_OUTPUT", "MAIL", "FOLLOW"}, strings.TrimPrefix(tag, "NO")) {
			break
		}
		item = strings.TrimSpace(rest)
		if strings.HasSuffix(tag, "PASSWD") {
			r.noPassword = tag == "NOPASSWD"
		}
	}
	r.command = item
	name := strings.TrimLeft(item, "! ")
	return name != "" && (name[0] == '/' || strings.HasPrefix(name, "sudoedit") || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "")
}

func (p *policy) readDefaults(rest string) bool {
	var d sudoDefault
	if rest[0] != ' ' && rest[0] != '\t' {
		d.scope = rest[0]
		d.of, rest = cutList(rest[1:])
	}
	settings := commaList(rest)
	for _, setting := range settings {
		name, text, _ := strings.Cut(setting, "=")
		d.name = strings.Trim(name, "!+- \t")
		d.value = strings.Trim(text, "\" \t")
		d.On = !strings.HasPrefix(name, "!")
		if d.name == "" || strings.Trim(d.name, "abcdefghijklmnopqrstuvwxyz_") != "" {
			return false
		}
		p.defaults = append(p.defaults, d)
	}
	return len(settings) > 0
}

// SudoRequest is what someone asks of sudo.
type SudoRequest struct {
	Caller, Target []string // each name that stands for the user: NAME, #UID and %GROUP
	Host           string
	Command        []string // starting with the program's path
	Real           func(path string) string
}

// matches reports whether a list takes something. The last item that fits decides.
func (p *policy) matches(list []string, fits func(item string) bool) bool {
	allowed, _ := p.decide(list, fits, 0)
	return allowed
}

func (p *policy) decide(list []string, fits func(string) bool, depth int) (allowed, decided bool) {
	const maxAliasDepth = 4
	for _, item := range slices.Backward(list) {
		name := strings.TrimLeft(item, "! ")
		allowed = true
		decided = name == "ALL" || fits(name)
		if members, isAlias := p.aliases[name]; isAlias && depth < maxAliasDepth {
			allowed, decided = p.decide(members, fits, depth+1)
		}
		if decided {
			return allowed == (name == item), true
		}
	}
	return false, false
}

func (q SudoRequest) isCaller(name string) bool { return slices.Contains(q.Caller, name) }

func (q SudoRequest) isTarget(name string) bool { return slices.Contains(q.Target, name) }

func (q SudoRequest) isHost(name string) bool {
	short, _, _ := strings.Cut(q.Host, ".")
	return simutil.Wildcard(name, q.Host) || simutil.Wildcard(name, short)
}

func (q SudoRequest) isCommand(written string) bool {
	file, args, limited := strings.Cut(written, " ")
	if strings.HasSuffix(file, "/") {
		file += "*"
	}
	fits, _ := path.Match(q.Real(file), q.Real(q.Command[0]))
	return fits && (!limited || simutil.Wildcard(strings.Trim(args, `"`), strings.Join(q.Command[1:], " ")))
}

// Setting returns the last Defaults entry of a name that applies, if there is one.
func (p *policy) Setting(name string, q SudoRequest) (sudoDefault, bool) {
	scopes := map[byte]func(string) bool{':': q.isCaller, '>': q.isTarget, '@': q.isHost, '!': q.isCommand}
	for _, d := range slices.Backward(p.defaults) {
		if d.name == name && (d.scope == 0 || p.matches(d.of, scopes[d.scope])) {
			return d, true
		}
	}
	return sudoDefault{}, false
}

// verdict is sudoers' answer to a request.
type verdict struct {
	Listed, Allowed, NeedsPassword bool
}

// Judge answers a request.
func (p *policy) Judge(q SudoRequest) verdict {
	v := verdict{NeedsPassword: true}
	for _, rule := range p.rules {
		if !p.matches(rule.users, q.isCaller) {
			continue
		}
		v.Listed = true
		if allowed, decided := p.decide([]string{rule.command}, q.isCommand, 0); decided && p.matches(rule.hosts, q.isHost) && p.matches(rule.targets, q.isTarget) {
			v.Allowed = allowed
			v.NeedsPassword = !rule.noPassword
		}
	}
	if d, set := p.Setting("authenticate", q); set && !d.On {
		v.NeedsPassword = false
	}
	return v
}

// List returns the caller's rules as sudo -l prints them, and whether it must give its password to see them.
func (p *policy) List(q SudoRequest) (rules []string, needsPassword bool) {
	needsPassword = true
	for _, rule := range p.rules {
		if p.matches(rule.users, q.isCaller) && p.matches(rule.hosts, q.isHost) {
			rules = append(rules, "("+strings.Join(rule.targets, ", ")+") "+simutil.Pick(rule.noPassword, "NOPASSWD: ", "")+rule.command)
			needsPassword = needsPassword && !rule.noPassword
		}
	}
	return rules, needsPassword
}

// Sudoers reads the machine's policy afresh, as sudo does.
func (m *Machine) Sudoers() *policy {
	const maxFiles, maxSize = 256, 1 << 20
	p := new(policy)
	files := 0
	var include func(name string, folder bool)
	include = func(name string, folder bool) {
		if !path.IsAbs(name) {
			name = "/etc/" + name
		}
		if folder {
			names, _ := m.Root.List(name)
			for _, entry := range names {
				if !strings.Contains(entry, ".") && !strings.HasSuffix(entry, "~") {
					include(name+"/"+entry, false)
				}
			}
			return
		}
		if info, err := m.Root.Stat(name, true); err != nil || info.UID != 0 || info.Perm&0o002 != 0 || info.Perm&0o020 != 0 && info.GID != 0 {
			return // sudo passes over a file that others than root may write
		}
		data, _ := m.Root.ReadFile(name)
		files++
		if files <= maxFiles && len(data) <= maxSize {
			_ = p.read(string(data), include) // sudo goes on without a line that it cannot read
		}
	}
	include(SudoersFile, false)
	return p
}
