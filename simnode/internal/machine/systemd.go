package machine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
)

func systemdPrograms() toolbox {
	return toolbox{
		"systemctl":   {where: onSystemd, run: gnu("lqaft:p: full=l quiet=q all=a force=f type=t property=p now no-block no-pager no-legend plain system value version", runSystemctl)},
		"hostnamectl": {where: onSystemd, run: gnu(" static transient pretty", runHostnamectl)},
		"timedatectl": {where: onSystemd, run: gnu("", runTimedatectl)},
	}
}

const (
	localUnits  = "/etc/systemd/system/"
	failedUnits = "/run/systemd/failed/"
	needsRoot   = "Interactive authentication required."
)

func unitDirs() []string {
	return []string{localUnits, "/run/systemd/system/", "/usr/lib/systemd/system/"}
}

// unit is what systemd knows of one name. It reads the files afresh each time.
type unit struct {
	Process
	name, key string // nginx.service, and nginx
	file      string // its own, its template's or an init script; "" if there is none
	masked    bool
	settings  map[string][]string
}

func (p Process) unit(name string) unit {
	if !oneOf(path.Ext(name), ".service .socket .timer .target .mount .path .slice") {
		name += ".service"
	}
	m, u := p.machine, unit{Process: p, name: name, key: strings.TrimSuffix(name, ".service"), settings: map[string][]string{}}
	var places []string
	prefix, _, isInstance := strings.Cut(name, "@")
	for _, file := range []string{name, pick(isInstance, prefix+"@"+path.Ext(name), name)} {
		places = append(places, collect(unitDirs(), func(dir string) string { return dir + file })...)
	}
	places = append(places, "/etc/init.d/"+u.key)
	i := slices.IndexFunc(places, m.exists)
	if i < 0 || strings.Contains(name, "/") {
		return u
	}
	u.file, u.masked = places[i], p.real(places[i]) == "/dev/null"
	for _, file := range append([]string{u.file}, p.glob(localUnits+fnmatch.Escape(name)+".d/*.conf")...) {
		for _, line := range splitLines(strings.ReplaceAll(m.text(file), "\\\n", " ")) {
			if key, text, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !u.isScript() {
				u.settings[key] = pick(text == "", nil, append(u.settings[key], text))
			}
		}
	}
	return u
}

func (u unit) isScript() bool { return strings.HasPrefix(u.file, "/etc/init.d/") }

func (u unit) loadState() string {
	return pick(u.masked, "masked", pick(u.file == "", "not-found", "loaded"))
}

func (u unit) activeState() (active, sub string) {
	if u.machine.Running(u.key) {
		return "active", pick(slices.Contains(u.settings["Type"], "oneshot"), "exited", "running")
	} else if u.machine.exists(failedUnits + u.name) {
		return "failed", "failed"
	}
	return "inactive", "dead"
}

// links returns the paths that enable the unit.
func (u unit) links() (links []string) {
	for key, dir := range map[string]string{"WantedBy": ".wants/", "RequiredBy": ".requires/"} {
		for target := range strings.FieldsSeq(strings.Join(u.settings[key], " ")) {
			links = append(links, localUnits+target+dir+u.name)
		}
	}
	return links
}

func (u unit) fileState() string {
	switch {
	case u.loadState() != "loaded":
		return u.loadState()
	case u.isScript():
		return pick(u.machine.startsAtBoot(u.key), "enabled", "disabled")
	case u.links() == nil:
		return "static"
	}
	return pick(slices.ContainsFunc(u.links(), u.machine.exists), "enabled", "disabled")
}

func (u unit) show(o options) int {
	active, sub := u.activeState()
	wanted := strings.ReplaceAll(strings.Join(o.set['p'], " "), ",", " ")
	for _, property := range [][2]string{
		{"Id", u.name}, {"Names", u.name}, {"Description", cmp.Or(strings.Join(u.settings["Description"], " "), u.name)}, {"LoadState", u.loadState()},
		{"ActiveState", active}, {"SubState", sub}, {"FragmentPath", u.file}, {"UnitFileState", pick(u.file == "", "", u.fileState())},
	} {
		if wanted == "" || oneOf(property[0], wanted) {
			u.println(pick(o.flag("value"), "", property[0]+"=") + property[1])
		}
	}
	return 0
}

