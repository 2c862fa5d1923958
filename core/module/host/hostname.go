package host

import (
	"cmp"
	_ "embed"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/argspec"
	"shevek/core/module/facts"
	"shevek/core/module/internal/strs"
	"shevek/core/system"
	"shevek/core/value"
)

//go:embed hostname.yml
var hostnameDoc string

// Hostname is the hostname module.
func Hostname() module.Definition { return module.Define(hostnameDoc, runHostname) }

type hostnameArgs struct {
	Name string `arg:"name"`
	Use  string `arg:"use"`
}

// hostnameStore is one way of keeping the name for the next boot.
type hostnameStore struct {
	path   string
	prefix string // of the line that has the name, if the file has more
	quote  string
	// setNow is how the running name is set. A store without it takes effect only at boot.
	setNow []string
}

func runHostname(t *module.Context, a hostnameArgs) (module.Result, error) {
	use, err := hostnameWay(t, a.Use)
	if err != nil {
		return module.Result{}, err
	}
	var before []string // the running name and the stored one
	switch use {
	case "systemd", "debian":
		before, err = setSystemdHostname(t, a.Name)
	case "alpine":
		before, err = storeHostname(t, a.Name, hostnameStore{path: "/etc/hostname", setNow: []string{"hostname", "-F", "/etc/hostname"}})
	case "file":
		before, err = storeHostname(t, a.Name, hostnameStore{path: "/etc/hostname"})
	case "sles":
		before, err = storeHostname(t, a.Name, hostnameStore{path: "/etc/HOSTNAME"})
	case "redhat":
		before, err = storeHostname(t, a.Name, hostnameStore{path: "/etc/sysconfig/network", prefix: "HOSTNAME="})
	case "openrc":
		before, err = storeHostname(t, a.Name, hostnameStore{path: "/etc/conf.d/hostname", prefix: "hostname=", quote: `"`})
	default:
		err = module.Failf("Shevek cannot set a host name in the way of %s.", use)
	}
	if err != nil {
		return module.Result{}, err
	}
	now, err := facts.Gather(t, []string{"platform"}, facts.Options{})
	if err != nil {
		return module.Result{}, err
	}
	short, _, _ := strings.Cut(a.Name, ".")
	res := module.Result{Data: module.Fields("name", a.Name, "ansible_facts", module.Fields("ansible_hostname", short, "ansible_nodename", a.Name,
		"ansible_fqdn", argspec.Get(now, "fqdn"), "ansible_domain", argspec.Get(now, "domain")))}
	if stale := strs.Except(before, []string{a.Name}); len(stale) > 0 {
		res.Changed = true
		res.Data.Set("diff", module.Fields("after", "hostname = "+a.Name+"\n", "before", "hostname = "+stale[0]+"\n"))
	}
	return res, nil
}

// hostnameWay returns the option use, or what suits the node.
func hostnameWay(t *module.Context, use string) (string, error) {
	if use != "" {
		return use, nil
	}
	facts, err := facts.Gather(t, []string{"platform", "distribution", "service_mgr"}, facts.Options{})
	if err != nil || argspec.Text(facts, "service_mgr") == "systemd" {
		return "systemd", err
	}
	ways := map[string]string{"Debian": "file", "RedHat": "redhat", "Alpine": "alpine", "Gentoo": "openrc", "Suse": "sles"}
	return cmp.Or(ways[argspec.Text(facts, "os_family")], argspec.Text(facts, "distribution")), nil
}

func hostnameCommand(run func(system.Command) (system.Output, error), argv ...string) (string, error) {
	out, err := run(module.SbinCommand(argv...))
	if err == nil && !out.OK() {
		err = module.Failf("Command failed rc=%d, out=%s, err=%s", out.Code, out.Stdout, out.Stderr)
	}
	return strings.TrimSpace(string(out.Stdout)), err
}

func setSystemdHostname(t *module.Context, name string) (before []string, err error) {
	if _, err := t.FindProgram("hostnamectl"); err != nil {
		return nil, err
	}
	for _, kind := range []string{"--transient", "--static"} {
		old, err := hostnameCommand(t.Probe, "hostnamectl", kind, "status")
		if err != nil {
			return nil, err
		}
		before = append(before, old)
	}
	// The stored name goes first, lest a network manager put the old one back.
	for i, kinds := range slices.Backward([][]string{{"--transient"}, {"--pretty", "--static"}}) {
		if before[i] == name || t.Check {
			continue
		}
		if len(name) > 64 {
			return nil, module.Failf("name cannot be longer than 64 characters on systemd servers, try a shorter name")
		}
		if _, err := hostnameCommand(t.Run, slices.Concat([]string{"hostnamectl"}, kinds, []string{"set-hostname", "--", name})...); err != nil {
			return nil, err
		}
	}
	return before, nil
}

func storeHostname(t *module.Context, name string, store hostnameStore) ([]string, error) {
	file, _, err := t.ReadText(store.path, system.Query{})
	if err != nil {
		return nil, err
	}
	old := strings.TrimSpace(file.Text())
	lines := []string{name}
	if store.prefix != "" {
		lines = value.SplitLines(file.Text())
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), store.prefix) })
		if at < 0 {
			return nil, module.Failf("Unable to locate %s entry in %s", strings.TrimSuffix(store.prefix, "="), store.path)
		}
		old = strings.Trim(strings.TrimSpace(lines[at])[len(store.prefix):], " "+store.quote)
		lines[at] = store.prefix + store.quote + name + store.quote
	}
	if old == name || t.Check {
		return []string{old}, nil
	}
	if err = t.RewriteText(file, strs.JoinLines(lines), module.FileAttrs{}); err == nil && store.setNow != nil {
		_, err = hostnameCommand(t.Run, store.setNow...)
	}
	return []string{old}, err
}
