package host

import (
	"cmp"
	_ "embed"
	"fmt"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed selinux.yml
var selinuxDoc string

// SELinux is the selinux module.
func SELinux() module.Definition { return module.Define(selinuxDoc, runSELinux) }

const (
	selinuxConfig = "/etc/selinux/config"
	selinuxFS     = "/sys/fs/selinux"
)

type selinuxArgs struct {
	State        string `arg:"state"`
	Policy       string `arg:"policy"`
	Config       string `arg:"configfile"`
	KernelParams bool   `arg:"update_kernel_param"`
}

// selinuxStatus is what is in force on a node.
type selinuxStatus struct {
	mode   string // enforcing, permissive or disabled
	policy string
}

// readSELinux returns the node's status, and the answers about more paths.
func readSELinux(t *module.Context, more ...system.PathQuery) (selinuxStatus, []system.File, error) {
	paths := append([]system.PathQuery{module.TextOf(selinuxConfig), module.ContentOf(selinuxFS + "/enforce")}, more...)
	a, err := t.Read(system.Query{Paths: paths, Globs: system.SELinuxMarkers()})
	if err != nil {
		return selinuxStatus{}, nil, err
	}
	status := selinuxStatus{"disabled", cmp.Or(strs.Settings(string(a.Paths[0].Data), "=")["SELINUXTYPE"], "targeted")}
	if module.SELinuxEnabled(a.Globs) {
		status.mode = cmp.Or(strs.If(strings.HasPrefix(string(a.Paths[1].Data), "1"), "enforcing"), "permissive")
	}
	return status, a.Paths[2:], nil
}

// selinuxTask is one run of the selinux module.
type selinuxTask struct {
	*module.Context
	selinuxArgs
	changes []string
	reboot  bool
}

func runSELinux(t *module.Context, a selinuxArgs) (module.Result, error) {
	status, files, err := readSELinux(t, module.TextOf(a.Config))
	if err != nil {
		return module.Result{}, err
	}
	config, err := module.AsText(a.Config, &files[0])
	switch {
	case err != nil:
		return module.Result{}, err
	case !config.Exists():
		return module.Result{}, module.Failf("Unable to find file %s", a.Config).
			With("details", "Please install SELinux-policy package, if this package is not installed previously.")
	case a.Policy == "" && a.State != "disabled":
		return module.Result{}, module.Failf("Policy is required if state is not 'disabled'")
	}
	s := &selinuxTask{Context: t, selinuxArgs: a}
	lines := strs.Lines(config.Text())
	s.Policy = cmp.Or(a.Policy, configured(lines, "SELINUXTYPE"))
	if s.Policy != status.policy {
		s.note("Running SELinux policy", status.policy, s.Policy)
	}
	if lines, err = s.setPolicy(lines); err != nil {
		return module.Result{}, err
	}
	if err := s.setMode(status.mode); err != nil {
		return module.Result{}, err
	}
	if before := configured(lines, "SELINUX"); before != s.State {
		s.note("Config SELinux state", before, s.State)
		lines = configure(lines, "SELINUX", s.State)
	}
	if text := strs.JoinLines(lines); text != strs.JoinLines(strs.Lines(config.Text())) {
		err = t.RewriteText(config, text, module.FileAttrs{})
	}
	if err == nil && a.KernelParams {
		err = s.setKernelParameter()
	}
	data := module.Fields("msg", strings.Join(s.changes, ", "), "configfile", a.Config, "policy", nil, "state", a.State, "reboot_required", s.reboot)
	if s.Policy != "" {
		data.Set("policy", value.Str(s.Policy))
	}
	return module.Result{Changed: s.changes != nil, Data: data}, err
}

func (s *selinuxTask) note(what, before, after string) {
	s.changes = append(s.changes, fmt.Sprintf("%s changed from '%s' to '%s'", what, cmp.Or(before, "None"), cmp.Or(after, "None")))
}

// configured returns the first value that a key has at the start of a line, or "".
func configured(lines []string, key string) string {
	for _, line := range lines {
		if setting, ok := strings.CutPrefix(line, key+"="); ok {
			return strings.TrimSpace(setting)
		}
	}
	return ""
}

// configure changes every line of a key, or adds one.
func configure(lines []string, key, setting string) []string {
	found := false
	for i, line := range lines {
		if strings.HasPrefix(line, key+"=") {
			lines[i] = key + "=" + setting
			found = true
		}
	}
	if !found {
		lines = append(lines, key+"="+setting)
	}
	return lines
}

func (s *selinuxTask) setPolicy(lines []string) ([]string, error) {
	before := configured(lines, "SELINUXTYPE")
	if before == s.Policy {
		return lines, nil
	}
	installed, err := s.Lstat("/etc/selinux/" + s.Policy + "/policy")
	if err != nil {
		return nil, err
	}
	if installed.Followed() == nil && !s.Check { // an earlier task may install it
		return nil, module.Failf("Policy %s does not exist in /etc/selinux/", s.Policy)
	}
	s.note("SELinux policy configuration in '"+s.Config+"'", before, s.Policy)
	return configure(lines, "SELINUXTYPE", s.Policy), nil
}

// setMode does what can be done to the running kernel.
func (s *selinuxTask) setMode(now string) error {
	s.reboot = now != s.State && (now == "disabled" || s.State == "disabled")
	switch {
	case now == s.State:
		return nil
	case now == "disabled":
		s.Warnf("Reboot is required to set SELinux state to '%s'", s.State)
		return nil
	case now == "permissive" && s.State == "disabled":
		s.Warnf("SELinux state change will take effect next reboot")
		return nil
	case s.State == "disabled":
		s.Warnf("SELinux state temporarily changed from 'enforcing' to 'permissive'. State change will take effect next reboot.")
	}
	reachable := cmp.Or(strs.If(s.State == "enforcing", "enforcing"), "permissive")
	s.note("SELinux state", now, reachable)
	if s.Check {
		return nil
	}
	return mustRunProgram(s.Context, "setenforce", reachable)
}

func (s *selinuxTask) setKernelParameter() error {
	if _, err := s.FindProgram("grubby"); err != nil {
		return err
	}
	entries, err := s.MustProbe(module.CLocaleCommand("grubby", "--info=ALL"))
	if err != nil {
		return err
	}
	wanted := cmp.Or(strs.If(s.State == "disabled", "disabled"), "enabled")
	var states []string
	for _, line := range strs.Lines(entries) {
		if arguments, ok := strings.CutPrefix(line, "args="); ok {
			isOff := strings.Contains(" "+strings.Trim(arguments, `"`)+" ", " selinux=0 ")
			states = append(states, cmp.Or(strs.If(isOff, "disabled"), "enabled"))
		}
	}
	wrong := strs.Except(states, []string{wanted})
	if len(wrong) == 0 {
		return nil
	}
	s.note("Kernel SELinux state", cmp.Or(strs.If(len(wrong) < len(states), "<inconsistent>"), wrong[0]), wanted)
	if s.Check {
		return nil
	}
	return mustRunProgram(s.Context, "grubby", "--update-kernel=ALL", cmp.Or(strs.If(wanted == "disabled", "--args"), "--remove-args"), "selinux=0")
}

// mustRunProgram runs a program that must be there, and must succeed.
func mustRunProgram(t *module.Context, argv ...string) error {
	if _, err := t.FindProgram(argv[0]); err != nil {
		return err
	}
	_, err := t.MustRun(module.CLocaleCommand(argv...))
	return err
}
