package inside

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"shevek/core/system"
	"shevek/core/value"
)

// bootsSystemd reports whether the first process is systemd, or is about to be.
func (s *server) bootsSystemd() bool {
	if s.plan.Boots {
		return findSystemd() != ""
	}
	line, _ := os.ReadFile("/proc/1/cmdline")
	first, _, _ := strings.Cut(string(line), "\x00")
	program, _ := filepath.EvalSymlinks(first)
	name, _ := os.ReadFile("/proc/1/comm")
	return filepath.Base(program) == "systemd" || string(name) == "systemd\n"
}

// awaitSystemd waits until the boot is over, whether or not a unit has failed.
func (s *server) awaitSystemd() error {
	const patience = 2 * time.Minute
	s.systemd = s.bootsSystemd()
	if !s.systemd {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for began := time.Now(); ctx.Err() == nil; time.Sleep(5*time.Millisecond + time.Since(began)/50) {
		if !exists("/run/systemd/private") {
			continue
		}
		// It fails for every state but one. Before version 240 it cannot wait, and is asked again and again.
		out, _ := s.sys.Run(ctx, system.Command{Argv: []string{"sh", "-c", "systemctl is-system-running --wait | grep . || systemctl is-system-running"}})
		state := strings.TrimSpace(string(out.Stdout))
		if slices.Contains([]string{"running", "degraded", "maintenance"}, state) {
			return nil
		}
	}
	jobs, _ := s.run("", "systemctl", "list-jobs", "--no-legend")
	return value.Problemf(nil, "systemd has not finished booting after %v. Its jobs are: %s", patience, cmp.Or(strings.TrimSpace(jobs), "none")).
		WithRemedy("Disable what it waits for in the image, or give the node another command.")
}

// spoilServices makes the daemons of the failing services exit at once.
func (s *server) spoilServices() error {
	for _, name := range s.plan.Failing {
		if err := s.spoilService(name); err != nil {
			return value.Because(err, nil, "Cannot apply the fault failing-service="+name)
		}
	}
	return nil
}

func (s *server) spoilService(name string) error {
	if !s.systemd {
		daemon := s.findProgram(name)
		if daemon == "" {
			return value.Problemf(nil, "Without systemd it needs a daemon of that name, and the image has none.").WithRemedy("Add its package to packages.")
		}
		_ = s.module("service", "name", name, "state", "stopped") // it need not have an init script yet
		return cmp.Or(os.Remove(daemon), writeProgram(daemon, []byte("#!/bin/sh\nexit 1\n")), os.Chmod(daemon, 0o755))
	}
	// This holds for a unit that a task installs later too.
	const dropIn = "[Service]\nExecStartPre=/bin/false\n"
	unit := strings.TrimSuffix(name, ".service") + ".service"
	dir := "/etc/systemd/system/" + unit + ".d"
	if err := cmp.Or(os.MkdirAll(dir, 0o755), os.WriteFile(dir+"/failing.conf", []byte(dropIn), 0o644)); err != nil {
		return err
	}
	_, _ = s.run("", "systemctl", "stop", unit) // it need not exist yet
	return nil
}

func (s *server) setServices() error {
	hasUnits := slices.ContainsFunc(s.plan.Files, func(f File) bool { return strings.Contains(f.Path, "/systemd/") })
	if s.systemd && (hasUnits || len(s.plan.Failing) > 0) {
		if _, err := s.run("", "systemctl", "daemon-reload"); err != nil {
			return err
		}
	}
	for _, service := range s.plan.Services {
		state := "stopped"
		if service.Running && !slices.Contains(s.plan.Failing, service.Name) {
			state = "restarted" // if the image has started it, that was before the fleet's files were there
		}
		if err := s.module("service", "name", service.Name, "state", state, "enabled", service.Enabled); err != nil {
			return fmt.Errorf("Cannot set up the service %s: %w", service.Name, err)
		}
	}
	return nil
}

// runningServices returns those that systemd has active, or whose init script says that they run.
func (s *server) runningServices() (map[string]bool, error) {
	running := map[string]bool{}
	if s.systemd {
		said, err := s.run("", "systemctl", "list-units", "--type=service", "--state=active", "--no-legend", "--plain", "--full")
		for line := range strings.Lines(said) {
			name, _, _ := strings.Cut(strings.TrimSpace(line), ".service ")
			running[name] = true
		}
		return running, err
	}
	scripts, _ := filepath.Glob("/etc/init.d/*") // the pattern is sound
	for _, script := range scripts {
		text, _ := os.ReadFile(script)
		if !strings.Contains(string(text), "status") && !strings.Contains(string(text), "openrc-run") {
			continue // it might do its work whatever it is asked
		}
		if _, err := s.run("", script, "status"); err == nil {
			running[filepath.Base(script)] = true
		}
	}
	return running, nil
}
