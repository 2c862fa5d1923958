package services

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
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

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
	machine.Process
	name, key string // nginx.service, and nginx
	file      string // its own, its template's or an init script; "" if there is none
	masked    bool
	settings  map[string][]string
}

func findUnit(p machine.Process, name string) unit {
	if !simutil.OneOf(path.Ext(name), machine.UnitSuffixes) {
		name += ".service"
	}
	m := p.Machine
	u := unit{Process: p, name: name, key: strings.TrimSuffix(name, ".service"), settings: map[string][]string{}}
	var places []string
	prefix, _, isInstance := strings.Cut(name, "@")
	for _, file := range []string{name, simutil.Pick(isInstance, prefix+"@"+path.Ext(name), name)} {
		places = append(places, simutil.Collect(unitDirs(), func(dir string) string { return dir + file })...)
	}
	places = append(places, "/etc/init.d/"+u.key)
	i := slices.IndexFunc(places, m.Exists)
	if i < 0 || strings.Contains(name, "/") {
		return u
	}
	u.file = places[i]
	u.masked = p.Real(places[i]) == "/dev/null"
	for _, file := range append([]string{u.file}, p.Glob(localUnits+fnmatch.Escape(name)+".d/*.conf")...) {
		for _, line := range simutil.SplitLines(strings.ReplaceAll(m.FileText(file), "\\\n", " ")) {
			if key, text, ok := strings.Cut(strings.TrimSpace(line), "="); ok && !u.isScript() {
				u.settings[key] = simutil.Pick(text == "", nil, append(u.settings[key], text))
			}
		}
	}
	return u
}

func (u unit) isScript() bool { return strings.HasPrefix(u.file, "/etc/init.d/") }

func (u unit) loadState() string {
	return simutil.Pick(u.masked, "masked", simutil.Pick(u.file == "", "not-found", "loaded"))
}

func (u unit) activeState() (active, sub string) {
	if u.Machine.Running(u.key) {
		return "active", simutil.Pick(slices.Contains(u.settings["Type"], "oneshot"), "exited", "running")
	} else if u.Machine.Exists(failedUnits + u.name) {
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
		return simutil.Pick(u.Machine.StartsAtBoot(u.key), "enabled", "disabled")
	case u.Machine.StartsAtBoot(u.key): // as its package or the description has left it
		return "enabled"
	case u.links() == nil:
		return "static"
	}
	return simutil.Pick(slices.ContainsFunc(u.links(), u.Machine.Exists), "enabled", "disabled")
}

func (u unit) show(o progutil.Options) int {
	active, sub := u.activeState()
	wanted := strings.ReplaceAll(strings.Join(o.Set['p'], " "), ",", " ")
	for name := range strings.FieldsSeq(wanted) {
		if !simutil.OneOf(name, "Id Names Description LoadState ActiveState SubState UnitFileState") {
			u.Doubt("the property " + name + " of a unit is not modelled")
		}
	}
	for _, property := range [][2]string{
		{"Id", u.name}, {"Names", u.name}, {"Description", cmp.Or(strings.Join(u.settings["Description"], " "), u.name)}, {"LoadState", u.loadState()},
		{"ActiveState", active}, {"SubState", sub}, {"FragmentPath", u.file}, {"UnitFileState", simutil.Pick(u.file == "", "", u.fileState())},
	} {
		if wanted == "" || simutil.OneOf(property[0], wanted) {
			u.Println(simutil.Pick(o.Flag("value"), "", property[0]+"=") + property[1])
		}
	}
	return 0
}

func (u unit) query(verb string, o progutil.Options) int {
	active, sub := u.activeState()
	answer := active
	status := simutil.Pick(active == "active", 0, simutil.Pick(u.file == "", 4, 3))
	switch verb {
	case "show":
		return u.show(o)
	case "is-enabled":
		answer = u.fileState()
		status = simutil.Pick(u.file == "", 4, simutil.StatusOf(simutil.OneOf(answer, "enabled static")))
	case "is-failed":
		status = simutil.StatusOf(active == "failed")
	case "status":
		if u.file == "" {
			return u.Complain(4, "Unit %s could not be found.", u.name)
		}
		answer = fmt.Sprintf("* %s\n     Loaded: %s (%s; %s)\n     Active: %s (%s)", u.name, u.loadState(), u.file, u.fileState(), active, sub)
	}
	if !o.Has('q') {
		u.Println(answer)
	}
	return status
}

