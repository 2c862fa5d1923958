// Package programs is the table of the programs that the simulator models. Each family is a
// package of its own.
package programs

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/accounts"
	"shevek/simnode/internal/programs/awk"
	"shevek/simnode/internal/programs/basic"
	"shevek/simnode/internal/programs/files"
	"shevek/simnode/internal/programs/host"
	"shevek/simnode/internal/programs/login"
	"shevek/simnode/internal/programs/network"
	"shevek/simnode/internal/programs/packages"
	"shevek/simnode/internal/programs/services"
	"shevek/simnode/internal/programs/text"
)

// All returns every modelled program by name.
func All() machine.Toolbox {
	return machine.Merge(
		accounts.Programs(),
		awk.Programs(),
		basic.Programs(),
		files.Programs(),
		host.Programs(),
		login.Programs(),
		network.Programs(),
		packages.Programs(),
		services.Programs(),
		text.Programs(),
	)
}
