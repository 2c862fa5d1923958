// Package login has the simulated programs that stand between a client and a module.
package login

import (
	"context"
	"path"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	shell := machine.Tool{Run: progutil.WithOptions("ceuslxio:", runShell)}
	return machine.Toolbox{
		"sh": shell, "bash": shell, "dash": shell,
		"sudo": {Run: runSudo}, "su": {Run: runSu}, "visudo": {Run: progutil.WithOptions("cqsf:", runVisudo), Dir: "/usr/sbin"},
		"stty": {Run: runStty}, "tty": {Run: progutil.WithOptions("s", runTty)},
		"scp": {Run: progutil.WithOptions("tfrpdv", runSCP)}, "sftp-server": {Run: runSFTPServer, Dir: path.Dir(machine.SFTPServer)},
		"python3": {Run: runPython, Dir: machine.Packaged},
		"nologin": {Dir: "/usr/sbin", Run: func(_ context.Context, p machine.Process) int {
			p.Printf("This account is currently not available.\n")
			return 1
		}},
	}
}
