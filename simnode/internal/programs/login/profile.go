package login

import "shevek/simnode/internal/machine"

// doubtProfile doubts a login shell if it has files to read first, which a node's shell does not.
func doubtProfile(p machine.Process) {
	home := p.Getenv("HOME")
	if len(p.Glob("/etc/profile.d/*.sh")) > 0 || p.Machine.Exists(home+"/.profile") || p.Machine.Exists(home+"/.bash_profile") {
		p.Doubt("a login shell did not read its profile")
	}
}
