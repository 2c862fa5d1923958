package services

import (
	"maps"
	"path"
	"slices"
	"strings"

	"shevek/core/python/fnmatch"
	"shevek/core/system"
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// doubtAbsent doubts that there is no such service, if a newly installed host may have one.
func doubtAbsent(p machine.Process, name string) {
	const stock = `NetworkManager apparmor atd auditd chrony chronyd cloud-init cron crond dbus firewalld irqbalance kmod networking nftables
		polkit procps rc-local rpcbind rsync rsyslog snapd ssh sshd sudo udev ufw unattended-upgrades`
	name = strings.TrimSuffix(name, ".service")
	if simutil.OneOf(name, stock) || strings.HasPrefix(name, "systemd-") || strings.Contains(name, "getty") || strings.Contains(name, "*") || isStockUnit(name) {
		p.Doubt("the service " + name + " is not modelled, and a real host may have it")
	}
}

func isStockUnit(name string) bool {
	const stems = "apt-daily apt-daily-upgrade dbus dnf-makecache dpkg-db-backup e2scrub_all fstrim logrotate man-db motd-news ssh tmp"
	return path.Ext(name) == ".target" || path.Ext(name) == ".slice" || simutil.OneOf(strings.TrimSuffix(name, path.Ext(name)), stems)
}

// doubtIdle doubts that a service is not running, if it has not been touched since its package was
// installed: Debian would have started it.
func doubtIdle(p machine.Process, service string) {
	m := p.Machine
	if _, touched := m.RunningNow()[service]; !touched && m.Spec.Distribution.Family == machine.Debian && m.Installed(service) {
		p.Doubt("installing " + service + " did not start it, as it may on a real host")
	}
}

// doubtConfiguration doubts a daemon's start if a file that it is likely to read has changed since the boot.
func doubtConfiguration(p machine.Process, service string) {
	name := fnmatch.Escape(simutil.Pick(service == "sshd", "ssh", service))
	changed := false
	for _, top := range slices.Concat(p.Glob("/etc/"+name+"*"), p.Glob("/etc/default/"+name), p.Glob("/etc/sysconfig/"+name)) {
		_ = p.Walk(top, true, func(_ string, info system.Info) error { // root can read it all
			changed = changed || info.Kind != system.KindDir && p.Machine.ChangedSinceBoot(info)
			return nil
		})
	}
	if changed {
		p.Doubt("the service " + service + " was started with a configuration that nothing checked")
	}
}

// doubtSettings doubts the start of a unit, unless it is a oneshot with only such settings as are modelled.
func (u unit) doubtSettings() {
	const modelled = "Description Documentation After Before Type ExecStart RemainAfterExit WantedBy RequiredBy"
	if !slices.Contains(u.settings["Type"], "oneshot") {
		u.Doubt("the unit " + u.name + " was started with nothing run, and its settings unchecked")
		return
	}
	unread := slices.DeleteFunc(slices.Sorted(maps.Keys(u.settings)), func(key string) bool { return simutil.OneOf(key, modelled) || strings.IndexAny(key, "#;") == 0 })
	if len(unread) > 0 {
		u.Doubt("the unit " + u.name + " was run without its " + strings.Join(unread, ", "))
	}
	if commands := strings.Join(u.settings["ExecStart"], " "); commands == "" || strings.ContainsAny(commands, "%$<>|&;*") {
		u.Doubt("the commands of the unit " + u.name + " were read by a shell, and not as systemd reads them")
	}
}
