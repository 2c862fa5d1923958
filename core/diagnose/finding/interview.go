package finding

import (
	"context"
	"path"
	"slices"

	"shevek/core/system"
	"shevek/core/value"
)

// interviewer puts questions to one host, in three rounds. What one round finds decides what the next asks.
type interviewer struct {
	Subjects // a copy, to which it adds
	Session
	answers *value.Map

	next Round

	self     system.User
	tools    map[string]string // the path of each program that was looked for, or ""
	mounts   []Mount
	locks    string
	files    map[string]*system.File
	versions packageTable
}

// Session says as whom a host is asked.
type Session struct {
	Login  string // the user who logs in; "" if that is not known
	Become bool   // the session is another user's
	// LessPrivileged says that the failing host was asked under become, and this one cannot be.
	LessPrivileged bool
}

// Ask adds a host's answers as they come. It changes nothing there.
func Ask(ctx context.Context, sys system.System, about Subjects, session Session, answers *value.Map) error {
	v := &interviewer{Subjects: about, Session: session, answers: answers, tools: map[string]string{}, files: map[string]*system.File{}}
	v.paths = slices.Clone(about.paths)
	for _, plan := range []func(){v.planHost, v.planSubjects, v.planDetails} {
		plan()
		now := v.next
		v.next = Round{}
		if err := now.Ask(ctx, sys); err != nil {
			return err
		}
	}
	return nil
}

func (v *interviewer) answer(t Topic, subject, text string) {
	v.answers.Set(t.Of(subject), value.Str(text))
}

// run runs one of our own tools, if the host has it.
func (v *interviewer) run(use func(system.Output), argv ...string) {
	if tool := v.tools[argv[0]]; tool != "" {
		v.next.Command(system.Command{Argv: append([]string{tool}, argv[1:]...), Env: []string{"LC_ALL=C"}}, use)
	}
}

// planHost asks about the host as a whole, and where things are.
func (v *interviewer) planHost() {
	v.next.Host = true
	v.next.Process = true
	v.next.then = append(v.next.then, v.takeSession)
	v.next.Text(MountsFile, func(table string) { v.mounts = ParseMounts(table) })
	v.next.Text(LocksFile, func(table string) { v.locks = table })
	v.askSettings()
	for _, name := range slices.Concat([]string{"sh", "id", "lsattr", "getfacl", "dpkg-query", "rpm", "sudo", "python3"}, v.programs) {
		if path.IsAbs(name) {
			v.tools[name] = name
		} else {
			v.next.program(name, func(file string) { v.tools[name] = file })
		}
	}
	if v.packaging {
		v.askPackageSettings()
	}
	if v.listeners || v.ports != nil {
		v.askPorts()
	}
}

// planSubjects asks about what the task touched.
func (v *interviewer) planSubjects() {
	v.askAccounts()
	v.askPaths()
	v.askPackages()
	v.askSudo()
	v.run(func(out system.Output) { v.answer(AboutPython, "", pythonAnswer(out)) }, "python3", "-V")
	if v.tools["python3"] == "" {
		v.answer(AboutPython, "", Missing)
	}
}

// planDetails asks what depends on the attributes of files.
func (v *interviewer) planDetails() {
	v.askContents()
	v.askFlags()
	v.askACLs()
	v.askListings()
	v.askOwningPackages()
}
