package services

import (
	"context"
	"path"
	"slices"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/simutil"
)

// daemonStarts reports whether a service's daemon would stay up. It says why not.
func daemonStarts(ctx context.Context, p machine.Process, service string) bool {
	if slices.Contains(p.Machine.Spec.Failing, service) {
		p.Printf("Starting %s: %[1]s failed!\n", service)
		return false
	}
	checker := map[string]string{"nginx": "/usr/sbin/nginx", "ssh": "/usr/sbin/sshd", "sshd": "/usr/sbin/sshd"}[service]
	if _, err := p.Find(checker, ""); checker != "" && err == nil {
		flags := simutil.Pick(service == "nginx", "-qt", "-t")
		accepted := p.Exec(ctx, checker, flags) == 0
		if !accepted && service != "nginx" && !p.Machine.Spec.Systemd {
			p.Doubt("sshd refused its configuration, which a real init script may not report")
		}
		return accepted
	}
	if service != "cron" { // which starts whatever its tables hold
		doubtConfiguration(p, service)
	}
	return true
}

// runInitScript controls the service of its own name. The daemon starts only if it
// accepts its configuration.
func runInitScript(ctx context.Context, p machine.Process) int {
	const statusStopped = 3
	m := p.Machine
	service := path.Base(p.Args[0])
	if len(p.Args) != 2 || !slices.Contains([]string{"start", "stop", "restart", "reload", "status"}, p.Args[1]) {
		return p.NotModelled()
	}
	m.Lock()
	defer m.Unlock()
	switch verb := p.Args[1]; {
	case verb == "status" && m.RunningLocked(service):
		p.Printf("%s is running.\n", service)
	case verb == "status":
		p.Printf("%s is not running ... failed!\n", service)
		return statusStopped
	case p.FS.UID != 0:
		return p.Failf(1, "Permission denied")
	case verb == "stop":
		m.SetRunningLocked(service, false)
	case !daemonStarts(ctx, p, service):
		return 1
	case verb != "reload":
		m.SetRunningLocked(service, true)
	}
	return 0
}