func (u unit) install(verb string) int {
	local := localUnits + u.name
	switch {
	case verb == "mask" && !u.masked && u.Machine.Exists(local):
		return u.Complain(1, "Failed to mask unit: File '%s' already exists", local)
	case verb == "mask" || verb == "unmask" && u.masked:
		return u.Check(u.Relink(simutil.Pick(verb == "mask", "/dev/null", ""), local))
	case verb == "unmask" || u.masked && verb == "disable":
		return 0
	case u.masked:
		return u.Complain(1, "Failed to enable unit: Unit %s is masked", local)
	case u.file == "":
		return u.Complain(1, "Failed to %s unit: Unit %s does not exist", verb, u.name)
	case u.isScript():
		return u.Check(u.Machine.SetEnabled(u.key, verb == "enable"))
	case verb == "disable" && u.Machine.StartsAtBoot(u.key) && u.Check(u.Machine.SetEnabled(u.key, false)) != 0:
		return 1
	}
	return u.Each(u.links(), func(link string) error { return u.Relink(simutil.Pick(verb == "enable", u.file, ""), link) })
}

func (u unit) control(ctx context.Context, verb string) int {
	m := u.Machine
	running := m.Running(u.key)
	switch {
	case u.file == "":
		return u.Complain(5, "Failed to %s %s: Unit %[2]s %s.", verb, u.name, simutil.Pick(verb == "stop", "not loaded", "not found"))
	case u.masked && verb != "stop":
		return u.Complain(1, "Failed to %s %s: Unit %[2]s is masked.", verb, u.name)
	case verb == "reload" && !running:
		return u.Complain(1, "%s is not active, cannot reload.", u.name)
	case verb == "reload" && !u.isScript() && len(u.settings["ExecReload"]) == 0:
		return u.Complain(3, "Failed to reload %s: Job type reload is not applicable for unit %[1]s.", u.name)
	case verb == "start" && running, verb == "try-restart" && !running:
		return 0
	}
	ok := true
	stays := verb != "stop"
	quiet := u
	if verb != "stop" || u.isScript() {
		quiet.Stdout = io.Discard
		quiet.Stderr = io.Discard
		ok, stays = quiet.launch(ctx, verb)
	}
	m.SetRunning(u.key, ok && stays || !ok && verb == "reload")
	_ = m.Root.Remove(failedUnits + u.name)
	if ok {
		return 0
	} else if verb != "reload" {
		_ = m.WriteFile(failedUnits+u.name, "", 0o644) // on a full disk it reads as inactive
	}
	return u.Complain(1, "Job for %s failed because the control process exited with error code.\nSee \"systemctl status %[1]s\" and \"journalctl -xeu %[1]s\" for details.", u.name)
}

// launch runs an init script or the commands of a oneshot unit. Of a daemon it checks only
// that its program is there.
func (u unit) launch(ctx context.Context, verb string) (ok, stays bool) {
	if u.isScript() {
		if verb == "reload" && !simutil.OneOf(u.key, "nginx ssh sshd") && u.Machine.Installed(u.key) {
			u.Doubt("the service " + u.key + " is assumed to have a reload")
		}
		return u.Exec(ctx, u.file, simutil.Pick(simutil.OneOf(verb, "start stop reload"), verb, "restart")) == 0, verb != "stop"
	}
	u.doubtSettings()
	oneshot := slices.Contains(u.settings["Type"], "oneshot")
	for _, line := range u.settings[simutil.Pick(verb == "reload", "ExecReload", "ExecStart")] {
		command := strings.TrimLeft(line, "-+!@")
		program, _, _ := strings.Cut(command, " ")
		if _, err := u.Find(program, machine.RootPath); err != nil && !u.Machine.Assume("program", program) {
			u.Missing(program)
			return false, false
		} else if err == nil && oneshot && u.Exec(ctx, "/bin/sh", "-c", command) != 0 && line[0] != '-' {
			return false, false
		}
	}
	return daemonStarts(ctx, u.Process, u.key), !oneshot || simutil.OneOf(strings.Join(u.settings["RemainAfterExit"], ""), "yes true on 1")
}

// allUnits returns all that have a file or are running.
func allUnits(p machine.Process) []unit {
	names := slices.Collect(maps.Keys(p.Machine.RunningNow()))
	for _, dir := range append(unitDirs(), "/etc/init.d/") {
		files, _ := p.Machine.Root.List(dir)
		names = append(names, slices.DeleteFunc(files, func(file string) bool { return p.IsDir(dir + file) })...)
	}
	all := simutil.Collect(names, func(name string) unit { return findUnit(p, name) })
	slices.SortFunc(all, func(a, b unit) int { return cmp.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b unit) bool { return a.name == b.name })
}
