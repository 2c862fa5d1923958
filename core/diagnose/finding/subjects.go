package finding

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

	"shevek/core/module/all"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// Subjects are the things to ask about.
type Subjects struct {
	paths, users, groups, programs, packages, ports, names []string

	blamed []string // the paths that the error names

	sudo, packaging, listeners, trust bool
}

// The bounds of Subjects.
const (
	maxSubjects      = 24 // of each kind
	MaxSubjectLength = 300
)

func addSubject(list *[]string, subject string) {
	if subject != "" && len(subject) <= MaxSubjectLength && len(*list) < maxSubjects && !slices.Contains(*list, subject) &&
		!strings.Contains(subject, secret.Placeholder) && !strings.ContainsAny(subject, "\x00\n") && subject[0] != '-' {
		*list = append(*list, subject)
	}
}

// AddBecome adds what become by a program needs, in order to reach a user.
func (s *Subjects) AddBecome(program, user string) {
	addSubject(&s.users, user)
	s.addProgram(program)
	s.addProgram("setfacl")
}

// Packages returns those that the task names.
func (s Subjects) Packages() []string { return s.packages }

// Renamed returns the subjects of the host from as they are for the host to. That is only where
// own, the subjects of its call, has the other name.
func (s Subjects) Renamed(from, to string, own Subjects) Subjects {
	translate := func(list, owns []string) (translated []string) {
		for _, subject := range list {
			if renamed := ReplaceWord(subject, from, to); slices.Contains(owns, renamed) {
				subject = renamed
			}
			translated = append(translated, subject)
		}
		return translated
	}
	s.paths = translate(s.paths, own.paths)
	s.blamed = translate(s.blamed, own.paths)
	s.users = translate(s.users, own.users)
	s.groups = translate(s.groups, own.groups)
	return s
}

func (s *Subjects) addPath(file string) {
	if path.IsAbs(file) && !observe.IsTemporary(file) && !ByChance().MatchString(file) {
		addSubject(&s.paths, path.Clean(file))
	}
}

func (s *Subjects) addProgram(name string) {
	if strings.Contains(name, "/") {
		s.addPath(name)
	}
	if patterns().program.MatchString(name) && !observe.IsTemporary(name) && !ByChance().MatchString(name) {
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

func (s *Subjects) addPort(text string) {
	if port, err := strconv.ParseUint(text, 10, 16); err == nil && port > 0 {
		addSubject(&s.ports, fmt.Sprint(port))
	}
}

func (s *Subjects) addName(host string) {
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
func (s *Subjects) addText(text string) {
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

func (s *Subjects) addURL(address string) {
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

// AddError adds what an error names.
func (s *Subjects) AddError(text string) {
	p := patterns()
	s.addText(text)
	var named Subjects
	named.addText(text)
	s.blamed = named.paths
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

func (s *Subjects) addCommand(line, dir string) {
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
	s.sudo = s.sudo || IndexWord(line, "sudo") >= 0
	s.addText(line)
}

// MeaningOfName says what the option "name" means to a module, in the words of other modules' options.
func MeaningOfName(module string) string {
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

// AddArguments adds what a module's arguments name, but for secrets.
func (s *Subjects) AddArguments(module string, args *value.Map, secrets *secret.Set) {
	meaning := MeaningOfName(module)
	s.packaging = s.packaging || meaning == "package" || strings.HasPrefix(module, "apt_")
	for option, v := range args.All() {
		if option == "name" || option == "pkg" {
			option = meaning
		}
		if _, IsNumber := v.(value.Int); IsNumber {
			v = value.Str(value.Text(v))
		}
		if option == "argv" {
			var words []string
			EachText(option, v, func(_ string, word value.String) {
				if !word.Is(value.Secret) {
					words = append(words, word.Text)
				}
			})
			v = value.Str(strings.Join(words, " "))
		}
		EachText(option, v, func(option string, text value.String) {
			if !text.Is(value.Secret) && !SecretName().MatchString(option) {
				s.addOption(option, secrets.Mask(text.Text), value.Field[value.String](args, "chdir").Text)
			}
		})
	}
}

func (s *Subjects) addOption(option, text, dir string) {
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

// AddObserved takes the latest steps first, since they are the nearest to the failure.
func (s *Subjects) AddObserved(log *observe.Log) {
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

// AddCall adds what a call names.
func (s *Subjects) AddCall(x recording.Exchange, secrets *secret.Set) {
	if x.Kind == recording.RawCall {
		s.addCommand(secrets.Mask(value.Field[value.String](x.Call.Args, "line").Text), "")
		return
	}
	s.addPath(x.Call.Python)
	if x.Call.External != nil {
		s.addPath(x.Call.External.Interpreter)
	}
	s.AddArguments(all.Modules().ShortName(x.Call.Name), x.Call.Args, secrets)
}
