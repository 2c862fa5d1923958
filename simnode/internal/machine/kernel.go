package machine

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"shevek/core/system"
)

func kernelPrograms() toolbox {
	return toolbox{
		"sysctl":   {dir: sbin, run: gnu("enwpqa system load=p write=w", runSysctl)},
		"modprobe": {dir: sbin, run: gnu("nrq", exclusive(runModprobe))},
		"lsmod": {dir: sbin, run: func(_ context.Context, p Process) int {
			return p.print("Module                  Size  Used by\n" + strings.ReplaceAll(p.machine.text("/proc/modules"), " - Live 0x0", ""))
		}},
		"hostname": {run: gnu("sfF: short=s fqdn=f", runHostname)},
		"reboot":   {dir: sbin, run: gnu("f", runReboot)}, "shutdown": {dir: sbin, run: gnu("r", runReboot)},
	}
}

const (
	hostnameFile = "/proc/sys/kernel/hostname"
	bootIDFile   = "/proc/sys/kernel/random/boot_id"

	kernelSettings = `fs/file-max=9223372036854775807 fs/inotify/max_user_instances=128 fs/inotify/max_user_watches=16384 fs/protected_hardlinks=1
		fs/protected_symlinks=1 fs/suid_dumpable=0 kernel/dmesg_restrict=1 kernel/kptr_restrict=0 kernel/ostype=Linux kernel/panic=0 kernel/pid_max=4194304
		kernel/randomize_va_space=2 kernel/sysrq=438 net/core/netdev_max_backlog=1000 net/core/rmem_max=212992 net/core/somaxconn=4096
		net/core/wmem_max=212992 net/ipv4/conf/all/accept_redirects=1 net/ipv4/conf/all/rp_filter=0 net/ipv4/conf/all/send_redirects=1
		net/ipv4/ip_default_ttl=64 net/ipv4/ip_forward=0 net/ipv4/ip_local_port_range=32768,60999 net/ipv4/tcp_fin_timeout=60
		net/ipv4/tcp_keepalive_time=7200 net/ipv4/tcp_max_syn_backlog=128 net/ipv4/tcp_syn_retries=6 net/ipv4/tcp_syncookies=1 net/ipv4/tcp_tw_reuse=2
		net/ipv6/conf/all/disable_ipv6=0 net/ipv6/conf/all/forwarding=0 vm/dirty_ratio=20 vm/max_map_count=65530 vm/overcommit_memory=0 vm/swappiness=60`
	kernelModules = "8021q bonding br_netfilter bridge dm_crypt dummy fuse ip_tables ip_vs loop nf_conntrack nfs overlay tun vxlan wireguard xfs"
)

func kernelFiles(release string) map[string]string {
	files := map[string]string{
		bootIDFile: "00000000-0000-4000-8000-000000000000\n", "/proc/modules": "", "/proc/loadavg": "0.00 0.00 0.00 1/64 1\n",
		"/usr/lib/modules/" + release + "/modules.builtin": "kernel/fs/ext4/ext4.ko\n", "/etc/fstab": "", "/etc/sysctl.conf": "",
	}
	for setting := range strings.FieldsSeq(kernelSettings) {
		name, text, _ := strings.Cut(setting, "=")
		files["/proc/sys/"+name] = strings.ReplaceAll(text, ",", "\t") + "\n"
	}
	return files
}

func runSysctl(_ context.Context, p Process, o options) int {
	settings, status := o.operands, 0
	if o.has('a') {
		_ = p.walk("/proc/sys", true, func(file string, info system.Info) error { // a missing tree lists nothing
			settings = append(settings, pick(info.Kind == system.KindFile, []string{strings.TrimPrefix(file, "/proc/sys/")}, nil)...)
			return nil
		})
	} else if o.has('p') || o.flag("system") {
		files := pick(len(settings) > 0, settings, append(pick(o.has('p'), nil, p.glob("/etc/sysctl.d/*.conf")), "/etc/sysctl.conf"))
		settings = nil
		status = p.eachText(files, func(_ string, content []byte) { settings = append(settings, splitLines(string(content))...) })
	}
	for _, setting := range settings {
		name, text, write := strings.Cut(strings.TrimSpace(setting), "=")
		if name = strings.TrimSpace(name); name == "" || name[0] == '#' || name[0] == ';' {
			continue
		}
		file := "/proc/sys/" + strings.ReplaceAll(name, ".", "/")
		switch known := p.machine.exists(file) || write && p.machine.assume("kernel setting", name); {
		case !known && o.has('e'):
		case !known:
			p.machine.noteUnmodelled("sysctl")
			status = p.failf(1, "cannot stat %s: No such file or directory", file)
		case write && p.fs.UID != 0:
			status = p.failf(1, "permission denied on key %q", name)
		case write && isID(strings.TrimSpace(p.machine.text(file))) && strings.Trim(text, "-0123456789 \t") != "":
			status = p.failf(1, "setting key %q: Invalid argument", name)
		default:
			if write {
				status |= p.save(file, strings.Join(strings.Fields(text), "\t")+"\n")
			}
			if !o.has('q') {
				p.print(pick(o.has('n'), "", strings.ReplaceAll(name, "/", ".")+" = ") + p.machine.text(file))
			}
		}
	}
	return status
}

func runModprobe(_ context.Context, p Process, o options) int {
	given, _ := o.verb()
	name, loaded := strings.ReplaceAll(given, "-", "_"), p.machine.rows("/proc/modules", "", 1)
	switch known := rowWith(loaded, 0, name) >= 0; {
	case !known && !oneOf(name, kernelModules) && !p.machine.assume("kernel module", name):
		p.machine.noteUnmodelled("modprobe")
		return p.failf(1, "FATAL: Module %s not found in directory /lib/modules/%s", given, p.machine.uname().Release)
	case o.has('n') || known != o.has('r'):
		return 0
	case p.fs.UID != 0:
		return p.failf(1, "ERROR: could not %s '%s': Operation not permitted", pick(known, "remove", "insert"), name)
	case known:
		return p.save("/proc/modules", joinRows(slices.DeleteFunc(loaded, named(name)), " "))
	}
	return p.save("/proc/modules", joinRows(append(loaded, []string{name, "16384 0 - Live 0x0"}), " "))
}

func runHostname(_ context.Context, p Process, o options) int {
	name, _ := o.verb()
	if o.has('F') {
		name = strings.TrimSpace(p.machine.text(o.value('F')))
	}
	if name != "" && p.fs.UID != 0 {
		return p.failf(1, "you must be root to change the host name")
	} else if name != "" {
		return p.save(hostnameFile, name+"\n")
	}
	name = p.machine.uname().Nodename
	short, _, _ := strings.Cut(name, ".")
	return p.println(pick(o.has('s'), short, name))
}

// runReboot is over at once, and drops no connection. Just the enabled services run afterwards.
func runReboot(ctx context.Context, p Process, o options) int {
	if path.Base(p.args[0]) == "shutdown" && !o.has('r') {
		return p.notModelled()
	} else if p.fs.UID != 0 {
		return p.failf(1, "must be superuser.")
	}
	p.Stdout, p.Stderr = io.Discard, io.Discard
	for _, u := range p.units() {
		if p.machine.setRunning(u.key, false); u.fileState() == "enabled" {
			u.control(ctx, "start")
		}
	}
	id := sum("md5", []byte(rand.Text()))
	return p.save(hostnameFile, p.machine.text("/etc/hostname")) | p.save(bootIDFile, fmt.Sprintf("%s-%s-%s-%s-%s\n", id[:8], id[8:12], id[12:16], id[16:20], id[20:]))
}
