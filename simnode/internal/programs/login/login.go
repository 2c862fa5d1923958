// Package login has the simulated programs that stand between a client and a module.
package login

import (
	"path"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	shell := machine.Tool{Run: progutil.WithOptions("ceuslxio:", runShell)}
	return machine.Toolbox{
		"bash":        shell,
		"dash":        shell,
		"nologin":     {Dir: machine.Sbin, Run: runNologin},
		"python3":     {Run: runPython, Dir: machine.Packaged},
		"scp":         {Run: progutil.WithOptions("tfrpdv", runSCP)},
		"sftp-server": {Run: runSFTPServer, Dir: path.Dir(machine.SFTPServer)},
		"sh":          shell,
		"stty":        {Run: runStty},
		"su":          {Run: runSu},
		"sudo":        {Run: runSudo},
		"tty":         {Run: progutil.WithOptions("s", runTty)},
		"visudo":      {Dir: machine.Sbin, Run: progutil.GNU("cqsVf: check=c quiet=q strict=s file=f version=V", runVisudo)},
		"ssh":         {Run: runSSH},
		"sshd":        {Dir: machine.Sbin, Run: progutil.GNU("tTGVf:", runSSHD)},
	}
}
