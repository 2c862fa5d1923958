// Package host has the simulated programs that set up the host: its kernel, mounts, firewall, keys, locale and schedule.
package host

import (
	"context"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Merge(firewallPrograms(), configPrograms(), kernelPrograms(), keyPrograms(), mountPrograms())
}

// firewallPrograms keep rules as they were worded. No packet is ever filtered.
func firewallPrograms() machine.Toolbox {
	iptables := machine.Tool{Dir: machine.Sbin, Run: func(ctx context.Context, p machine.Process) int {
		return progutil.Privileged("$0: Could not fetch rule set generation id: Permission denied (you must be root)", runIptables)(ctx, p, progutil.Options{})
	}}
	return machine.Toolbox{
		"iptables": iptables, "ip6tables": iptables,
		"ufw": {Dir: machine.Sbin, Run: progutil.WithOptions("f force=f dry-run", progutil.Privileged("ERROR: You need to be root to run this script", runUfw))},
	}
}

func configPrograms() machine.Toolbox {
	return machine.Toolbox{
		"crontab": {Run: progutil.GNU("u:lr", runCrontab)}, "locale": {Run: progutil.GNU("a", runLocale)},
		"locale-gen":          {Dir: machine.Sbin, Where: machine.OnFamily(machine.Debian), Run: progutil.GNU("", runLocaleGen)},
		"update-alternatives": {Run: progutil.GNU(" display install remove set auto list slave quiet", progutil.Exclusive(runAlternatives))},
		"hwclock": {Dir: machine.Sbin, Run: progutil.GNU(" systohc utc localtime", func(_ context.Context, p machine.Process, o progutil.Options) int {
			if !o.Flag("systohc") {
				return p.NotModelled()
			}
			return progutil.SetClock(p, o.Flag("localtime"))
		})},
	}
}

func kernelPrograms() machine.Toolbox {
	return machine.Toolbox{
		"sysctl":   {Dir: machine.Sbin, Run: progutil.GNU("enwpqa system load=p write=w", runSysctl)},
		"modprobe": {Dir: machine.Sbin, Run: progutil.GNU("nrq", progutil.Exclusive(runModprobe))},
		"lsmod": {Dir: machine.Sbin, Run: func(_ context.Context, p machine.Process) int {
			return p.Print("Module                  Size  Used by\n" + strings.ReplaceAll(p.Machine.FileText("/proc/modules"), " - Live 0x0", ""))
		}},
		"hostname": {Run: progutil.GNU("sfF: short=s fqdn=f", runHostname)},
	}
}

func keyPrograms() machine.Toolbox {
	return machine.Toolbox{
		"ssh-keygen": {Run: progutil.GNU("qlyct:b:C:f:N:P:m:", runKeygen)}, "openssl": {Run: runOpenSSL},
		"gpg":     {Run: progutil.GNU(" no-tty batch with-colons with-fingerprint", runGpg)},
		"apt-key": {Where: machine.OnFamily(machine.Debian), Run: progutil.GNU(" keyring: list-public-keys keyid-format:", progutil.Exclusive(runAptKey))},
	}
}

func mountPrograms() machine.Toolbox {
	return machine.Toolbox{
		"df":         {Run: progutil.WithOptions("Pkih", runDf)},
		"mount":      {Run: progutil.GNU("at:o:T:", progutil.Exclusive(runMount))},
		"umount":     {Run: progutil.GNU("lf", progutil.Privileged("umount: must be superuser to unmount.", runUmount))},
		"mountpoint": {Run: progutil.GNU("q", runMountpoint)},
	}
}
