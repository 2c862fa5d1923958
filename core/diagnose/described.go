package diagnose

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"shevek/core/diagnose/finding"
	"shevek/core/recording"
	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/system/observe"
	"shevek/core/value"
)

// Contents is what a recording has seen on a host, beyond what a probe does.
type Contents struct {
	Files       map[string]File
	Users       []system.User
	Groups      []string
	Installed   map[string]string // the version of each package
	Available   []string          // the packages that its tasks could install
	Programs    []string          // that its tasks have found
	Providers   []string          // the dpkg packages that those came from
	BecomeUsers []string          // those that its tasks have become, or would have
	// Blamed are the paths that best explain its failures.
	Blamed []string
	// Withheld are the tasks of which the recording leaves out what they met.
	Withheld []string
	// Lost is what bears on the host's failure, and has no field here.
	Lost []string
	// Reactions is what is lost too, unless a node runs the real programs.
	Reactions []string

	unavailable []string
}

// File is a path that exists.
type File struct {
	Kind         observe.Kind
	Owner, Group string
	Mode         fs.FileMode
	Link         string
	Broken       bool    // it is a link that leads nowhere
	Content      *string // nil if it is not known, or holds a secret
}

// Hosts describes each host as the run found it. A failing host that was not asked is taken to be like
// one that was. Of the files, accounts and packages that a host never got to, it is given a working host's.
func (h *History) Hosts(found Report, secrets *secret.Set) (hosts []*Host) {
	secrets.Add(h.privacy.learnt.Since(0)...)
	models := map[*recordedHost]*recordedHost{}
	effects := map[recording.TaskID]map[string]bool{}
	for _, f := range h.failures() {
		spokesman := f.spokesman()
		for _, v := range f.visits {
			models[v.host] = cmp.Or(models[v.host], spokesman.host)
		}
		if effects[f.task] == nil {
			effects[f.task] = map[string]bool{}
		}
		h.noteEffects(spokesman, effects[f.task])
	}
	wasAsked := func(host *recordedHost) bool { return slices.ContainsFunc(host.visits, (*visit).wasAsked) }
	working := slices.IndexFunc(h.hosts, func(host *recordedHost) bool { return models[host] == nil && wasAsked(host) })
	outcomes := map[string][]Outcome{}
	for _, o := range found.Failing {
		for _, host := range o.Hosts {
			outcomes[host] = append(outcomes[host], o)
		}
	}
	seen := map[recording.Blob]*value.Map{}
	usual := &value.Map{}
	typical := &Host{}
	if working >= 0 {
		h.describeCalls(typical, h.hosts[working])
		all := h.firstObserved(h.hosts[working], seen)
		fillIn(all, h.firstAnswers(h.hosts[working], effects))
		for name, answer := range all.All() {
			if t, _ := finding.Split(name); t == finding.AboutPath || t == finding.AboutContent || t == finding.AboutUser || t == finding.AboutGroup || t == finding.AboutPackage || t == finding.AboutProgram && value.Text(answer) != finding.Missing {
				usual.Set(name, answer)
			}
		}
	}
	for _, host := range h.hosts {
		answers := h.firstObserved(host, seen)
		if wasAsked(host) || models[host] == nil {
			fillIn(answers, h.firstAnswers(host, effects))
		} else {
			fillIn(answers, h.firstAnswers(models[host], effects))
		}
		fillIn(answers, usual)
		d := h.describe(host, answers, outcomes[host.Name], secrets)
		d.Available = append(d.Available, slices.DeleteFunc(slices.Clone(typical.Available), func(name string) bool { return slices.Contains(d.unavailable, name) })...)
		d.BecomeUsers = slices.DeleteFunc(slices.Concat(d.BecomeUsers, typical.BecomeUsers), func(name string) bool {
			return value.Field[value.String](answers, finding.AboutUser.Of(name)).Text == finding.Missing
		})
		hosts = append(hosts, d)
	}
	return hosts
}

// fillIn adds the findings of more that answers lacks.
func fillIn(answers, more *value.Map) {
	for name, answer := range more.All() {
		if !answers.Has(name) && !isHiddenBy(answers, name) {
			answers.Set(name, answer)
		}
	}
}

