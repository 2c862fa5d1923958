package commands

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/report"
	"shevek/core/value"
)

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// printVersion keeps to Ansible's layout under Ansible's names, because programs parse it.
func (inv *invocation) printVersion() error {
	program, _, _ := strings.Cut(inv.title, " ")
	platform := fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if !strings.HasPrefix(program, "ansible") {
		self, _ := os.Executable() // without it, delivery says that there is no agent
		inv.console.Print(report.Plain, fmt.Sprintf("%s [shevek %s]\n  behaves as ansible-core 2.19\n  %s\n  agents: %s",
			inv.title, ownVersion(), platform, delivery.DescribeAgents(self)))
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
