// Package network has the simulated programs that tell of a node's interfaces, routes and ports.
package network

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	return machine.Toolbox{
		"ip": {Run: runIP},
		"ss": {Run: progutil.GNU("ltunpH46 listening=l tcp=t udp=u numeric=n processes=p no-header=H", runSs)},
	}
}
