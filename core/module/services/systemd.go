package services

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed systemd.yml
var systemdDoc string

// Systemd is the systemd module.
func Systemd() module.Definition { return module.Define(systemdDoc, runSystemd) }

type systemdArgs struct {
	Name    string `arg:"name"`
	State   string `arg:"state"`
	Enabled *bool  `arg:"enabled"`
	Masked  *bool  `arg:"masked"`
	Force   bool   `arg:"force"`
	NoBlock bool   `arg:"no_block"`
	Reload  bool   `arg:"daemon_reload"`
	Reexec  bool   `arg:"daemon_reexec"`
	Scope   string `arg:"scope"`
}

// unitTask is one run of the systemd_service module.
type unitTask struct {
	*module.Context
	systemdArgs
	env     []string
	status  *value.Map
	exists  bool
	offline bool // systemctl knows that it has no systemd to ask, as in a chroot
	changed bool
}

func (a systemdArgs) systemctl(env []string, words ...string) system.Command {
	argv := []string{"systemctl", strs.If(a.Scope != "" && a.Scope != "system", "--"+a.Scope), strs.If(a.NoBlock, "--no-block"), strs.If(a.Force, "--force")}
	argv = slices.DeleteFunc(argv, func(word string) bool { return word == "" })
	return system.Command{Argv: append(argv, words...), Sbin: true, Env: env}
}

// probes returns what is asked about a unit: show comes first.
func (a systemdArgs) probes(env []string) []system.Command {
	probes := []system.Command{a.systemctl(env, "show", a.Name)}
	if a.Enabled != nil || a.Masked != nil {
		probes = append(probes, a.systemctl(env, "is-enabled", a.Name, "-l"))
	}
	return probes
}

func runSystemd(t *module.Context, a systemdArgs) (module.Result, error) {
	u := &unitTask{Context: t, systemdArgs: a, status: &value.Map{}}
	if err := u.prepare(); err != nil {
		return module.Result{}, err
	}
	data := module.Fields("name", argspec.Get(t.Invocation, "name"), "status", u.status)
	if a.Name == "" {
		return module.Result{Data: data}, nil
	}
	if err := u.load(); err != nil {
		return module.Result{}, err
	}
	if a.Masked != nil {
		if err := u.mask(*a.Masked); err != nil {
			return module.Result{}, err
		}
	}
	if !u.exists && (a.Enabled != nil || a.State != "") {
		return module.Result{}, noSuchService(a.Name, "host")
	}
	if a.Enabled != nil {
		if err := u.enable(*a.Enabled); err != nil {
			return module.Result{}, err
		}
		data.Set("enabled", value.Bool(*a.Enabled))
	}
	if a.State != "" {
		if err := u.drive(); err != nil {
			return module.Result{}, err
		}
		data.Set("state", value.Str(settledState(a.State)))
	}
	return module.Result{Changed: u.changed, Data: data}, nil
}

// settledState is the state that a service is in after being asked for one.
func settledState(state string) string {
	if state == "stopped" {
		return state
	}
	return "started"
}

func (u *unitTask) prepare() error {
	name := u.Name
	if i := strings.IndexAny(name, "*?["); i >= 0 {
		return module.Failf("This module does not currently support using glob patterns, found '%c' in service name: %s", name[i], name)
	}
	for _, option := range []string{"state", "enabled", "masked"} {
		if name == "" && argspec.Get(u.Invocation, option) != nil {
			return module.Failf("missing parameter(s) required by '%s': name", option)
		}
	}
	if u.Scope == "user" {
		a, err := u.Read(system.Query{Process: true, Host: true})
		if err != nil {
			return err
		}
		if _, set := python.LookupEnv(a.Process.Env, "XDG_RUNTIME_DIR"); !set {
			u.env = []string{fmt.Sprintf("XDG_RUNTIME_DIR=/run/user/%d", a.Host.User.UID)}
		}
	}
	for _, verb := range []string{strs.If(u.Reload, "daemon-reload"), strs.If(u.Reexec, "daemon-reexec")} {
		if verb == "" || u.Check {
			continue
		}
		out, err := u.Run(u.systemctl(u.env, verb))
		if err != nil {
			return err
		}
		if !out.OK() {
			return module.Failf("failure %d during %s: %s", out.Code, verb, out.Stderr)
		}
	}
	return nil
}

