// Package host has the simulated programs that set up the host: its kernel, mounts, firewall, keys, locale and schedule.
package host

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{
		"apt-key":             {Where: machine.OnFamily(machine.Debian), Run: progutil.GNU(" keyring: list-public-keys keyid-format:", progutil.Exclusive(runAptKey))},
		"crontab":             {Run: progutil.GNU("u:lr", runCrontab)},
		"df":                  {Run: progutil.WithOptions("Pkih", runDf)},
		"gpg":                 {Run: progutil.GNU(" no-tty batch with-colons with-fingerprint", runGpg)},
		"hostname":            {Run: progutil.GNU("sfdiIF: short=s fqdn=f long=f domain=d ip-address=i all-ip-addresses=I file=F", runHostname)},
		"findmnt":             {Run: progutil.GNU("nlro:t:T:M: noheadings=n list=l raw=r output=o types=t target=T mountpoint=M", runFindmnt)},
		"lsb_release":         {Where: machine.OnFamily(machine.Debian), Run: progutil.GNU("aidrcs all=a id=i description=d release=r codename=c short=s", runLsbRelease)},
		"hwclock":             {Dir: machine.Sbin, Run: progutil.GNU(" systohc utc localtime", runHwclock)},
		"ip6tables":           {Dir: machine.Sbin, Run: runIptablesAsRoot},
		"iptables":            {Dir: machine.Sbin, Run: runIptablesAsRoot},
		"locale":              {Run: progutil.GNU("a", runLocale)},
		"locale-gen":          {Dir: machine.Sbin, Where: machine.OnFamily(machine.Debian), Run: progutil.GNU("", runLocaleGen)},
		"lsmod":               {Dir: machine.Sbin, Run: runLsmod},
		"modprobe":            {Dir: machine.Sbin, Run: progutil.GNU("nrq", progutil.Exclusive(progutil.NeedsOperand(runModprobe)))},
		"mount":               {Run: progutil.GNU("at:o:T:", progutil.Exclusive(runMount))},
		"mountpoint":          {Run: progutil.GNU("q", progutil.NeedsOperand(runMountpoint))},
		"openssl":             {Run: runOpenSSL},
		"ssh-keygen":          {Run: progutil.GNU("qlyct:b:C:f:N:P:m:", runKeygen)},
		"sysctl":              {Dir: machine.Sbin, Run: progutil.GNU("enwpqa system load=p write=w", runSysctl)},
		"ufw":                 {Dir: machine.Sbin, Run: progutil.WithOptions("f force=f dry-run", progutil.Privileged("ERROR: You need to be root to run this script", runUfw))},
		"umount":              {Run: progutil.GNU("lf", progutil.Privileged("umount: must be superuser to unmount.", progutil.NeedsOperand(runUmount)))},
		"update-alternatives": {Run: progutil.GNU(" display install remove set auto list slave quiet family:", progutil.Exclusive(runAlternatives))},
	}
}