// isHiddenBy reports whether a finding is of a file that was missing at first, or of one in such a folder.
func isHiddenBy(first *value.Map, name string) bool {
	t, subject := finding.Split(name)
	return (t == finding.AboutContent || t == finding.AboutPath) && len(subject) <= finding.MaxSubjectLength && slices.ContainsFunc(finding.WithParents([]string{subject}), func(file string) bool {
		return value.Field[value.String](first, finding.AboutPath.Of(file)).Text == finding.Missing
	})
}

// noteEffects marks what a failing host lacks and does not complain of: where a host has passed, the task has made that.
func (h *History) noteEffects(v *visit, effects map[string]bool) {
	result, args := h.resultOf(v)
	said := newComplaint(h.rec.Text(v.Message), result, args).said
	for name, answer := range h.answers(v).All() {
		if _, subject := finding.Split(name); value.Text(answer) == finding.Missing && (!finding.SaysMissing(said) || !mentions(said, subject)) {
			effects[name] = true
		}
	}
}

func (h *History) firstAnswers(host *recordedHost, effects map[recording.TaskID]map[string]bool) *value.Map {
	all := &value.Map{}
	for _, v := range slices.Backward(host.visits) {
		if !v.wasAsked() || v.wasDelegated() {
			continue
		}
		for name, answer := range h.answers(v).All() {
			if v.Status == recording.Changed && effects[v.Task][name] {
				answer = value.Str(finding.Missing)
			}
			all.Set(name, answer)
		}
	}
	return all
}

// firstObserved returns, as findings, the first that a host's modules saw of each thing. seen keeps the logs that have been read.
func (h *History) firstObserved(host *recordedHost, seen map[recording.Blob]*value.Map) *value.Map {
	first := &value.Map{}
	for _, v := range host.visits {
		for _, c := range v.calls {
			if c.On != host.Name || c.Observed == 0 || h.gathersFacts(c) {
				continue
			}
			if seen[c.Observed] == nil {
				seen[c.Observed] = finding.Observed(h.observed(c))
			}
			fillIn(first, seen[c.Observed])
		}
	}
	return first
}

func (h *History) describe(host *recordedHost, answers *value.Map, outcomes []Outcome, secrets *secret.Set) *Host {
	text := func(t finding.Topic, subject string) string {
		return value.Field[value.String](answers, t.Of(subject)).Text
	}
	facts := h.factsOf(host)
	fact := func(name string) string { return value.Field[value.String](facts, "ansible_"+name).Text }
	d := &Host{
		Name: host.Name, Groups: slices.DeleteFunc(slices.Clone(host.Groups), func(group string) bool { return group == "ungrouped" }),
		Distribution: cmp.Or(text(finding.AboutRelease, ""), releaseOf(fact("distribution"), fact("distribution_version"))),
		Python:       cmp.Or(text(finding.AboutPython, ""), fact("python_version"), UnknownPython),
		Contents:     Contents{Files: map[string]File{}, Installed: map[string]string{}},
	}
	if d.Python == finding.Missing {
		d.Python = ""
	}
	d.Login.Name = text(finding.AboutLogin, finding.LoginName)
	h.describeCalls(d, host)
	for name, answer := range answers.All() {
		if t, subject := finding.Split(name); !isSecret(name, secrets) && (t == finding.AboutContent || !isSecret(value.Text(answer), secrets)) {
			d.takeFinding(t, subject, value.Text(answer))
		}
	}
	for file, f := range d.Files {
		if content := text(finding.AboutContent, file); answers.Has(finding.AboutContent.Of(file)) && !isSecret(content, secrets) {
			f.Content = &content
			d.Files[file] = f
		}
	}
	d.followLinks()
	for _, o := range outcomes {
		d.takeOutcome(o, secrets)
	}
	if d.Become.Rules != nil {
		d.Become.WithTTY = SudoersList
		d.Become.NeedsPassword = false
	}
	return d
}

// Target returns the path that a link names.
func (c Contents) Target(link string) string {
	if to := c.Files[link].Link; !path.IsAbs(to) {
		return path.Join(path.Dir(link), to)
	}
	return path.Clean(c.Files[link].Link)
}

// followLinks gives a link's content to its target, and takes away what a working host has lent to a broken link.
func (c Contents) followLinks() {
	for _, link := range c.Paths() {
		f := c.Files[link]
		if f.Kind != observe.Symlink {
			continue
		}
		target := c.Target(link)
		if to, known := c.Files[target]; f.Broken && to.Kind != observe.Symlink {
			maps.DeleteFunc(c.Files, func(file string, _ File) bool { return file == target || strings.HasPrefix(file, target+"/") })
		} else if known && to.Content == nil {
			to.Content = f.Content
			c.Files[target] = to
		}
	}
}

