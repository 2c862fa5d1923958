// Package packages has the simulated programs that install software.
package packages

import (
	"context"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Merge(aptPrograms(), managerPrograms())
}

func aptPrograms() machine.Toolbox {
	get := progutil.GNU("yqsfo:t: yes=y assume-yes=y quiet=q simulate=s dry-run=s fix-broken=f purge force-yes auto-remove autoremove no-remove only-upgrade "+
		"format: with-new-pkgs no-install-recommends allow-unauthenticated allow-downgrades allow-change-held-packages", runAptGet)
	tools := machine.Toolbox{
		"apt-get": {Run: get}, "apt": {Run: get}, "apt-cache": {Run: progutil.GNU("o:", runAptCache)}, "apt-mark": {Run: progutil.GNU("", progutil.Exclusive(runAptMark))},
		"dpkg":         {Run: progutil.GNU("ls list=l status=s get-selections set-selections print-architecture configure", progutil.Exclusive(runDpkg))},
		"dpkg-query":   {Run: progutil.GNU("lsWf: list=l status=s show=W showformat=f", runDpkg)},
		"dpkg-divert":  {Run: progutil.GNU(" listpackage truename test rename no-rename add remove local package: divert:", progutil.Exclusive(runDivert))},
		"debconf-show": {Run: progutil.GNU("", runDebconfShow)}, "debconf-get-selections": {Run: progutil.GNU("", runDebconfShow)},
		"debconf-set-selections": {Run: progutil.GNU("u", progutil.Exclusive(runDebconfSet))},
		"dpkg-reconfigure": {Dir: machine.Sbin, Run: progutil.GNU("f: frontend=f", func(_ context.Context, p machine.Process, o progutil.Options) int {
			if !slices.Equal(o.Operands, []string{"tzdata"}) {
				return p.NotModelled()
			}
			return p.Save("/etc/timezone", strings.TrimPrefix(p.Real("/etc/localtime"), machine.Zoneinfo)+"\n")
		})},
	}
	for name, t := range tools {
		t.Where = machine.OnFamily(machine.Debian)
		tools[name] = t
	}
	return tools
}

// managerPrograms are the package managers other than Debian's.
func managerPrograms() machine.Toolbox {
	dnf := machine.Tool{Where: machine.OnFamily(machine.RedHat), Run: progutil.GNU("yq assumeyes=y quiet=q assumeno setopt: nogpgcheck cacheonly refresh allowerasing security bugfix "+
		"enablerepo: disablerepo: enableplugin: disableplugin:", progutil.Exclusive(runDnf))}
	pip := machine.Tool{Run: progutil.GNU("yUqr: yes=y upgrade=U quiet=q requirement=r format: force-reinstall break-system-packages no-cache-dir version", progutil.Exclusive(runPip))}
	return machine.Toolbox{
		"dnf": dnf, "yum": dnf, "dnf5": {Run: dnf.Run, Where: func(s *machine.Spec) bool { return s.Distribution.ID == "fedora" }},
		"rpm": {Where: machine.OnFamily(machine.RedHat), Run: progutil.GNU("qae query=q all=a erase=e root: qf: queryformat: whatprovides import allmatches", progutil.Exclusive(runRpm))},
		"apk": {Where: machine.OnFamily(machine.Alpine), Run: progutil.GNU("veu installed=e upgrade=u description simulate purge no-cache available", progutil.Exclusive(runApk))},
		"pip": pip, "pip3": pip, "virtualenv": {Run: progutil.GNU("p: python=p system-site-packages help", runVirtualenv)},
	}
}
