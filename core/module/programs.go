package module

import (
	"slices"
	"strings"

	"shevek/core/module/internal/strs"
	"shevek/core/python"
	"shevek/core/python/shlex"
	"shevek/core/system"
)

// CLocaleCommand is SbinCommand for a command whose output is parsed, and so must not be translated.
func CLocaleCommand(argv ...string) system.Command {
	cmd := SbinCommand(argv...)
	cmd.Env = []string{"LANG=C", "LANGUAGE=C", "LC_ALL=C", "LC_MESSAGES=C"}
	return cmd
}

// FindProgram returns the path of a program that the task cannot do without.
func (t *Context) FindProgram(name string) (string, error) {
	a, err := t.ReadCached(system.Query{Programs: []string{name}})
	if err != nil || a.Programs[0] != "" {
		return strs.First(a.Programs), err
	}
	if a, err = t.Read(system.Query{Process: true}); err != nil {
		return "", err
	}
	path, _ := python.LookupEnv(a.Process.Env, "PATH")
	dirs := strings.Split(path, ":")
	for dir := range strings.SplitSeq(system.SbinDirs, ":") {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return "", Failf(`Failed to find required executable "%s" in paths: %s`, name, strings.Join(dirs, ":"))
}

// RunProgram is run for a program that must be there, and that is told its own path.
func (t *Context) RunProgram(cmd system.Command) (system.Output, error) {
	path, err := t.FindProgram(cmd.Argv[0])
	if err != nil {
		return system.Output{}, err
	}
	cmd.Argv = append([]string{path}, cmd.Argv[1:]...)
	return t.Run(cmd)
}

// MustRun is run for a command whose failure is the task's.
func (t *Context) MustRun(cmd system.Command) (system.Output, error) {
	out, err := t.Run(cmd)
	if err == nil && !out.OK() {
		err = ExitFailure(cmd.Argv, out)
	}
	return out, err
}

// MustProbe is probe for a command whose failure is the task's. It returns the output.
func (t *Context) MustProbe(cmd system.Command) (string, error) {
	out, err := t.Probe(cmd)
	if err == nil && !out.OK() {
		err = ExitFailure(cmd.Argv, out)
	}
	return string(out.Stdout), err
}

// ExitFailure is the failure for a command that has exited with a bad status.
func ExitFailure(argv []string, out system.Output) *Failure {
	return Failf("%s", strings.TrimRight(string(out.Stderr), " \t\r\n")).
		With("cmd", shlex.Join(argv), "rc", out.Code, "stdout", out.Stdout, "stderr", out.Stderr)
}

// WithUmask returns cmd to be run under another umask.
func WithUmask(cmd system.Command, umask system.Perm) system.Command {
	cmd.Argv = append([]string{"sh", "-c", "umask " + Octal(umask) + ` && exec "$@"`, "sh"}, cmd.Argv...)
	return cmd
}

// RefuseOption fails for a name that a program would take as one of its options.
func RefuseOption(what string, names ...string) error {
	for _, name := range names {
		if strings.HasPrefix(name, "-") {
			return Failf("The %s '%s' starts with a dash, and would be read as an option.", what, name)
		}
	}
	return nil
}