// UnknownPython is the Python of a Host whose recording does not say which it has.
const UnknownPython = "3"

func isSecret(text string, secrets *secret.Set) bool {
	return strings.Contains(text, secret.Placeholder) || secrets.FoundIn(text)
}

// releaseOf returns what os-release would, from the facts.
func releaseOf(name, version string) string {
	name = strings.ToLower(name)
	if name == "debian" {
		version, _, _ = strings.Cut(version, ".")
	}
	if name == "" {
		return ""
	}
	return cmp.Or(map[string]string{"redhat": "rhel", "amazon": "amzn"}[name], name) + "-" + version
}

// describeCalls takes the users as whom the host was reached, and the packages that it could install.
func (h *History) describeCalls(d *Host, host *recordedHost) {
	var last recording.Blob
	for _, v := range host.visits {
		for _, c := range v.calls {
			if c.On != host.Name {
				continue
			}
			if c.Withheld != "" && !slices.Contains(d.Withheld, h.labels[v.Task]) {
				d.Withheld = append(d.Withheld, h.labels[v.Task])
			}
			if c.Login != last {
				login, _ := h.rec.Login(c) // one that cannot be read says nothing
				d.Login.Name = cmp.Or(d.Login.Name, login.User)
				d.Become.User = cmp.Or(login.BecomeUser, d.Become.User)
				d.Become.Method = cmp.Or(login.BecomeMethod, d.Become.Method)
				if reply, err := h.rec.Reply(c); err == nil && reply.Error == nil && !reply.Aborted && login.BecomeUser != "" && !slices.Contains(d.BecomeUsers, login.BecomeUser) {
					d.BecomeUsers = append(d.BecomeUsers, login.BecomeUser)
				}
				last = c.Login
			}
			if action := h.rec.Tasks[v.Task].Action; finding.MeaningOfName(action) == "package" {
				var named finding.Subjects
				named.AddArguments(action, h.rec.Map(c.Args), nil)
				if finding.ContainsAny(strings.ToLower(h.rec.Text(v.Message)), finding.AboutEntries.Signs()) {
					d.unavailable = append(d.unavailable, named.Packages()...)
				} else {
					d.Available = append(d.Available, named.Packages()...)
				}
			}
		}
	}
}

func (h *Host) takeFinding(t finding.Topic, subject, answer string) {
	state, point, _ := strings.Cut(answer, finding.OnMount)
	switch {
	case answer == finding.Missing:
		h.Become.LacksSetfacl = h.Become.LacksSetfacl || t == finding.AboutProgram && subject == "setfacl"
	case t == finding.AboutProgram:
		h.Programs = append(h.Programs, path.Base(subject))
		_, origin, _ := strings.Cut(answer, ", "+finding.FromPackage)
		if name, _, hasVersion := strings.Cut(origin, " "); hasVersion && !strings.HasSuffix(answer, finding.NoPackage) {
			h.Providers = append(h.Providers, name)
		}
	case t == finding.AboutPath:
		h.takePath(subject, answer)
	case t == finding.AboutMount && point != "":
		h.mountAt(point).ReadOnly = state == finding.ReadOnly
		h.mountAt(point).NoExec = state == finding.NoExec
	case t == finding.AboutSpace && state == finding.Full:
		h.mountAt(point).Space.Blocks = 1
	case t == finding.AboutInodes && state == finding.Full:
		h.mountAt(point).Space.Inodes = 1
	case t == finding.AboutLock && answer != finding.Free && slices.Contains(finding.PackageLocks(), subject):
		h.Locks = append(h.Locks, subject)
	case t == finding.AboutUser && strings.HasPrefix(answer, finding.HomeLead):
		home, shell, _ := strings.Cut(strings.TrimPrefix(answer, finding.HomeLead), finding.ShellLead)
		h.Users = append(h.Users, system.User{Name: subject, Home: home, Shell: shell})
		if subject == h.Login.Name {
			h.Login.Home = home
		}
	case t == finding.AboutGroup && answer == finding.Exists:
		h.Contents.Groups = append(h.Contents.Groups, subject)
	case t == finding.AboutPackage && !strings.Contains(answer, " "):
		h.Installed[subject] = answer
	case t == finding.AboutSudo && strings.HasPrefix(answer, finding.OnlyCommands):
		h.Become.Rules = strings.Split(strings.TrimPrefix(answer, finding.OnlyCommands), finding.RuleSeparator)
	case t == finding.AboutTmp:
		h.HomeMissing = Cause(answer) == NoHome
	case t == finding.AboutConnection && answer != finding.OK && Cause(answer).about().title != "":
		h.Down = Cause(answer)
	case t == finding.AboutBecome && answer != finding.OK:
		h.Become.Plain = Cause(answer)
		h.Become.WithTTY = Cause(answer)
		h.Become.NeedsPassword = h.Become.Plain == MissingPassword
	}
}

