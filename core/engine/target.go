package engine

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/python/shlex"
	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
)

// setting evaluates a variable of the host that the task runs on.
func (a *attempt) setting(name string) (value.Value, bool, error) {
	written, ok := a.where.WithFallback(nil).Lookup(name)
	if !ok {
		return nil, false, nil
	}
	v, err := a.scopeOf(name).Resolve(written)
	if errors.Is(err, template.ErrOmitted) {
		return nil, false, nil
	}
	return v, err == nil, err
}

// settings reads connection settings, and keeps the first error. A variable beats a
// keyword, which beats a flag, which beats the configuration.
type settings struct {
	*evaluator
	attempt *attempt
	host    config.Host
}

func (a *attempt) settings() *settings {
	return &settings{evaluator: &evaluator{scope: a.keywordScope}, attempt: a, host: a.Config.ForHost(a.setting)}
}

func (s *settings) keyword(k playbook.Keyword) value.Value {
	written := s.inherited(&s.attempt.task.Context, k)
	if _, blank := written.(value.Null); blank && k == playbook.Become {
		return value.Bool(false)
	} else if blank {
		return nil
	}
	return cmp.Or(s.value(k.String(), written), s.attempt.Flags.Keywords[k])
}

// variable is for the settings that the table has no variable for.
func (s *settings) variable(name string, k playbook.Keyword, setting config.Key) value.Value {
	v, _, err := s.attempt.setting(name)
	s.err = cmp.Or(s.err, err)
	if value.IsNull(v) {
		v = cmp.Or(s.keyword(k), s.attempt.Config.Get(setting).Value)
	}
	return v
}

func read[K, T any](s *settings, get func(K, value.Value) (T, error), key K, given value.Value) T {
	v, err := get(key, given)
	s.err = cmp.Or(s.err, err)
	return v
}

func (s *settings) string(k config.String, given value.Value) string {
	return read(s, s.host.String, k, given)
}
func (s *settings) int(k config.Int, given value.Value) int { return read(s, s.host.Int, k, given) }

func (s *settings) enabled(k config.Bool) bool { return read(s, s.host.Bool, k, nil) }

func (s *settings) words(k config.List) []string { return read(s, s.host.List, k, nil) }

// target says where the task runs, and as whom.
func (a *attempt) target() (delivery.Target, error) {
	s := a.settings()
	t := delivery.Target{Name: cmp.Or(a.Delegate, a.Host)}
	if ran := a.Templates.CommandsRun(); a.lookupCommands.Swap(ran) != ran {
		a.Delivery.NoteChange()
	}
	if a.Delegate == "" { // the items of a loop may go to several hosts, in order
		t.Task = a.unorderedID
	}
	if _, done := a.vetted.LoadOrStore(t.Name, true); !done {
		for _, warning := range s.host.Unhonoured() {
			a.warn(warning)
		}
	}
	login := a.LocalUser
	patience := s.int(config.SSHTimeout, a.Flags.Timeout) + 2
	switch kind := value.Text(s.variable("ansible_connection", playbook.Connection, config.DefaultTransport)); connectionOf(kind) {
	case "local":
		t.Place = delivery.Place{Local: true, Dir: a.plan.Dir}
	case "ssh":
		t.Place.SSH = s.ssh()
	case "docker":
		t.Place.Container, patience = s.docker(), s.int(config.DockerTimeout, a.Flags.Timeout)
	case "podman":
		t.Place.Container = s.podman()
	default:
		if a.Reroute == nil || a.foreignConnection() == "" {
			return t, cmp.Or(s.err, a.checkServed(t), refuseConnection(kind))
		}
		t.Place.SSH = s.ssh()
	}
	if t.Place.Local && a.Reroute != nil {
		login = "" // a simulated node chooses who logs in
	} else if !t.Place.Local {
		login = t.Place.User()
		if shell, ok, _ := a.setting("ansible_shell_type"); ok {
			if err := CheckShell(value.Text(shell)); err != nil {
				return t, err
			}
		}
	}
	t.Become, t.BecomeTimeout = s.become(login), time.Duration(patience)*time.Second
	a.Reader.Secrets.Add(t.Place.SSH.Password, t.Become.Password)
	var err error
	t.Mode, err = delivery.ParseMode(s.string(config.Delivery, a.Flags.Delivery))
	s.stage(&t)
	if err = cmp.Or(s.err, err, a.checkServed(t)); err == nil && a.Reroute != nil {
		err = a.Reroute(&t)
	}
	return t, err
}

