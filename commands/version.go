package commands

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/report"
	"shevek/core/value"
)

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// installation is what is known of the user's ansible-core without starting it.
type installation struct {
	python, dir     string // "" if there is none
	version         string // the one that Shevek claims
	collectionRoots []string
}

func (inv *invocation) installation(cfg *config.Config) installation {
	b := bridge.New(bridge.Options{
		Python: cfg.String(config.BridgePython), Env: inv.proc.Env,
		CollectionPaths: cfg.List(config.CollectionsPaths), ScanSysPath: cfg.Bool(config.CollectionsScanSysPath),
	})
	found := installation{version: b.CompatVersion(cfg), collectionRoots: b.CollectionRoots()}
	if core := b.Core(); core != nil {
		found.python, found.dir = core.Python, core.Dir
	}
	return found
}

// quietConfig reads the settings, and says nothing about them.
func (inv *invocation) quietConfig() (*config.Config, error) {
	dir, err := syscall.Getwd()
	if err != nil {
		return nil, value.Problemf(nil, "Cannot find the working folder: %w.", err)
	}
	cfg, err := config.Load(inv.proc.Env, dir)
	if err != nil {
		return nil, exitWith(exitOptions, err)
	}
	return cfg, nil
}

// printVersion keeps to Ansible's layout under Ansible's names, because programs parse it.
func (inv *invocation) printVersion() error {
	program, _, _ := strings.Cut(inv.title, " ")
	platform := fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if !strings.HasPrefix(program, "ansible") {
		inv.console.Print(report.Plain, fmt.Sprintf("%s [shevek %s]\n  behaves as ansible-core 2.19\n  %s", inv.title, ownVersion(), platform))
		return nil
	}
	cfg, err := inv.quietConfig()
	if err != nil {
		return err
	}
	core, python := inv.installation(cfg), ""
	if core.python != "" {
		if out, err := exec.Command(core.python, "-ISc", `import sys; print(*sys.version.splitlines())`).Output(); err == nil {
			python = strings.TrimSpace(string(out)) + " (" + core.python + ")"
		}
	}
	location, _ := exec.LookPath(inv.proc.Args[0])
	location, _ = filepath.Abs(cmp.Or(location, inv.proc.Args[0]))
	text := program + " [core " + core.version + "]"
	for _, line := range [][2]string{
		{"config file", cfg.File},
		{"configured module search path", value.Repr(value.Strs(cfg.List(config.DefaultModulePath)))},
		{"ansible python module location", core.dir},
		{"ansible collection location", strings.Join(cfg.List(config.CollectionsPaths), ":")},
		{"executable location", location},
		{"python version", python},
		{"jinja version", "3.1 (Shevek's own)"},
		{"pyyaml version", "6.0 (Shevek's own)"},
		{"shevek version", ownVersion() + " (this is Shevek, not Ansible; " + platform + ")"},
	} {
		text += "\n  " + line[0] + " = " + cmp.Or(line[1], "None")
	}
	inv.console.Print(report.Plain, text)
	return nil
}
