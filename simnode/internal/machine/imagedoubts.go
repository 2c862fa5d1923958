package machine

import (
	"slices"
	"strings"

	"shevek/simnode/internal/simutil"
)

// A machine that stands for a container has less than a newly installed host, and may do less.

// doubtInContainer doubts a program that an image may lack, or that needs a privilege.
func (p Process) doubtInContainer(program string) {
	switch m := p.Machine; {
	case !m.Spec.LikeContainer:
	case simutil.OneOf(program, "ssh ssh-keygen sshd") && !m.wasAskedForSSH.Load():
		p.Doubt(program + " is assumed to be there, though an image may have no OpenSSH")
	case simutil.OneOf(program, "chattr hwclock modprobe reboot shutdown umount"):
		p.Doubt(program + " may not work in a container")
	}
}

// containerDoubt returns the doubt about a call that a container might answer otherwise, or "".
func (c followedCall) containerDoubt() string {
	if !c.Spec.LikeContainer {
		return ""
	}
	paths := c.texts("path", "dest", "destfile", "name")
	isSSH := func(name string) bool { return strings.HasPrefix(name, "openssh") || name == "ssh" }
	needsSSH := slices.ContainsFunc(paths, func(file string) bool { return strings.HasPrefix(file, "/etc/ssh/") }) ||
		simutil.OneOf(c.name, "service systemd systemd_service") && strings.HasPrefix(c.text("name"), "ssh")
	isMounted := func(file string) bool { return simutil.OneOf(file, "/etc/hostname /etc/hosts /etc/resolv.conf") }
	switch {
	case simutil.OneOf(c.name, "apk apt dnf dnf5 package") && slices.ContainsFunc(c.texts("name", "pkg", "package"), isSSH):
		c.wasAskedForSSH.Store(true)
	case needsSSH && !c.wasAskedForSSH.Load():
		return "OpenSSH is assumed to be there, though an image may lack it"
	case c.name == "hostname":
		return "a container may not set its host name"
	case slices.ContainsFunc(paths, isMounted) && !simutil.OneOf(c.name, "slurp stat") && !c.is("unsafe_writes", true):
		return "the engine mounts that file in a container, where it cannot be replaced"
	}
	return ""
}
