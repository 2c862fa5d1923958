package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/module"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/inventoryfmt/inventory"
)

// delegate evaluates delegate_to. The task keeps its own host's variables, but takes
// those that say how to connect from the delegate.
func (a *attempt) delegate(ctx context.Context) error {
	written := a.task.Keywords[playbook.DelegateTo]
	if written == nil {
		return nil
	}
	a.Delegate = value.Text(written)
	resolved, err := a.scope.Resolve(written)
	if err != nil && !errors.Is(err, template.ErrOmitted) {
		return err
	}
	if a.Delegate = ""; err != nil || !value.Truth(resolved) {
		return nil
	}
	a.Delegate = value.Text(resolved)
	delegate := a.findDelegate(a.Delegate)
	where, err := a.viewOf(ctx, &host{Host: delegate})
	if err != nil {
		return err
	}
	// The delegate's settings may use the loop's variables.
	a.where = where.With(a.loopVars)
	a.place = a.taskRun.scope(ctx, a.where)
	address, err := a.Config.ForHost(a.setting).String(config.SSHHost, nil)
	if err != nil {
		return err
	}
	if address != a.Delegate {
		a.Address = address
	}
	a.view = a.view.WithFallback(a.frame.Fallback.Clone().Set("ansible_host", value.Str(address)))
	a.scope = a.taskRun.scope(ctx, a.view)
	ev := a.evaluator()
	if ev.flag(&a.task.Context, playbook.DelegateFacts, false) {
		a.factsOwner = delegate
	}
	return ev.err
}

// findDelegate returns the inventory's host with this name or address. Any other
// name is a host that has only the variables of the group "all".
func (e *Engine) findDelegate(name string) *inventory.Host {
	if h := e.Inventory.Host(name); h != nil {
		return h
	}
	h, _ := e.strangers.LoadOrStore(name, &inventory.Host{Name: name})
	return h.(*inventory.Host)
}

