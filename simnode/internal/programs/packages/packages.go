// Package packages has the simulated programs that install software.
package packages

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	debian := machine.OnFamily(machine.Debian)
	get := progutil.GNU("yqsfo:t: yes=y assume-yes=y quiet=q simulate=s dry-run=s fix-broken=f purge force-yes auto-remove autoremove no-remove only-upgrade "+
		"format: with-new-pkgs no-install-recommends allow-unauthenticated allow-downgrades allow-change-held-packages", runAptGet)
	dnf := machine.Tool{Where: machine.OnFamily(machine.RedHat), Run: progutil.GNU("yq assumeyes=y quiet=q assumeno setopt: nogpgcheck cacheonly refresh allowerasing security bugfix "+
		"enablerepo: disablerepo: enableplugin: disableplugin:", progutil.Exclusive(runDnf))}
	pip := machine.Tool{Run: progutil.GNU("yUqr: yes=y upgrade=U quiet=q requirement=r format: force-reinstall break-system-packages no-cache-dir version", progutil.Exclusive(runPip))}
	return machine.Toolbox{
		"apk":                    {Where: machine.OnFamily(machine.Alpine), Run: progutil.GNU("veu installed=e upgrade=u description simulate purge no-cache available", progutil.Exclusive(runApk))},
		"apt":                    {Where: debian, Run: get},
		"apt-cache":              {Where: debian, Run: progutil.GNU("o:", runAptCache)},
		"apt-get":                {Where: debian, Run: get},
		"apt-mark":               {Where: debian, Run: progutil.GNU("", progutil.Exclusive(runAptMark))},
		"debconf-get-selections": {Where: debian, Run: progutil.GNU("", runDebconfShow)},
		"debconf-set-selections": {Where: debian, Run: progutil.GNU("u", progutil.Exclusive(runDebconfSet))},
		"debconf-show":           {Where: debian, Run: progutil.GNU("", runDebconfShow)},
		"dnf":                    dnf,
		"dnf5":                   {Run: dnf.Run, Where: func(s *machine.Spec) bool { return s.Distribution.ID == "fedora" }},
		"dpkg":                   {Where: debian, Run: progutil.GNU("ls list=l status=s get-selections set-selections print-architecture configure", progutil.Exclusive(runDpkg))},
		"dpkg-divert":            {Where: debian, Run: progutil.GNU(" listpackage truename test rename no-rename add remove local package: divert:", progutil.Exclusive(runDivert))},
		"dpkg-query":             {Where: debian, Run: progutil.GNU("lsWf: list=l status=s show=W showformat=f", runDpkg)},
		"dpkg-reconfigure":       {Where: debian, Dir: machine.Sbin, Run: progutil.GNU("f: frontend=f", runReconfigure)},
		"pip":                    pip,
		"pip3":                   pip,
		"rpm":                    {Where: machine.OnFamily(machine.RedHat), Run: progutil.GNU("qae query=q all=a erase=e root: qf: queryformat: whatprovides import allmatches", progutil.Exclusive(runRpm))},
		"virtualenv":             {Run: progutil.GNU("p: python=p system-site-packages help", runVirtualenv)},
		"yum":                    dnf,
	}
}
