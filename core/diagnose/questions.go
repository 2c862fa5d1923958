package diagnose

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"shevek/core/action"
	"shevek/core/delivery"
	"shevek/core/engine/task"
	"shevek/core/module/all"
	"shevek/core/playbook"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system/observe"
	"shevek/core/transport"
	"shevek/core/value"
)

// questions are what a failed task has touched, and how to ask about that.
type questions struct {
	host     string
	target   delivery.Target
	exchange int  // the place of the call that failed
	reached  bool // the task made a call

	down, refused Cause // why the connection failed, and why become did
	asLogin       bool
	// lessPrivileged says that the failing host was asked under become, and this one cannot be.
	lessPrivileged bool

	subjects
	facts []string
}

// subjects are the things to ask about.
type subjects struct {
	paths, users, groups, programs, packages, ports, names []string

	sudo, packaging, listeners, trust bool
}

const (
	maxSubjects      = 24 // of each kind
	maxSubjectLength = 300
)

func addSubject(list *[]string, subject string) {
	if subject != "" && len(subject) <= maxSubjectLength && len(*list) < maxSubjects && !slices.Contains(*list, subject) &&
		!strings.Contains(subject, secret.Placeholder) && !strings.ContainsAny(subject, "\x00\n") && subject[0] != '-' {
		*list = append(*list, subject)
	}
}

func (s *subjects) addPath(file string) {
	if path.IsAbs(file) && !observe.IsTemporary(file) && !byChance().MatchString(file) {
		addSubject(&s.paths, path.Clean(file))
	}
}

func (s *subjects) addProgram(name string) {
	if strings.Contains(name, "/") {
		s.addPath(name)
	}
	if patterns().program.MatchString(name) && !observe.IsTemporary(name) && !byChance().MatchString(name) {
		addSubject(&s.programs, name)
	}
	switch path.Base(name) {
	case "sudo":
		s.sudo = true
	case "apt", "apt-get", "dpkg", "dnf", "yum", "rpm", "apk":
		s.packaging = true
	case "systemctl", "service":
		s.listeners = true
	}
}

func (s *subjects) addPort(text string) {
	if port, err := strconv.ParseUint(text, 10, 16); err == nil && port > 0 {
		addSubject(&s.ports, fmt.Sprint(port))
	}
}

func (s *subjects) addName(host string) {
	if host != "" && strings.Trim(host, "0123456789.") != "" && !strings.Contains(host, ":") {
		addSubject(&s.names, host)
	}
}

type subjectPatterns struct{ url, path, port, account, owner, program, notFound, command *regexp.Regexp }

var patterns = sync.OnceValue(func() subjectPatterns {
	return subjectPatterns{
		url:      regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s'"<>]+`),
		path:     regexp.MustCompile(`(?:^|[\s'"‘=:(,<>\x60])(/[\w.+@/*-]*[\w*])`),
		port:     regexp.MustCompile(`(?i)(?:\bport[ =:]+|(?:localhost|\.\d+|\]):)(\d{1,5})\b`),
		account:  regexp.MustCompile(`(?i)\b(user|group):? ['"‘]?([a-z_][\w.-]*)`),
		owner:    regexp.MustCompile(`\bchown (?:-\S+ )*([\w.-]*)(?::([\w.-]+))?`),
		program:  regexp.MustCompile(`^(?:/[\w.+@/-]+|\w[\w.+-]*)$`),
		notFound: regexp.MustCompile(`([\w./+-]+): (?:command )?not found|executable "([\w.+-]+)"`),
		command:  regexp.MustCompile(`(?:^|[;|&(\x60\n])\s*(?:(?:\w+=\S*|sudo|exec|env|nohup|if|then|else|do|!)\s+)*([^\s;|&()\x60]+)`),
	}
})

// addText finds the paths, ports and hosts in a command or a message.
func (s *subjects) addText(text string) {
	const enough = 8 << 10
	p := patterns()
	text = p.url.ReplaceAllStringFunc(text[:min(len(text), enough)], func(address string) string {
		s.addURL(address)
		return ""
	})
	for _, match := range p.path.FindAllStringSubmatch(text, maxSubjects) {
		if !strings.Contains(match[1], secret.Placeholder) {
			before, _, isPattern := strings.Cut(match[1], "*")
			if isPattern {
				before = path.Dir(before)
			}
			s.addPath(before)
		}
	}
	for _, match := range p.port.FindAllStringSubmatch(text, maxSubjects) {
		s.addPort(match[1])
	}
}

func (s *subjects) addURL(address string) {
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	if u.Scheme == "file" {
		s.addPath(u.Path)
	}
	s.addName(u.Hostname())
	if host := u.Hostname(); host == "localhost" || host == "::1" || strings.HasPrefix(host, "127.") {
		s.addPort(cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme]))
	}
}

