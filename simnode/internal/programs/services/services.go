// Package services has the simulated programs that start, stop and check services.
package services

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{
		"hostnamectl": {Where: machine.OnSystemd, Run: progutil.GNU(" static transient pretty", runHostnamectl)},
		"init-script": {Run: runInitScript, Dir: machine.Packaged},
		"nginx":       {Run: progutil.WithOptions("tqc:", runNginx), Dir: machine.Packaged},
		"reboot":      {Dir: machine.Sbin, Run: progutil.GNU("f", runReboot)},
		"service":     {Run: runService},
		"shutdown":    {Dir: machine.Sbin, Run: progutil.GNU("r", runReboot)},
		"systemctl":   {Where: machine.OnSystemd, Run: progutil.GNU("lqaft:p: full=l quiet=q all=a force=f type=t property=p now no-block no-pager no-legend plain system value version", runSystemctl)},
		"timedatectl": {Where: machine.OnSystemd, Run: progutil.GNU("", runTimedatectl)},
		"update-rc.d": {Run: progutil.GNU("f", runUpdateRcD)},
	}
}