func (u unit) query(verb string, o options) int {
	active, sub := u.activeState()
	answer, status := active, pick(active == "active", 0, pick(u.file == "", 4, 3))
	switch verb {
	case "show":
		return u.show(o)
	case "is-enabled":
		answer = u.fileState()
		status = pick(u.file == "", 4, statusOf(oneOf(answer, "enabled static")))
	case "is-failed":
		status = statusOf(active == "failed")
	case "status":
		if u.file == "" {
			return u.complain(4, "Unit %s could not be found.", u.name)
		}
		answer = fmt.Sprintf("* %s\n     Loaded: %s (%s; %s)\n     Active: %s (%s)", u.name, u.loadState(), u.file, u.fileState(), active, sub)
	}
	if !o.has('q') {
		u.println(answer)
	}
	return status
}

func (u unit) install(verb string) int {
	local := localUnits + u.name
	switch {
	case verb == "mask" && !u.masked && u.machine.exists(local):
		return u.complain(1, "Failed to mask unit: File '%s' already exists", local)
	case verb == "mask" || verb == "unmask" && u.masked:
		return u.check(u.relink(pick(verb == "mask", "/dev/null", ""), local))
	case verb == "unmask" || u.masked && verb == "disable":
		return 0
	case u.masked:
		return u.complain(1, "Failed to enable unit: Unit %s is masked", local)
	case u.file == "":
		return u.complain(1, "Failed to %s unit: Unit %s does not exist", verb, u.name)
	case u.isScript():
		return u.check(u.machine.setEnabled(u.key, verb == "enable"))
	}
	return u.each(u.links(), func(link string) error { return u.relink(pick(verb == "enable", u.file, ""), link) })
}

func (u unit) control(ctx context.Context, verb string) int {
	m := u.machine
	running := m.Running(u.key)
	switch {
	case u.file == "":
		return u.complain(5, "Failed to %s %s: Unit %[2]s %s.", verb, u.name, pick(verb == "stop", "not loaded", "not found"))
	case u.masked && verb != "stop":
		return u.complain(1, "Failed to %s %s: Unit %[2]s is masked.", verb, u.name)
	case verb == "reload" && !running:
		return u.complain(1, "%s is not active, cannot reload.", u.name)
	case verb == "start" && running, verb == "try-restart" && !running:
		return 0
	}
	ok, stays := true, verb != "stop"
	if quiet := u; verb != "stop" || u.isScript() {
		quiet.Stdout, quiet.Stderr = io.Discard, io.Discard
		ok, stays = quiet.launch(ctx, verb)
	}
	m.setRunning(u.key, ok && stays || !ok && verb == "reload")
	if _ = m.root.Remove(failedUnits + u.name); ok {
		return 0
	} else if verb != "reload" {
		_ = m.WriteFile(failedUnits+u.name, "", 0o644) // on a full disk it reads as inactive
	}
	return u.complain(1, "Job for %s failed because the control process exited with error code.\nSee \"systemctl status %[1]s\" and \"journalctl -xeu %[1]s\" for details.", u.name)
}

// launch runs an init script or the commands of a oneshot unit. Of a daemon it checks only
// that its program is there.
func (u unit) launch(ctx context.Context, verb string) (ok, stays bool) {
	if u.isScript() {
		return u.exec(ctx, u.file, pick(oneOf(verb, "start stop reload"), verb, "restart")) == 0, verb != "stop"
	}
	oneshot := slices.Contains(u.settings["Type"], "oneshot")
	for _, line := range u.settings[pick(verb == "reload", "ExecReload", "ExecStart")] {
		command := strings.TrimLeft(line, "-+!@")
		program, _, _ := strings.Cut(command, " ")
		if _, err := u.find(program, rootPath); err != nil && !u.machine.assume("program", program) {
			u.missing(program)
			return false, false
		} else if err == nil && oneshot && u.exec(ctx, "/bin/sh", "-c", command) != 0 && line[0] != '-' {
			return false, false
		}
	}
	return u.daemonStarts(ctx, u.key), !oneshot || oneOf(strings.Join(u.settings["RemainAfterExit"], ""), "yes true on 1")
}

// units returns all that have a file or are running.
func (p Process) units() []unit {
	names := slices.Collect(maps.Keys(p.machine.runningNow()))
	for _, dir := range append(unitDirs(), "/etc/init.d/") {
		files, _ := p.machine.root.List(dir)
		names = append(names, slices.DeleteFunc(files, func(file string) bool { return p.isDir(dir + file) })...)
	}
	all := collect(names, p.unit)
	slices.SortFunc(all, func(a, b unit) int { return cmp.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b unit) bool { return a.name == b.name })
}

