package console

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"shevek/core/action"
	"shevek/core/doc"
	"shevek/core/engine/connection"
	"shevek/core/inventory"
	"shevek/core/module/argspec"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/value"
)

// command is a line that the console obeys itself.
type command struct {
	names    []string
	argument string
	usage    string
	run      func(s *session, argument string) error
}

func commands() []command {
	return []command{
		{[]string{"cd"}, "[PATTERN]", "choose the hosts", (*session).changeHosts},
		{[]string{"list"}, "[groups]", "list the chosen hosts, or all groups", (*session).list},
		{[]string{"forks", "serial"}, "N", "work on at most N hosts at once", (*session).setForks},
		{[]string{"become"}, "yes|no", "run tasks as another user", switchOf("become", "")},
		{[]string{"become_user"}, "USER", "become this user", wordOf("become_user")},
		{[]string{"become_method"}, "METHOD", "become by sudo, su or doas", (*session).setBecomeMethod},
		{[]string{"remote_user"}, "USER", "log in as this user", wordOf("remote_user")},
		{[]string{"check"}, "yes|no", "change nothing, and report what would change", switchOf("check_mode", "check mode")},
		{[]string{"diff"}, "yes|no", "show the differences in the files that change", switchOf("diff", "diff mode")},
		{[]string{"timeout"}, "SECONDS", "fail a task that takes longer; 0 for no limit", (*session).setTimeout},
		{[]string{"verbosity"}, "N", "say as much as -v given N times", (*session).setVerbosity},
		{[]string{"help", "?"}, "[MODULE]", "list these commands, or the options of a module", (*session).help},
		{[]string{"exit", "EOF"}, "", "leave, as Ctrl-D does", func(*session, string) error { return io.EOF }},
	}
}

func (s *session) changeHosts(pattern string) error {
	if pattern == "/" || pattern == "*" {
		pattern = "all"
	}
	if err := s.checkExclusions(pattern); err != nil {
		return err
	}
	return s.choose(cmp.Or(pattern, "*"))
}

// checkExclusions refuses a misspelt !NAME, with which the next command would reach the hosts that it was to spare.
func (s *session) checkExclusions(pattern string) error {
	for _, term := range inventory.ParsePattern(pattern) {
		name, excludes := strings.CutPrefix(term, "!")
		if !excludes || s.Inventory.Groups().Has(name) {
			continue
		}
		hosts, err := s.Inventory.Select(inventory.Pattern{name}, nil)
		if err != nil {
			return err
		} else if len(hosts) == 0 {
			return value.Problemf(nil, "No host or group matches '%s', so it excludes nothing.", name).WithRemedy(value.DidYouMean(name, s.groupNames()))
		}
	}
	return nil
}

// choose keeps the hosts as they were if pattern matches none.
func (s *session) choose(pattern string) error {
	hosts, err := s.CheckLimit(inventory.ParsePattern(pattern))
	if err == nil && (len(hosts) == 0 && pattern != "all" || len(inventory.ParsePattern(pattern)) == 0) {
		err = value.Problemf(nil, "No host matches '%s'.", pattern).WithRemedy("'list groups' shows the groups.")
	}
	if err == nil {
		s.pattern = pattern
		s.hosts = hosts
	}
	return err
}

func (s *session) groupNames() []string {
	return slices.Sorted(slices.Values(s.Inventory.Groups().Names()))
}

func (s *session) list(what string) error {
	switch what {
	case "groups":
		s.say(strings.Join(s.groupNames(), "\n"))
	case "":
		s.say(strings.Join(value.Texts(inventory.HostNames(s.hosts)), "\n"))
	default:
		return value.Problemf(nil, "Cannot list '%s'.", what).WithRemedy("Write 'list' or 'list groups'.")
	}
	return nil
}

// switchOf sets a keyword that is on or off. With a title, it says so.
func switchOf(keyword, title string) func(*session, string) error {
	return func(s *session, word string) error {
		on, known := value.ParseBool(value.Str(word))
		if !known {
			return value.Problemf(nil, "'%s' is neither yes nor no, so %s stays as it was.", word, keyword)
		}
		s.keywords.Set(keyword, value.Bool(on))
		if title != "" {
			s.say(title + " changed to " + value.Text(value.Bool(on)))
		}
		return nil
	}
}

func wordOf(keyword string) func(*session, string) error {
	return func(s *session, word string) error {
		if len(strings.Fields(word)) != 1 {
			return value.Problemf(nil, "%s needs one word after it.", keyword)
		}
		s.keywords.Set(keyword, value.Str(word))
		return nil
	}
}

func (s *session) setBecomeMethod(method string) error {
	if err := connection.CheckBecomeMethod(method); err != nil {
		return err
	}
	return wordOf("become_method")(s, method)
}

func number(name, word string, least int) (int, error) {
	n, err := strconv.Atoi(word)
	if err != nil || n < least {
		return 0, value.Problemf(nil, "%s needs a whole number of at least %d.", name, least)
	}
	return n, nil
}

func (s *session) setForks(word string) error {
	forks, err := number("forks", word, 1)
	if err == nil {
		s.forks = forks
	}
	return err
}

func (s *session) setTimeout(word string) error {
	seconds, err := number("timeout", word, 0)
	if err == nil {
		s.keywords.Set("timeout", value.NewInt(seconds))
	}
	return err
}

func (s *session) setVerbosity(word string) error {
	level, err := number("verbosity", word, 0)
	if err == nil {
		s.env.Console.Verbosity = level
		s.say("verbosity level set to " + strconv.Itoa(level))
	}
	return err
}

func (s *session) help(topic string) error {
	var b strings.Builder
	table := report.NewTable(&b)
	for _, c := range commands() {
		if topic == "" || slices.Contains(c.names, topic) {
			fmt.Fprintf(table, "%s %s\t%s\n", c.names[0], c.argument, c.usage)
		}
	}
	if topic == "" {
		fmt.Fprint(table, "MODULE ARGUMENTS\trun a module, as 'shevek run -m MODULE -a ARGUMENTS' does\n")
		fmt.Fprint(table, "!LINE\trun a line with the hosts' shell, as is done with any other line\n")
	}
	_ = table.Flush() // a strings.Builder cannot fail
	if b.Len() > 0 {
		s.say(b.String())
		return nil
	}
	page, err := s.env.LookUpDoc(s.Config, s.Bridge, doc.Query{Type: "module", Names: []string{topic}, Snippet: true})
	if err == nil && page.Text != "" {
		s.say(page.Text)
	}
	return err
}

// choices returns what may follow the words that have been typed.
func (s *session) choices(words []string) (names []string) {
	if len(words) > 0 && words[0] == "cd" {
		return append(s.groupNames(), value.Texts(inventory.HostNames(s.Inventory.Hosts()))...)
	}
	if len(words) > 0 && words[0] != "help" {
		spec, err := argspec.Parse(action.Doc(playbook.ShortName(words[0])))
		if err != nil {
			return nil
		}
		for _, option := range spec.Options {
			names = append(names, option.Name+"=")
		}
		return names
	}
	for _, c := range commands() {
		names = append(names, c.names[0])
	}
	return append(names, action.Catalog{}.Names()...)
}
