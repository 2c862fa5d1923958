// Package services has the simulated programs that start, stop and check services.
package services

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Merge(servicePrograms(), systemdPrograms())
}

func servicePrograms() machine.Toolbox {
	return machine.Toolbox{
		"service": {Run: runService}, "update-rc.d": {Run: progutil.GNU("f", runUpdateRcD)},
		"reboot": {Dir: machine.Sbin, Run: progutil.GNU("f", runReboot)}, "shutdown": {Dir: machine.Sbin, Run: progutil.GNU("r", runReboot)},
		"init-script": {Run: runInitScript, Dir: machine.Packaged}, "nginx": {Run: progutil.WithOptions("tqc:", runNginx), Dir: machine.Packaged},
	}
}

func systemdPrograms() machine.Toolbox {
	return machine.Toolbox{
		"systemctl":   {Where: machine.OnSystemd, Run: progutil.GNU("lqaft:p: full=l quiet=q all=a force=f type=t property=p now no-block no-pager no-legend plain system value version", runSystemctl)},
		"hostnamectl": {Where: machine.OnSystemd, Run: progutil.GNU(" static transient pretty", runHostnamectl)},
		"timedatectl": {Where: machine.OnSystemd, Run: progutil.GNU("", runTimedatectl)},
	}
}