func (p Process) listUnits(files bool, o options) int {
	if !o.flag("no-legend") {
		p.println(pick(files, "UNIT FILE STATE PRESET", "UNIT LOAD ACTIVE SUB DESCRIPTION"))
	}
	for _, u := range p.units() {
		switch active, sub := u.activeState(); {
		case o.has('t') && path.Ext(u.name) != "."+o.value('t'):
		case files && (path.Base(u.file) == u.name || u.isScript()):
			p.printf("%s %s enabled\n", u.name, u.fileState())
		case !files && !strings.Contains(u.name, "@.") && (active != "inactive" || o.has('a') && u.fileState() == "enabled"):
			p.printf("%s %s %s %s %[1]s\n", u.name, u.loadState(), active, sub)
		}
	}
	return 0
}

func runSystemctl(ctx context.Context, p Process, o options) int {
	verb, names := o.verb()
	const queries, installs, controls = "show status is-active is-enabled is-failed", "enable disable mask unmask", "start stop restart reload try-restart reload-or-restart"
	switch {
	case o.flag("version"):
		return p.println("systemd 257 (257-simulated)\n+PAM")
	case oneOf(cmp.Or(verb, "list-units"), "list-units list-unit-files") && len(names) == 0:
		return p.listUnits(verb == "list-unit-files", o)
	case verb == "list-jobs":
		return p.println("No jobs running.")
	case verb == "is-system-running":
		return p.println("running")
	case verb == "reboot":
		return runReboot(ctx, p, options{})
	case !oneOf(verb, "daemon-reload daemon-reexec") && (len(names) == 0 && verb != "show" || !oneOf(verb, queries+" "+installs+" "+controls)):
		return p.notModelled()
	case p.fs.UID != 0 && !oneOf(verb, queries):
		return p.complain(1, "Failed to %s %s: %s", verb, p.unit(cmp.Or(strings.Join(names, " "), "systemd")).name, needsRoot)
	}
	status := 0
	for _, name := range names {
		switch u := p.unit(name); {
		case oneOf(verb, queries):
			status = cmp.Or(u.query(verb, o), status)
		case oneOf(verb, controls):
			status = cmp.Or(u.control(ctx, verb), status)
		default:
			if status = cmp.Or(u.install(verb), status); status == 0 && o.flag("now") {
				status = u.control(ctx, pick(verb == "enable", "start", "stop"))
			}
		}
	}
	return status
}

func runHostnamectl(_ context.Context, p Process, o options) int {
	verb, names := o.verb()
	static := strings.TrimSpace(p.machine.text("/etc/hostname"))
	switch {
	case len(names) == 1 && oneOf(verb, "set-hostname hostname"):
		if p.fs.UID != 0 {
			return p.complain(1, "Could not set static hostname: %s", needsRoot)
		} else if o.flag("transient") {
			return p.save(hostnameFile, names[0]+"\n")
		}
		return p.save("/etc/hostname", names[0]+"\n") | p.save(hostnameFile, names[0]+"\n")
	case len(names) > 0 || !oneOf(cmp.Or(verb, "status"), "status hostname"):
		return p.notModelled()
	case len(o.long) > 0 || verb == "hostname":
		return p.println(pick(o.flag("static"), static, p.machine.uname().Nodename))
	}
	return p.println(" Static hostname: " + static)
}

func runTimedatectl(_ context.Context, p Process, o options) int {
	verb, rest := o.verb()
	switch setting := strings.Join(rest, " "); {
	case verb == "" || verb == "status":
		p.printf("                Time zone: %s (UTC, +0000)\n          RTC in local TZ: %s\n", strings.TrimPrefix(p.real("/etc/localtime"), zoneinfo),
			pick(oneOf("LOCAL", p.machine.text("/etc/adjtime")), "yes", "no"))
		return 0
	case !oneOf(verb, "set-timezone set-local-rtc"):
		return p.notModelled()
	case p.fs.UID != 0:
		return p.complain(1, "Failed to set time zone: %s", needsRoot)
	case verb == "set-local-rtc":
		return p.setClock(oneOf(setting, "yes true 1"))
	case !p.machine.exists(zoneinfo + setting):
		return p.complain(1, "Failed to set time zone: Invalid or not installed time zone '%s'", setting)
	default:
		return p.check(p.relink(".."+zoneinfo+setting, "/etc/localtime"))
	}
}
