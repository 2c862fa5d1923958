package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// underRace reports whether this test binary was built with -race.
func underRace() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// raceReports is how the name of a file with a race report starts, here and on nodes.
func raceReports() string { return "/tmp/" + filepath.Base(binDir) + ".race" }

// haltOnRace is added to the program. The detector takes its options only from the
// environment, which sshd and sudo do not pass on, so the program starts again with them.
const haltOnRace = `package main

import (
	"os"
	"syscall"
)

func init() {
	if os.Getenv("GORACE") == "" {
		self, _ := os.Executable()
		panic(syscall.Exec(self, os.Args, append(os.Environ(), %q)))
	}
	os.Unsetenv("GORACE")
}
`

// raceBuild builds a program that stops at its first data race, and is static, so that
// it can be the agent.
func raceBuild() (*exec.Cmd, error) {
	source, overlay := program("race.go"), program("overlay.json")
	added, absErr := filepath.Abs("../race.go")
	replacements, jsonErr := json.Marshal(map[string]map[string]string{"Replace": {added: source}})
	build := exec.Command("go", "build", "-race", "-tags=netgo,osusergo", "-overlay="+overlay,
		"-ldflags=-s -w -linkmode=external -extldflags=-static "+ownLogSocket, "-o", program("shevek"), "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=1")
	return build, errors.Join(absErr, jsonErr, os.WriteFile(overlay, replacements, 0o644),
		os.WriteFile(source, fmt.Appendf(nil, haltOnRace, "GORACE=halt_on_error=1 atexit_sleep_ms=0 log_path="+raceReports()), 0o644))
}

// reportedRaces takes the reports that programs on this machine have left. A test that
// expects a failure would not notice them.
func reportedRaces() error {
	files, err := filepath.Glob(raceReports() + ".*")
	for _, file := range files {
		report, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, errors.New(string(report)), os.Remove(file))
	}
	return err
}
