package module

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/system"
	"shevek/core/value"
)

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

func runHostname(t *task, a hostnameArgs) (Result, error) {
	use, err := t.hostnameWay(a.Use)
	if err != nil {
		return Result{}, err
	}
	var before []string // the running name and the stored one
	switch use {
	case "systemd", "debian":
		before, err = t.setSystemdHostname(a.Name)
	case "alpine":
		before, err = t.storeHostname(a.Name, hostnameStore{path: "/etc/hostname", setNow: []string{"hostname", "-F", "/etc/hostname"}})
	case "file":
		before, err = t.storeHostname(a.Name, hostnameStore{path: "/etc/hostname"})
	case "sles":
		before, err = t.storeHostname(a.Name, hostnameStore{path: "/etc/HOSTNAME"})
	case "redhat":
		before, err = t.storeHostname(a.Name, hostnameStore{path: "/etc/sysconfig/network", prefix: "HOSTNAME="})
	case "openrc":
		before, err = t.storeHostname(a.Name, hostnameStore{path: "/etc/conf.d/hostname", prefix: "hostname=", quote: `"`})
	default:
		err = failf("Shevek cannot set a host name in the way of %s.", use)
	}
	if err != nil {
		return Result{}, err
	}
	now, err := t.gather([]string{"platform"}, setupArgs{})
	if err != nil {
		return Result{}, err
	}
	short, _, _ := strings.Cut(a.Name, ".")
	res := Result{Data: fields("name", a.Name, "ansible_facts", fields("ansible_hostname", short, "ansible_nodename", a.Name,
		"ansible_fqdn", get(now, "fqdn"), "ansible_domain", get(now, "domain")))}
	if stale := except(before, []string{a.Name}); len(stale) > 0 {
		res.Changed = true
		res.Data.Set("diff", fields("after", "hostname = "+a.Name+"\n", "before", "hostname = "+stale[0]+"\n"))
	}
	return res, nil
}

// hostnameWay returns the option use, or what suits the node.
func (t *task) hostnameWay(use string) (string, error) {
	if use != "" {
		return use, nil
	}
	facts, err := t.gather([]string{"platform", "distribution", "service_mgr"}, setupArgs{})
	if err != nil || textAt(facts, "service_mgr") == "systemd" {
		return "systemd", err
	}
	ways := map[string]string{"Debian": "file", "RedHat": "redhat", "Alpine": "alpine", "Gentoo": "openrc", "Suse": "sles"}
	return cmp.Or(ways[textAt(facts, "os_family")], textAt(facts, "distribution")), nil
}

func (t *task) hostnameCommand(run func(system.Command) (system.Output, error), argv ...string) (string, error) {
	out, err := run(admin(argv...))
	if err == nil && !out.OK() {
		err = failf("Command failed rc=%d, out=%s, err=%s", out.Code, out.Stdout, out.Stderr)
	}
	return strings.TrimSpace(string(out.Stdout)), err
}

func (t *task) setSystemdHostname(name string) (before []string, err error) {
	if _, err := t.tool("hostnamectl"); err != nil {
		return nil, err
	}
	for _, kind := range []string{"--transient", "--static"} {
		old, err := t.hostnameCommand(t.probe, "hostnamectl", kind, "status")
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
			return nil, failf("name cannot be longer than 64 characters on systemd servers, try a shorter name")
		}
		if _, err := t.hostnameCommand(t.run, slices.Concat([]string{"hostnamectl"}, kinds, []string{"set-hostname", "--", name})...); err != nil {
			return nil, err
		}
	}
	return before, nil
}

func (t *task) storeHostname(name string, store hostnameStore) ([]string, error) {
	file, _, err := t.readText(store.path, system.Query{})
	if err != nil {
		return nil, err
	}
	old, lines := strings.TrimSpace(file.text()), []string{name}
	if store.prefix != "" {
		lines = value.SplitLines(file.text())
		at := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), store.prefix) })
		if at < 0 {
			return nil, failf("Unable to locate %s entry in %s", strings.TrimSuffix(store.prefix, "="), store.path)
		}
		old = strings.Trim(strings.TrimSpace(lines[at])[len(store.prefix):], " "+store.quote)
		lines[at] = store.prefix + store.quote + name + store.quote
	}
	if old == name || t.Check {
		return []string{old}, nil
	}
	if err = t.rewrite(file, unlines(lines), fileAttrs{}); err == nil && store.setNow != nil {
		_, err = t.hostnameCommand(t.run, store.setNow...)
	}
	return []string{old}, err
}