func (s *subjects) addError(text string) {
	p := patterns()
	s.addText(text)
	for _, match := range p.account.FindAllStringSubmatch(text, 4) {
		if strings.EqualFold(match[1], "user") {
			addSubject(&s.users, strings.TrimSuffix(match[2], "."))
		} else {
			addSubject(&s.groups, strings.TrimSuffix(match[2], "."))
		}
	}
	for _, match := range p.notFound.FindAllStringSubmatch(text, 4) {
		s.addProgram(match[1] + match[2])
	}
	s.listeners = s.listeners || strings.Contains(text, "in use")
	s.trust = s.trust || strings.Contains(strings.ToLower(text), "certificate")
}

func (s *subjects) addCommand(line, dir string) {
	p := patterns()
	for _, match := range p.command.FindAllStringSubmatch(line, maxSubjects) {
		program := match[1]
		if strings.Contains(program, "/") && !path.IsAbs(program) {
			program = path.Join(dir, program)
		}
		s.addProgram(program)
	}
	for _, match := range p.owner.FindAllStringSubmatch(line, 4) {
		addSubject(&s.users, match[1])
		addSubject(&s.groups, match[2])
	}
	s.sudo = s.sudo || indexWord(line, "sudo") >= 0
	s.addText(line)
}

// meaningOfName says what the option "name" means to a module, in the words of other modules' options.
func meaningOfName(module string) string {
	switch path.Ext("." + module)[1:] {
	case "apt", "dnf", "dnf5", "yum", "apk", "package", "dpkg_selections":
		return "package"
	case "service", "systemd", "systemd_service", "sysvinit":
		return "service"
	case "user":
		return "user"
	case "group":
		return "group"
	}
	return ""
}

func (s *subjects) addArguments(module string, args *value.Map, secrets *secret.Set) {
	meaning := meaningOfName(module)
	s.packaging = s.packaging || meaning == "package" || strings.HasPrefix(module, "apt_")
	for option, v := range args.All() {
		if option == "name" || option == "pkg" {
			option = meaning
		}
		if _, isNumber := v.(value.Int); isNumber {
			v = value.Str(value.Text(v))
		}
		if option == "argv" {
			text, _ := plain(v)
			v = value.Str(strings.ReplaceAll(strings.Trim(text, "[]"), ", ", " "))
		}
		eachText(option, v, func(option string, text value.String) {
			if !text.Is(value.Secret) && !secretName().MatchString(option) {
				s.addOption(option, secrets.Mask(text.Text), value.Field[value.String](args, "chdir").Text)
			}
		})
	}
}

func (s *subjects) addOption(option, text, dir string) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	switch option {
	case "content", "stdin", "line", "block", "body", "regexp", "replace", "key", "_original_basename":
	case "cmd", "_raw_params", "argv", "validate", "executable":
		s.addCommand(text, dir)
	case "owner", "user", "uid":
		addSubject(&s.users, text)
	case "group", "groups", "gid":
		for _, group := range words {
			addSubject(&s.groups, group)
		}
	case "package":
		for _, word := range words {
			name, _, _ := strings.Cut(word, "=")
			addSubject(&s.packages, strings.TrimRight(name, "<>"))
		}
	case "service":
		s.listeners = true
		name := strings.TrimSuffix(text, ".service")
		for _, file := range []string{"/etc/systemd/system/%s.service", "/usr/lib/systemd/system/%s.service", "/etc/init.d/%s", "/etc/default/%s"} {
			s.addPath(fmt.Sprintf(file, name))
		}
	case "port":
		s.addPort(text)
	case "host":
		s.addName(text)
	case "path", "dest", "src", "chdir", "home":
		s.addPath(text)
		if !path.IsAbs(text) {
			s.addText(text)
		}
	default:
		s.addText(text)
	}
}

// addObserved takes the latest steps first, since they are the nearest to the failure.
func (s *subjects) addObserved(log *observe.Log) {
	for _, step := range slices.Backward(log.Steps) {
		switch {
		case step.File != nil && !step.File.Extra && !observe.IsKernels(step.File.Path):
			s.addPath(step.File.Path)
			s.addPath(step.File.Real)
		case step.Change != nil:
			s.addPath(step.Change.Path)
		case step.Command != nil:
			s.addProgram(step.Command.Argv[0])
		case step.User != nil:
			addSubject(&s.users, step.User.Key)
		case step.Group != nil:
			addSubject(&s.groups, step.Group.Key)
		case step.Dial != "":
			s.addText(step.Dial)
		}
	}
}

// failedItem returns the first item that failed, or the whole result.
func failedItem(r *task.Result) *task.ItemResult {
	for _, item := range r.Items {
		if item.Result.Failed || item.Result.Unreachable {
			return item
		}
	}
	return &r.ItemResult
}

func messageOf(r action.Result) string {
	if r.Problem != nil {
		return r.Problem.Message()
	}
	return r.Msg()
}

