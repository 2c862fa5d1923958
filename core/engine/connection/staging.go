package connection

import (
	"path"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/python/shlex"
	"shevek/core/value"
)

// Python returns the interpreter that the user has named for the host, or "".
func (s *Settings) Python() (string, error) {
	python, err := s.config.String(config.InterpreterPython, nil)
	if strings.HasPrefix(python, "auto") {
		python = ""
	}
	return python, err
}

// PythonWords is Python for a shell. It is one path, whatever is in it, unless it starts with env.
func (s *Settings) PythonWords() (string, error) {
	python, err := s.Python()
	if first, _, _ := strings.Cut(python, " "); python == "" || path.Base(first) == "env" {
		return python, err
	}
	return shlex.Quote(python), err
}

// applyStaging reads the settings for payloads, if t's mode sends them. To keep them, it must.
func (s *Settings) applyStaging(t *delivery.Target) {
	if s.run.Config.Bool(config.DefaultKeepRemoteFiles) && t.Mode != delivery.Ansible {
		t.Mode = delivery.Files
	}
	if t.Mode.Staged() {
		t.Staging = s.staging()
	} else if !t.Place.Local {
		t.Finish = !s.hasTerminal(t)
	}
}

// hasTerminal reports whether Ansible would run a module for t with a terminal, whose loss is a hang-up.
func (s *Settings) hasTerminal(t *delivery.Target) bool {
	pipelined := s.enabled(config.SSHPipelining) && t.Become.AllowsPipelining()
	return t.Place.HasTerminal() && !pipelined && s.enabled(config.SSHUseTTY)
}

func (s *Settings) staging() *delivery.Staging {
	python, err := s.PythonWords()
	s.keep(err)
	shell, _, err := s.host.Variable("ansible_shell_executable")
	s.keep(err)
	if value.IsNull(shell) {
		shell = value.Str(s.run.Config.String(config.DefaultExecutable))
	}
	return &delivery.Staging{
		Keep: s.run.Config.Bool(config.DefaultKeepRemoteFiles), Pipelining: s.enabled(config.SSHPipelining), Terminal: s.enabled(config.SSHUseTTY), Shell: value.Text(shell),
		RemoteTmp: s.string(config.ShellRemoteTmp, nil), SystemTmps: s.words(config.ShellSystemTmpdirs), Admins: s.words(config.ShellAdminUsers),
		CommonGroup: s.string(config.ShellCommonRemoteGroup, nil), WorldReadable: s.enabled(config.ShellWorldReadableTemp),
		Transfer:  s.string(config.SSHTransferMethod, nil),
		LegacySCP: slices.Contains(strings.Fields(s.string(config.SSHScpExtraArgs, s.run.Flags.SCPExtraArgs)), "-O"),
		Python:    python, Pythons: s.words(config.InterpreterPythonFallback), NoLog: s.host.NoLog,
	}
}

// StagedTarget is Target with its Staging, whatever its mode.
func (s *Settings) StagedTarget() (delivery.Target, error) {
	t, err := s.Target()
	if err != nil {
		return t, err
	}
	t.Staging = s.staging()
	return t, s.Err
}
