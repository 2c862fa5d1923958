package host

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
)

//go:embed firewalld.yml
var firewalldDoc string

// Firewalld is the firewalld module.
func Firewalld() module.Definition { return module.Define(firewalldDoc, runFirewalld) }

type firewalldArgs struct {
	State     string `arg:"state"`
	Zone      string `arg:"zone"`
	Permanent bool   `arg:"permanent"`
	Immediate bool   `arg:"immediate"`
	MayBeOff  bool   `arg:"offline"`
	Timeout   int    `arg:"timeout"`
	Target    string `arg:"target"`
}

// firewalldTask is one run of the firewalld module. It takes firewalld for running until a
// command fails, since each of firewalld's commands is slow to start.
type firewalldTask struct {
	*module.Context
	firewalldArgs
	offline bool
	changed bool
	said    []string
}

func runFirewalld(t *module.Context, a firewalldArgs) (module.Result, error) {
	if a.MayBeOff && !a.Permanent {
		return module.Result{}, module.Failf("offline cannot be enabled unless permanent changes are allowed")
	}
	a.Immediate = a.Immediate || !a.Permanent
	setting, err := firewallSettingOf(t.Invocation)
	if err != nil {
		return module.Result{}, err
	}
	f := &firewalldTask{Context: t, firewalldArgs: a}
	isZoneState := a.State == "present" || a.State == "absent"
	switch {
	case setting != nil && isZoneState:
		err = module.Failf("absent and present state can only be used in zone level operations")
	case setting != nil:
		err = f.applySetting(setting)
	case a.Target != "":
		err = f.applyTarget()
	case isZoneState:
		err = f.applyZone()
	}
	if f.changed && t.Check {
		return module.Result{Changed: true}, err
	}
	if f.offline {
		f.said = append(f.said, "(offline operation: only on-disk configs were altered)")
	}
	return module.Result{Changed: f.changed, Data: module.Fields("msg", strings.Join(f.said, ", "))}, err
}

func (f *firewalldTask) enables() bool { return f.State == "enabled" || f.State == "present" }

func (f *firewalldTask) command(permanent bool, arguments ...string) system.Command {
	argv := module.Argv{cmp.Or(strs.If(f.offline, "firewall-offline-cmd"), "firewall-cmd")}
	argv.AddIf(permanent && !f.offline, "--permanent")
	return module.CLocaleCommand(append(argv, arguments...)...)
}

// inZone puts the zone before an argument.
func (f *firewalldTask) inZone(arguments ...string) []string {
	if f.Zone == "" {
		return arguments
	}
	return append([]string{"--zone=" + f.Zone}, arguments...)
}

// ask returns the answer to a query, and goes offline if firewalld turns out not to run.
func (f *firewalldTask) ask(permanent bool, arguments ...string) (string, error) {
	if _, err := f.FindProgram("firewall-cmd"); err != nil {
		return "", err
	}
	out, err := f.Probe(f.command(permanent, arguments...))
	answer := strings.TrimSpace(string(out.Stdout))
	if err != nil || out.OK() || answer == "no" {
		return answer, err
	}
	const notRunning, noBus = 252, 36
	if f.offline || out.Code != notRunning && out.Code != noBus {
		return "", f.failure(out)
	}
	if f.Immediate && !f.MayBeOff {
		return "", module.Failf("firewall is not currently running, unable to perform immediate actions without a running firewall daemon")
	}
	f.offline = true
	f.Immediate = false
	return f.ask(permanent, arguments...)
}

func (f *firewalldTask) change(permanent bool, arguments ...string) error {
	f.changed = true
	if f.Check {
		return nil
	}
	out, err := f.Run(f.command(permanent, arguments...))
	if err == nil && !out.OK() {
		return f.failure(out)
	}
	return err
}

// failure words a command's complaint as Ansible does that of firewalld's library.
func (f *firewalldTask) failure(out system.Output) error {
	complaint := strings.TrimPrefix(strings.TrimSpace(cmp.Or(string(out.Stderr), string(out.Stdout))), "Error: ")
	if !f.offline && !strings.HasPrefix(complaint, "INVALID_RULE") {
		complaint = "org.fedoraproject.FirewallD1.Exception: " + complaint
	}
	if strings.Contains(complaint, "INVALID_SERVICE") {
		f.said = nil
		f.noteScope()
		f.said = append(f.said, "Services are defined by port/tcp relationship and named as they are in /etc/services (on most systems)")
	}
	return module.Failf("%s", strings.TrimSpace("ERROR: Exception caught: "+complaint+" "+strings.Join(f.said, ", ")))
}