// setting evaluates a variable of the host that the task runs on.
func (a *attempt) setting(name string) (value.Value, bool, error) {
	written, ok := a.where.WithFallback(nil).Lookup(name)
	if !ok {
		return nil, false, nil
	}
	v, err := a.place.Resolve(written)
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

func (s *settings) keyword(k playbook.Keyword) value.Value {
	return cmp.Or(s.value(k.String(), s.attempt.task.Keywords[k]), s.attempt.Flags.Keywords[k])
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

// target says where the task runs, and as whom.
func (a *attempt) target() (delivery.Target, error) {
	s := &settings{evaluator: a.evaluator(), attempt: a, host: a.Config.ForHost(a.setting)}
	t := delivery.Target{Name: cmp.Or(a.Delegate, a.Host)}
	if _, done := a.vetted.LoadOrStore(t.Name, true); !done {
		for _, warning := range s.host.Unhonoured() {
			a.warn(warning)
		}
	}
	login := a.LocalUser
	switch kind := value.Text(s.variable("ansible_connection", playbook.Connection, config.DefaultTransport)); playbook.ShortName(kind) {
	case "local":
		t.Place = delivery.Place{Local: true, Dir: a.plan.Dir}
	case "ssh", "smart", "paramiko", "paramiko_ssh":
		t.Place.SSH = s.ssh()
		login = t.Place.SSH.User
	default:
		return t, cmp.Or(s.err, fmt.Errorf("The connection '%s' is not supported. Use ssh or local.", kind))
	}
	t.Become = s.become(login)
	t.BecomeTimeout = time.Duration(s.int(config.SSHTimeout, a.Flags.Timeout)+2) * time.Second
	var err error
	t.Mode, err = delivery.ParseMode(s.string(config.Delivery, a.Flags.Delivery))
	if err = cmp.Or(s.err, err); err == nil && a.Reroute != nil {
		err = a.Reroute(&t)
	}
	return t, err
}

func (s *settings) ssh() transport.Target {
	flags := &s.attempt.Flags
	for _, unsupported := range []config.String{config.SSHPrivateKey, config.SSHPkcs11Provider} {
		if s.string(unsupported, nil) != "" {
			s.err = cmp.Or(s.err, fmt.Errorf("The connection option '%s' is not supported.", strings.TrimPrefix(string(unsupported), "ssh.")))
		}
	}
	if kind, ok, _ := s.attempt.setting("ansible_shell_type"); ok && (value.Text(kind) == "powershell" || value.Text(kind) == "cmd") {
		s.err = cmp.Or(s.err, errors.New("Windows hosts are not supported."))
	}
	return transport.Target{
		Host: s.string(config.SSHHost, nil), Port: s.int(config.SSHPort, s.keyword(playbook.Port)),
		User: s.string(config.SSHRemoteUser, s.keyword(playbook.RemoteUser)), Password: s.string(config.SSHPassword, flags.Password),
		KeyFile: s.string(config.SSHPrivateKeyFile, flags.PrivateKey),
		Args: strings.Join([]string{
			s.string(config.SSHArgs, nil), s.string(config.SSHCommonArgs, flags.SSHCommonArgs), s.string(config.SSHExtraArgs, flags.SSHExtraArgs),
		}, " "),
		HostKeyChecking: read(s, s.host.Bool, config.SSHHostKeyChecking, nil),
		Timeout:         time.Duration(s.int(config.SSHTimeout, flags.Timeout)) * time.Second,
	}
}

// become is the zero value when the task runs as login, the user who connects.
func (s *settings) become(login string) transport.Become {
	if !s.bool("become", s.variable("ansible_become", playbook.Become, config.DefaultBecome), false) {
		return transport.Become{}
	}
	if method := value.Text(s.variable("ansible_become_method", playbook.BecomeMethod, config.DefaultBecomeMethod)); playbook.ShortName(method) != "sudo" {
		s.err = cmp.Or(s.err, fmt.Errorf("The become method '%s' is not supported. Use sudo.", method))
	}
	b := transport.Become{
		User: s.string(config.SudoUser, s.keyword(playbook.BecomeUser)), Password: s.string(config.SudoPass, s.attempt.Flags.BecomePassword),
		Exe: s.string(config.SudoExe, s.keyword(playbook.BecomeExe)), Flags: s.string(config.SudoFlags, s.keyword(playbook.BecomeFlags)),
		Dir: s.string(config.SudoChdir, nil),
	}
	if b.User = cmp.Or(b.User, "root"); b.User == login && !s.attempt.Config.Bool(config.BecomeAllowSameUser) {
		return transport.Become{}
	}
	return b
}

// environment evaluates the environment keyword into KEY=value entries.
func (a *attempt) environment() ([]string, error) {
	ev := a.evaluator()
	merged := &value.Map{}
	for _, written := range a.task.Environment {
		for _, layer := range ev.list("environment", written) {
			if m, ok := layer.(*value.Map); ok {
				merged.Update(m)
			} else if value.Truth(layer) {
				ev.wrongType("environment", written, layer, "dict")
			}
		}
		// A play's environment may use the facts that this task is about to gather.
		if errors.Is(ev.err, template.ErrUndefined) && (a.task.Action == gatherFacts || a.task.Action == "setup") {
			ev.err = nil
		}
	}
	var env []string
	for name, v := range merged.All() {
		env = append(env, name+"="+value.Text(v))
	}
	return env, ev.err
}

// Module implements action.Node.
func (a *attempt) Module(ctx context.Context, call module.Call) (module.Result, error) {
	target, err := a.target()
	if err != nil {
		return module.Result{}, err
	}
	env, err := a.environment()
	if err != nil {
		return module.Result{}, err
	}
	return a.Delivery.Call(ctx, target, call, env)
}

// Raw implements action.Node.
func (a *attempt) Raw(ctx context.Context, line, executable string) (delivery.RawOutput, error) {
	target, err := a.target()
	if err != nil {
		return delivery.RawOutput{}, err
	}
	if len(a.task.Environment) > 0 {
		a.warn(value.Problemf(nil, "raw module does not support the environment keyword"))
	}
	terminal, err := a.Config.ForHost(a.setting).Bool(config.SSHUseTTY, nil)
	if err != nil {
		return delivery.RawOutput{}, err
	}
	return a.Delivery.Raw(ctx, target, delivery.RawCommand{Line: line, Executable: executable, Terminal: terminal})
}
