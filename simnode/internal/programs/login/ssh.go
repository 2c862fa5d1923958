package login

import (
	"context"
	"slices"

	"shevek/simnode/internal/machine"
)

// runSSH models ssh -V. A node reaches no other.
func runSSH(_ context.Context, p machine.Process) int {
	if !slices.Equal(p.Args[1:], []string{"-V"}) {
		return p.NotModelled()
	}
	return showSSHVersion(p)
}

func showSSHVersion(p machine.Process) int {
	return p.Complain(0, "OpenSSH_%s, OpenSSL", versions(p).OpenSSH)
}

// versions returns those of the node's release, with a doubt if they are a guess.
func versions(p machine.Process) machine.Versions {
	d := p.Machine.Spec.Distribution
	if d.Programs().Guessed {
		p.Doubt("OpenSSH and sudo on " + d.ID + "-" + d.Version + " were taken to be those of Debian 13")
	}
	return d.Programs()
}