func (f *firewalldTask) noteScope() {
	switch {
	case f.Permanent && f.Immediate:
		f.said = append(f.said, "Permanent and Non-Permanent(immediate) operation")
	case f.Permanent:
		f.said = append(f.said, "Permanent operation")
	default:
		f.said = append(f.said, "Non-permanent operation")
	}
}

func (f *firewalldTask) applySetting(s *firewallSetting) error {
	wanted := f.enables() != s.inverted
	var wrong []bool // for each configuration that is to change, whether it is the permanent one
	for _, permanent := range []bool{true, false} {
		if permanent && !f.Permanent || !permanent && !f.Immediate {
			continue
		}
		answer, err := f.ask(permanent, f.inZone(s.flag("query"))...)
		if err != nil {
			return err
		}
		if (answer == "yes") != wanted {
			wrong = append(wrong, permanent)
		}
	}
	f.noteScope()
	for _, permanent := range wrong {
		arguments := module.Argv{s.changeFlag(wanted, f.offline)}
		arguments.AddIf(wanted && !permanent && s.expires && f.Timeout > 0, fmt.Sprint("--timeout=", f.Timeout))
		if err := f.change(permanent, f.inZone(arguments...)...); err != nil {
			return err
		}
	}
	if !f.changed || f.Check {
		return nil
	}
	zone := f.Zone
	var err error
	if zone == "" && s.belongs {
		zone, err = f.ask(false, "--get-default-zone")
	}
	f.said = append(f.said, s.describe(wanted, f.State, zone))
	return err
}

// askOfZones is ask for what only the permanent configuration has.
func (f *firewalldTask) askOfZones(arguments ...string) (string, error) {
	answer, err := f.ask(true, arguments...)
	if err == nil && f.Immediate {
		err = module.Failf("Zone operations must be permanent. Make sure you didn't set the 'permanent' flag to 'false' or the 'immediate' flag to 'true'.")
	}
	f.noteScope()
	return answer, err
}

func (f *firewalldTask) applyTarget() error {
	now, err := f.askOfZones(f.inZone("--get-target")...)
	isSet := strings.Trim(now, "%") == strings.Trim(f.Target, "%")
	switch {
	case err != nil || isSet == f.enables() || isSet && now == "default":
		return err
	case f.enables():
		err = f.change(true, f.inZone("--set-target="+f.Target)...)
		f.said = append(f.said, "Set zone "+f.Zone+" target to "+f.Target)
	default:
		err = f.change(true, f.inZone("--set-target=default")...)
		f.said = append(f.said, "Reset zone "+f.Zone+" target to default")
	}
	return err
}

func (f *firewalldTask) applyZone() error {
	if f.Zone == "" {
		return module.Failf("state %s needs a zone to add or remove.", f.State)
	}
	zones, err := f.askOfZones("--get-zones")
	if err != nil || slices.Contains(strings.Fields(zones), f.Zone) == f.enables() {
		return err
	}
	if f.enables() {
		err = f.addZone()
		f.said = append(f.said, "Added zone "+f.Zone)
	} else {
		err = f.change(true, "--delete-zone="+f.Zone)
		f.said = append(f.said, "Removed zone "+f.Zone)
	}
	f.said = append(f.said, "Changed zone "+f.Zone+" to "+f.State)
	return err
}

// addZone makes a zone that allows nothing. firewalld turns forwarding on in a new one.
func (f *firewalldTask) addZone() error {
	if err := f.change(true, "--new-zone="+f.Zone); err != nil || f.Check {
		return err
	}
	out, err := f.Run(f.command(true, f.inZone("--remove-forward")...))
	const unknownOption = 2 // before firewalld 0.9, which has no forwarding
	if err == nil && !out.OK() && out.Code != unknownOption {
		return f.failure(out)
	}
	return err
}
