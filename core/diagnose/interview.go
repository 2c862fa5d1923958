package diagnose

import (
	"cmp"
	"context"
	"path"
	"slices"

	"shevek/core/delivery"
	"shevek/core/system"
	"shevek/core/value"
)

// interviewer puts questions to one host, in three rounds. What one round finds decides what the next asks.
type interviewer struct {
	questions // a copy, to which it adds
	answers   *value.Map
	login     string // the user who logs in; "" if that is not known

	next round

	self     system.User
	tools    map[string]string // the path of each program that was looked for, or ""
	mounts   []mount
	locks    string
	files    map[string]*system.File
	versions packageTable
}

// interview adds a host's answers as they come.
func interview(ctx context.Context, pool *delivery.Pool, t delivery.Target, q *questions, answers *value.Map) error {
	v := &interviewer{questions: *q, answers: answers, login: t.Place.User(), tools: map[string]string{}, files: map[string]*system.File{}}
	v.paths = slices.Clone(q.paths)
	return pool.Inspect(ctx, t, func(sys system.System) error {
		for _, plan := range []func(){v.planHost, v.planSubjects, v.planDetails} {
			plan()
			now := v.next
			v.next = round{}
			if err := now.ask(ctx, sys); err != nil {
				return err
			}
		}
		if !q.asLogin || q.lessPrivileged || t.Staging == nil {
			return nil
		}
		p := prober{Host: &Host{}, target: t}
		err := p.surroundings(ctx, sys)
		if err == nil && len(p.Folders) > 0 {
			v.answer(aboutTmp, "", cmp.Or(string(p.causeAt(p.Folders[0])), isOK))
		}
		return err
	})
}

func (v *interviewer) answer(t topic, subject, text string) {
	v.answers.Set(t.of(subject), value.Str(text))
}

// run runs one of our own tools, if the host has it.
func (v *interviewer) run(use func(system.Output), argv ...string) {
	if tool := v.tools[argv[0]]; tool != "" {
		v.next.command(system.Command{Argv: append([]string{tool}, argv[1:]...), Env: []string{"LC_ALL=C"}}, use)
	}
}

// planHost asks about the host as a whole, and where things are.
func (v *interviewer) planHost() {
	v.next.Host = true
	v.next.Process = true
	v.next.then = append(v.next.then, v.takeSession)
	v.next.text(mountsFile, func(table string) { v.mounts = parseMounts(table) })
	v.next.text(locksFile, func(table string) { v.locks = table })
	v.askSettings()
	for _, name := range slices.Concat([]string{"sh", "id", "lsattr", "dpkg-query", "rpm", "sudo", "python3"}, v.programs) {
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
	v.run(func(out system.Output) { v.answer(aboutPython, "", pythonAnswer(out)) }, "python3", "-V")
	if v.tools["python3"] == "" {
		v.answer(aboutPython, "", isMissing)
	}
}

// planDetails asks what depends on the attributes of files.
func (v *interviewer) planDetails() {
	v.askContents()
	v.askFlags()
	v.askOwningPackages()
}