func (s *settings) ssh() transport.Target {
	flags := &s.attempt.Flags
	if s.string(config.SSHPrivateKey, nil) != "" {
		s.err = cmp.Or(s.err, errors.New("The connection option 'private_key' is not supported."))
	}
	return transport.Target{
		Host: s.string(config.SSHHost, nil), Port: s.int(config.SSHPort, s.keyword(playbook.Port)),
		User: s.string(config.SSHRemoteUser, s.keyword(playbook.RemoteUser)), Password: s.string(config.SSHPassword, flags.Password),
		KeyFile:         s.string(config.SSHPrivateKeyFile, flags.PrivateKey),
		PKCS11Provider:  s.string(config.SSHPkcs11Provider, nil),
		PasswordPrompt:  s.string(config.SSHSshpassPrompt, nil),
		Executable:      s.string(config.SSHExecutable, nil),
		Retries:         s.int(config.SSHReconnectionRetries, nil),
		LeadArgs:        s.string(config.SSHArgs, nil),
		Args:            s.string(config.SSHCommonArgs, flags.SSHCommonArgs) + " " + s.string(config.SSHExtraArgs, flags.SSHExtraArgs),
		HostKeyChecking: s.enabled(config.SSHHostKeyChecking),
		Timeout:         time.Duration(s.int(config.SSHTimeout, flags.Timeout)) * time.Second,
	}
}

func (s *settings) docker() transport.Container {
	var args []string
	env, _, err := s.attempt.setting("ansible_docker_extra_env")
	if variables, ok := env.(*value.Map); ok {
		for name, v := range variables.All() {
			if _, isText := v.(value.String); !isText {
				err = fmt.Errorf("The value of %s in ansible_docker_extra_env must be a string. Put it in quotes.", name)
			}
			args = append(args, "--env", name+"="+value.Text(v))
		}
	} else if !value.IsNull(env) {
		err = errors.New("ansible_docker_extra_env must be a dictionary.")
	}
	s.err = cmp.Or(s.err, err)
	if dir := s.string(config.DockerWorkingDir, nil); dir != "" {
		args = append(args, "--workdir", dir)
	}
	if s.enabled(config.DockerPrivileged) {
		args = append(args, "--privileged")
	}
	return transport.Container{
		Program: "docker", Args: s.string(config.DockerExtraArgs, nil), ExecArgs: shlex.Join(args),
		Name: s.string(config.DockerHost, nil), User: s.string(config.DockerUser, s.keyword(playbook.RemoteUser)),
	}
}

func (s *settings) podman() transport.Container {
	return transport.Container{
		Program: s.string(config.PodmanExecutable, nil), Args: s.string(config.PodmanExtraArgs, nil),
		Name: s.string(config.PodmanHost, nil), User: s.string(config.PodmanUser, s.keyword(playbook.RemoteUser)),
	}
}

// become is the zero value when the task runs as login, the user who connects.
func (s *settings) become(login string) transport.Become {
	if !s.bool("become", s.variable("ansible_become", playbook.Become, config.DefaultBecome), false) {
		return transport.Become{}
	}
	var b transport.Become
	user, password, exe, flags := config.SudoUser, config.SudoPass, config.SudoExe, config.SudoFlags
	method, err := BecomeMethodOf(value.Text(s.variable("ansible_become_method", playbook.BecomeMethod, config.DefaultBecomeMethod)))
	s.err = cmp.Or(s.err, err)
	switch method {
	case "sudo":
		b.Dir = s.string(config.SudoChdir, nil)
	case "su":
		b.Method, user, password, exe, flags = transport.Su, config.SuUser, config.SuPass, config.SuExe, config.SuFlags
		b.Prompts = strings.Join(s.words(config.SuPrompts), "\n")
	case "doas":
		b.Method, user, password, exe, flags = transport.Doas, config.DoasUser, config.DoasPass, config.DoasExe, config.DoasFlags
		b.Prompts = strings.Join(s.words(config.DoasPrompts), "\n")
	}
	b.User, b.Password = s.string(user, s.keyword(playbook.BecomeUser)), s.string(password, s.attempt.Flags.BecomePassword)
	b.Exe, b.Flags = s.string(exe, s.keyword(playbook.BecomeExe)), s.string(flags, s.keyword(playbook.BecomeFlags))
	if b.User = cmp.Or(b.User, "root"); b.User == login && !s.attempt.Config.Bool(config.BecomeAllowSameUser) {
		return transport.Become{}
	}
	return b
}
