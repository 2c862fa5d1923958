package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	"shevek/commands/internal/cmdutil"
	"shevek/core/config"
	"shevek/core/delivery/agent"
	"shevek/core/report"
	"shevek/core/value"
)

func ownVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func versionCommand() cmdutil.Command {
	return cmdutil.Command{
		Name: "version", Usage: "print the version", Examples: []string{"version"},
		Run: func(_ context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 0); err != nil {
				return err
			}
			env.Title = strings.TrimSuffix(env.Title, " version")
			return printVersion(env)
		},
	}
}

// printVersion keeps to Ansible's layout under Ansible's names, because programs parse it.
func printVersion(env *cmdutil.Env) error {
	program, _, _ := strings.Cut(env.Title, " ")
	platform := fmt.Sprintf("%s %s/%s", runtime.Version(), runtime.GOOS, runtime.GOARCH)
	if !strings.HasPrefix(program, "ansible") {
		self, _ := os.Executable() // without it, delivery says that there is no agent
		env.Console.Print(report.Plain, fmt.Sprintf("%s [shevek %s]\n  behaves as ansible-core 2.19\n  %s\n  agents: %s",
			env.Title, ownVersion(), platform, agent.DescribeAgents(self)))
		return nil
	}
	cfg, err := env.QuietConfig()
	if err != nil {
		return err
	}
	core := env.Installation(cfg)
	python := ""
	if core.Python != "" {
		if out, err := exec.Command(core.Python, "-ISc", `import sys; print(*sys.version.splitlines())`).Output(); err == nil {
			python = strings.TrimSpace(string(out)) + " (" + core.Python + ")"
		}
	}
	location, _ := exec.LookPath(env.Args[0])
	location, _ = filepath.Abs(cmp.Or(location, env.Args[0]))
	text := program + " [core " + core.Version + "]"
	for _, line := range [][2]string{
		{"config file", cfg.File},
		{"configured module search path", value.Repr(value.Strs(cfg.List(config.DefaultModulePath)))},
		{"ansible python module location", core.Dir},
		{"ansible collection location", strings.Join(cfg.List(config.CollectionsPaths), ":")},
		{"executable location", location},
		{"python version", python},
		{"jinja version", "3.1 (Shevek's own)"},
		{"pyyaml version", "6.0 (Shevek's own)"},
		{"shevek version", ownVersion() + " (this is Shevek, not Ansible; " + platform + ")"},
	} {
		text += "\n  " + line[0] + " = " + cmp.Or(line[1], "None")
	}
	env.Console.Print(report.Plain, text)
	return nil
}