// mountAt adds the mount if need be. Its Space has no limit until its counts are set.
func (h *Host) mountAt(point string) *Folder {
	at := slices.IndexFunc(h.Mounts, func(f Folder) bool { return f.Path == point })
	if at < 0 {
		at = len(h.Mounts)
		h.Mounts = append(h.Mounts, Folder{Path: point, Mount: point, Space: &system.Space{}})
	}
	return &h.Mounts[at]
}

// takePath reads the answer about a path.
func (h *Host) takePath(file, answer string) {
	if link, isLink := strings.CutPrefix(strings.TrimPrefix(answer, "broken "), finding.LinkLead); isLink {
		h.Files[file] = File{Kind: observe.Symlink, Link: link, Broken: strings.HasPrefix(answer, "broken ")}
		return
	}
	fields := strings.Fields(answer)
	if len(fields) < 3 || observe.Kind(fields[0]) != observe.Regular && observe.Kind(fields[0]) != observe.Folder {
		return
	}
	owner, group, _ := strings.Cut(fields[1], ":")
	if mode, err := strconv.ParseUint(fields[2], 8, 12); err == nil {
		h.Files[file] = File{Kind: observe.Kind(fields[0]), Owner: owner, Group: group, Mode: fs.FileMode(mode)}
	}
}

// takeOutcome notes the likeliest cause of a failure, if a fleet file cannot hold it.
func (h *Host) takeOutcome(o Outcome, secrets *secret.Set) {
	if o.Message == hiddenByNoLog {
		h.Lost = append(h.Lost, "the failure of a task with no_log")
	}
	if len(o.Separators) == 0 {
		h.Lost = append(h.Lost, "the cause of its failure at ["+o.Task+"], which is not known")
		return
	}
	best := o.Separators[0]
	t, subject := finding.Split(best.Name)
	state, point, _ := strings.Cut(best.Value, finding.OnMount)
	held := map[finding.Topic]bool{
		finding.AboutPath: true, finding.AboutContent: true, finding.AboutAccess: true, finding.AboutMount: true, finding.AboutSpace: true, finding.AboutInodes: true, finding.AboutUser: !finding.IsNumber(subject), finding.AboutGroup: !finding.IsNumber(subject),
		finding.AboutPackage: true, finding.AboutSudo: true, finding.AboutBecome: true, finding.AboutConnection: true, finding.AboutTmp: true, finding.AboutRelease: true, finding.AboutPython: true, finding.AboutLock: h.Locks != nil,
	}
	switch {
	case t == finding.AboutSpace && state == finding.NearlyFull && !isSecret(point, secrets): // it was too full for the task
		h.mountAt(point).Space.Blocks = 1
	case best.Kind == KindFinding && !held[t], best.Kind == KindOutput, best.Kind == KindFact && !strings.HasPrefix(best.Name, "fact distribution"):
		h.Lost = append(h.Lost, best.Name)
	case t == finding.AboutContent && subject == o.program:
		h.Reactions = append(h.Reactions, "what "+subject+" does, since a node runs no real program")
	case (t == finding.AboutPath || t == finding.AboutContent) && o.program != "":
		h.Reactions = append(h.Reactions, "how "+o.program+" reacts to "+subject+", since a node runs no real program")
	case t == finding.AboutPath, t == finding.AboutContent, t == finding.AboutAccess:
		h.Blamed = append(h.Blamed, subject)
	}
	for _, s := range o.Separators[1:] { // these may be the reason for the first
		if t, _ := finding.Split(s.Name); s.Kind == KindFinding && (t == finding.AboutACL || t == finding.AboutFlags) {
			h.Lost = append(h.Lost, s.Name)
		}
	}
}

// Paths returns the files, each after the folders above it.
func (c Contents) Paths() []string { return slices.Sorted(maps.Keys(c.Files)) }
