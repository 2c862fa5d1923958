// Package accounts has the simulated programs that change and list users and groups.
package accounts

import (
	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
)

// Programs returns the family by name.
func Programs() machine.Toolbox {
	admin := func(spec string, run func(*accountEdit, string) int) machine.Tool {
		return machine.Tool{Dir: machine.Sbin, Run: progutil.GNU(spec, progutil.Privileged("$0: Permission denied.\n$0: cannot lock /etc/passwd; try again later.", editing(run)))}
	}
	const shared = "u:og:G:c:d:s:e:f:p:mZ: uid=u non-unique=o gid=g groups=G comment=c shell=s expiredate=e inactive=f password=p"
	busybox := func(spec string, run progutil.OptionProgram) machine.Tool {
		return machine.Tool{Dir: machine.Sbin, Run: progutil.GNU(spec, run), Where: machine.OnFamily(machine.Alpine)}
	}
	return machine.Toolbox{
		"addgroup": busybox("g:S", renaming("groupadd", "ggSr")),
		"adduser":  busybox("Du:G:g:h:s:Hk:S", runAdduser),
		"chage":    admin("m:M:W:I:E:d:", (*accountEdit).age),
		"chpasswd": admin("e encrypted=e", (*accountEdit).setPasswords),
		"delgroup": busybox("", renaming("groupdel", "")),
		"deluser":  busybox("r remove-home=r", renaming("userdel", "rr")),
		"getent":   {Run: progutil.GNU("s:", runGetent)},
		"gpasswd":  admin("a:d:", (*accountEdit).setMember),
		"groupadd": admin("g:orfK: gid=g system=r force=f", (*accountEdit).addGroup),
		"groupdel": admin("f", (*accountEdit).removeGroup),
		"groupmod": admin("g:o gid=g", (*accountEdit).changeGroup),
		"useradd":  admin("MNUrk:K:"+shared+" home-dir=d home=d create-home=m no-create-home=M no-user-group=N user-group=U system=r", (*accountEdit).addUser),
		"userdel":  admin("rf remove=r force=f", (*accountEdit).removeUser),
		"usermod":  admin("aLU"+shared+" home=d append=a lock=L unlock=U move-home=m", (*accountEdit).changeUser),
	}
}