// load reads the unit's properties.
func (u *unitTask) load() error {
	name := u.Name
	a, err := u.ReadCached(system.Query{Commands: u.probes(u.env), Globs: initQuery(name).Globs})
	if err != nil {
		return err
	}
	show := a.Commands[0]
	hasScript := len(a.Globs[0]) > 0
	switch {
	case show.Err != nil:
		return module.Failf(`Failed to find required executable "systemctl"`)
	case !show.OK():
		return u.findUnitFile(show)
	case !strings.Contains(string(show.Stdout), "="): // systemd is not running; the unit's files are still there
		u.exists = true
		u.offline = true
		return nil
	}
	parseProperties(string(show.Stdout), u.status)
	state := argspec.Text(u.status, "LoadState")
	isUnit := state != "" && state != "not-found"
	if isUnit && state != "masked" && u.status.Has("LoadError") {
		return module.Failf("Error loading unit file '%s': %s", name, argspec.Text(u.status, "LoadError"))
	}
	u.exists = isUnit || hasScript
	if hasScript && !isUnit {
		u.Warnf("The service (%s) is actually an init script but the system is managed by systemd", name)
	}
	return nil
}

// findUnitFile looks for a unit that systemctl cannot show: systemd is not running, the
// scope is global, or the unit is a template. Its files can still be enabled and masked.
func (u *unitTask) findUnitFile(show system.Output) error {
	a, err := u.ReadCached(system.Query{
		Commands: []system.Command{u.systemctl(u.env, "is-enabled", u.Name, "-l"), u.systemctl(u.env, "list-unit-files", u.Name)},
	})
	if err != nil {
		return err
	}
	states := strings.Fields("enabled enabled-runtime linked linked-runtime alias masked masked-runtime static indirect disabled generated transient")
	state, _, _ := strings.Cut(string(a.Commands[0].Stdout), "\n") // its links follow
	u.exists = slices.Contains(states, state) || a.Commands[1].OK()
	if u.exists {
		return nil
	}
	return module.Failf("%s", strings.TrimSpace(string(show.Stderr))).With("cmd", "systemctl", "rc", show.Code, "stdout", show.Stdout, "stderr", show.Stderr)
}

// parseProperties reads systemctl show, in which a command may span lines.
func parseProperties(text string, properties *value.Map) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines); i++ {
		key, setting, ok := strings.Cut(lines[i], "=")
		if strings.HasPrefix(key, "Exec") && strings.HasPrefix(strings.TrimSpace(setting), "{") {
			for !strings.HasSuffix(strings.TrimSpace(setting), "}") && i+1 < len(lines) {
				i++
				setting += "\n" + lines[i]
			}
		}
		if ok {
			properties.Set(key, value.Str(strings.TrimSpace(setting)))
		}
	}
}

// change runs one verb of systemctl on the unit.
func (u *unitTask) change(verb string) error {
	u.changed = true
	if u.Check {
		return nil
	}
	name := u.Name
	out, err := u.Run(u.systemctl(u.env, verb, name))
	switch {
	case err != nil || out.OK():
		return err
	case !u.exists:
		return noSuchService(name, "host")
	case verb == "enable" || verb == "disable":
		return module.Failf("Unable to %s service %s: %s%s", verb, name, out.Stdout, out.Stderr)
	}
	return module.Failf("Unable to %s service %s: %s", verb, name, out.Stderr)
}

func (u *unitTask) mask(wanted bool) error {
	out, err := u.Probe(u.probes(u.env)[1])
	if err != nil || (strings.TrimSpace(string(out.Stdout)) == "masked") == wanted {
		return err
	}
	return u.change(strs.If(!wanted, "un") + "mask")
}

func (u *unitTask) enable(wanted bool) error {
	a, err := u.ReadCached(system.Query{Commands: u.probes(u.env)[1:], Globs: initQuery(u.Name).Globs})
	if err != nil {
		return err
	}
	out := a.Commands[0]
	said := strings.TrimSpace(string(out.Stdout))
	enabled := out.OK() && !slices.Contains([]string{"enabled-runtime", "indirect", "alias"}, said)
	if out.Code == 1 && u.Scope == "system" && !strings.HasSuffix(said, "disabled") {
		enabled = len(a.Globs[0]) > 0 && len(a.Globs[1]) > 0 // an init script with start links
	}
	if enabled == wanted {
		return nil
	}
	return u.change(enableVerb(wanted))
}

func enableVerb(enable bool) string {
	if enable {
		return "enable"
	}
	return "disable"
}

func (u *unitTask) drive() error {
	active := argspec.Text(u.status, "ActiveState")
	running := active == "active" || active == "activating"
	switch {
	case u.offline:
		u.Warnf("Target is a chroot or systemd is offline. This can lead to false positives or prevent the init system tools from working.")
	case active == "":
		return module.Failf("Service is in unknown state").With("status", u.status)
	case u.State == "stopped":
		if running || active == "deactivating" {
			return u.change("stop")
		}
	case !running:
		return u.change("start")
	case u.State != "started":
		return u.change(actionFor(u.State))
	}
	return nil
}