// writtenText returns the texts in a task's arguments and conditions.
func writtenText(t *playbook.Task) string {
	var b strings.Builder
	if t != nil {
		eachText("", value.NewList(slices.Concat(t.Args, t.When, t.FailedWhen, t.Until)...), func(_ string, text value.String) {
			if !text.Is(value.Secret) {
				b.WriteString(text.Text + "\n")
			}
		})
	}
	return b.String()
}

// questionsAbout works out what to ask about a failed visit.
func questionsAbout(v *recording.Visit, item *task.ItemResult, secrets *secret.Set) *questions {
	q := &questions{host: v.Host, facts: factsNamed(writtenText(v.Info.Loaded))}
	exchanges := v.Exchanges()
	if len(exchanges) == 0 {
		return q
	}
	q.exchange = len(exchanges) - 1
	for i, x := range exchanges {
		retried := i+1 < len(exchanges) && value.Equal(exchanges[i+1].Call.Args, x.Call.Args)
		if (x.Err != nil || x.Result.Failed) && !retried {
			q.exchange = i
			break
		}
	}
	x := exchanges[q.exchange]
	q.reached = true
	q.target = x.Target
	q.asLogin = slices.ContainsFunc(exchanges, func(x recording.Exchange) bool { return !becomeWorked(x) })
	said := secrets.Mask(errorText(messageOf(item.Result), item.Result.Data))
	if transport.IsUnreachable(x.Err) && !strings.Contains(said, "temporary directory") { // to try again could take long, or lock the account
		q.down = causeOfDown(x.Err)
		return q
	}
	if q.asLogin && x.Target.Become.User != "" {
		q.refused = refusalIn(x.Err, said)
		q.sudo = x.Target.Become.Method == transport.Sudo
		addSubject(&q.users, x.Target.Become.User)
		q.addProgram(x.Target.Become.Method.String())
		q.addProgram("setfacl")
	}
	q.addCall(x, secrets)
	q.addArguments(v.Info.Action, item.Args, secrets)
	q.addError(said)
	if log, err := observe.Parse(secrets.Mask(x.Result.Observed)); err == nil && !x.Result.Data.Has("ansible_facts") {
		q.addObserved(log)
	}
	return q
}

func (s *subjects) addCall(x recording.Exchange, secrets *secret.Set) {
	if x.Kind == recording.RawCall {
		s.addCommand(secrets.Mask(value.Field[value.String](x.Call.Args, "line").Text), "")
		return
	}
	s.addPath(x.Call.Python)
	if x.Call.External != nil {
		s.addPath(x.Call.External.Interpreter)
	}
	s.addArguments(all.Modules().ShortName(x.Call.Name), x.Call.Args, secrets)
}

// becomeWorked reports whether a call is sure to have got as far as its own work.
func becomeWorked(x recording.Exchange) bool {
	data := x.Result.Data
	if x.Kind == recording.RawCall {
		return x.Err == nil && (value.Text(value.Field[value.Int](data, "rc")) == "0" || refusalIn(nil, errorText("", data)) == "" && x.Target.Become.Password == "")
	}
	return x.Err == nil && !x.Result.Aborted && !data.Has("module_stderr")
}

// refusalIn returns why become failed, or "" if the error is about something else.
func refusalIn(err error, said string) Cause {
	said = strings.ToLower(said)
	switch {
	case strings.Contains(said, "must have a tty"):
		return RequireTTY
	case strings.Contains(said, "failed to set permissions on the temporary files"):
		return NoSetfacl
	case strings.Contains(said, "a password is required"):
		return MissingPassword
	case !containsAny(said, []string{"sudo", "su:", "su password", "doas", "become", "privilege escalation", "not allowed to execute"}):
		return ""
	case err != nil:
		return causeOfRefusal(err)
	}
	return causeOfRefusal(fmt.Errorf("%s", said))
}

// isLike reports whether a host that has answered other has answered q.
func (q *questions) isLike(other *questions) bool {
	key := func(q *questions) string {
		return replaceWord(fmt.Sprint(q.subjects, q.down != "", q.refused != "", q.asLogin), q.host, ownName)
	}
	return key(q) == key(other)
}

// forHost returns the questions for a host that has passed with a call. Where that call has the
// host's own name in a subject, so does the question.
func (q *questions) forHost(host string, x recording.Exchange) *questions {
	var own subjects
	own.addCall(x, nil)
	theirs := *q
	translate := func(list, owns []string) (translated []string) {
		for _, subject := range list {
			if renamed := replaceWord(subject, q.host, host); slices.Contains(owns, renamed) {
				subject = renamed
			}
			translated = append(translated, subject)
		}
		return translated
	}
	theirs.target = x.Target
	theirs.paths = translate(q.paths, own.paths)
	theirs.users = translate(q.users, own.users)
	theirs.groups = translate(q.groups, own.groups)
	return &theirs
}
