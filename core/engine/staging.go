package engine

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/python/shlex"
	"shevek/core/transport"
	"shevek/core/value"
)

// python returns the interpreter that the user has named for the host, or "".
func (a *attempt) python() (string, error) {
	python, err := a.Config.ForHost(a.setting).String(config.InterpreterPython, nil)
	if strings.HasPrefix(python, "auto") {
		python = ""
	}
	return python, err
}

// pythonWords is python for a shell. It is one path, whatever is in it, unless it starts with env.
func (a *attempt) pythonWords() (string, error) {
	python, err := a.python()
	if first, _, _ := strings.Cut(python, " "); python == "" || path.Base(first) == "env" {
		return python, err
	}
	return shlex.Quote(python), err
}

// stage reads the settings for payloads, if t's mode sends them. To keep them, it must.
func (s *settings) stage(t *delivery.Target) {
	if s.attempt.Config.Bool(config.DefaultKeepRemoteFiles) && t.Mode != delivery.Ansible {
		t.Mode = delivery.Files
	}
	if t.Mode.Staged() {
		t.Staging = s.staging()
	} else if !t.Place.Local {
		t.Finish = !s.hasTerminal(t)
	}
}

// hasTerminal reports whether Ansible would run a module for t with a terminal, whose loss is a hang-up.
func (s *settings) hasTerminal(t *delivery.Target) bool {
	pipelined := s.enabled(config.SSHPipelining) && t.Become.Method == transport.Sudo
	return t.Place.HasTerminal() && !pipelined && s.enabled(config.SSHUseTTY)
}

func (s *settings) staging() *delivery.Staging {
	a := s.attempt
	python, err := a.pythonWords()
	s.err = cmp.Or(s.err, err)
	shell, _, err := a.setting("ansible_shell_executable")
	if s.err = cmp.Or(s.err, err); value.IsNull(shell) {
		shell = value.Str(a.Config.String(config.DefaultExecutable))
	}
	return &delivery.Staging{
		Keep: a.Config.Bool(config.DefaultKeepRemoteFiles), Pipelining: s.enabled(config.SSHPipelining), Terminal: s.enabled(config.SSHUseTTY), Shell: value.Text(shell),
		RemoteTmp: s.string(config.ShellRemoteTmp, nil), SystemTmps: s.words(config.ShellSystemTmpdirs), Admins: s.words(config.ShellAdminUsers),
		CommonGroup: s.string(config.ShellCommonRemoteGroup, nil), WorldReadable: s.enabled(config.ShellWorldReadableTemp),
		Transfer:  s.string(config.SSHTransferMethod, nil),
		LegacySCP: slices.Contains(strings.Fields(s.string(config.SSHScpExtraArgs, a.Flags.SCPExtraArgs)), "-O"),
		Python:    python, Pythons: s.words(config.InterpreterPythonFallback), NoLog: a.NoLog,
	}
}
