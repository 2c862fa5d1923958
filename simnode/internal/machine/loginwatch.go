package machine

import "shevek/simnode/internal/simutil"

// A login is watched from its start until it ends or becomes the agent. While no file that it has
// looked at changes, the same command line would give the same agent again. That does not hold for
// a login that runs a script of the machine's own, such as ~/.bashrc, a program that knows more than
// files, or anything that reads a file's times or raises a doubt.

// LoginVersion returns a number to be taken before a login. While it stays the same, a new login
// with the same command line would leave an agent with just what that one's has.
func (m *Machine) LoginVersion() int64 { return m.Root.FS.Version() }

func (m *Machine) watchLogin() (end func()) {
	end = m.Root.FS.Watch()
	m.MaxSessions() // sshd has looked at it
	return end
}

// endLogin ends the watch, if p has one.
func (p *Process) endLogin() {
	if p.endWatch != nil {
		p.endWatch()
		p.endWatch = nil
	}
}

// SpoilLogin says that p's login, if that is still watched, may go otherwise the next time.
func (p *Process) SpoilLogin() {
	if p.endWatch != nil {
		p.FS.FS.SpoilWatches()
		p.endLogin()
	}
}

// restsOnFiles reports whether all that a program does follows from its process and from files.
func restsOnFiles(program string) bool {
	return simutil.OneOf(program, "bash cat dash env grep id readlink sh sha256sum stat stty su sudo uname")
}
