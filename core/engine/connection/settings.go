// Package connection works out where a task runs and as whom, from variables, keywords,
// flags and settings.
package connection

import (
	"cmp"
	"sync"
	"time"

	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine/keyword"
	"shevek/core/playbook"
	"shevek/core/secret"
	"shevek/core/template"
	"shevek/core/value"
)

// Flags are the command line's choices. A value that was not given is nil.
type Flags struct {
	Keywords                    playbook.Keywords // beneath every play's
	Password, BecomePassword    value.Value
	PrivateKey, Timeout         value.Value
	SSHCommonArgs, SSHExtraArgs value.Value
	Delivery, SCPExtraArgs      value.Value
}

// Resolver holds what is the same for every task of a run. It is safe for concurrent use.
type Resolver struct {
	Config    *config.Config
	Flags     Flags
	Bridge    *bridge.Bridge
	Secrets   *secret.Set
	LocalUser string // who runs the controller
	Warn      func(*value.Problem)
	// Reroute is set in a simulated run. It may change where each task runs, or refuse it.
	Reroute func(*delivery.Target) error

	vetted sync.Map // names of the hosts whose settings have been checked
}

// Host is the host that a task runs on, which may be a delegate.
type Host struct {
	Name     string
	PlayDir  string // where local calls run
	NoLog    bool
	Context  *playbook.Context // the task's keywords
	Scope    *template.Scope   // in which those are evaluated
	Written  template.Vars     // its variables
	Variable func(name string) (v value.Value, defined bool, err error)
}

// Settings reads the connection settings of one task on one host, and keeps the first error.
// A variable beats a keyword, which beats a flag, which beats the configuration.
type Settings struct {
	keyword.Evaluator
	run    *Resolver
	host   Host
	config config.Host
}

// Settings returns a reader with no error yet.
func (r *Resolver) Settings(h Host) *Settings {
	return &Settings{Evaluator: keyword.Evaluator{Scope: h.Scope}, run: r, host: h, config: r.Config.ForHost(h.Variable)}
}

func (s *Settings) keep(err error) { s.Err = cmp.Or(s.Err, err) }

// Keyword returns the value of a keyword or of its flag, or nil.
func (s *Settings) Keyword(k playbook.Keyword) value.Value {
	written := s.Inherited(s.host.Context, k)
	_, blank := written.(value.Null)
	switch {
	case blank && k == playbook.Become:
		return value.Bool(false)
	case blank:
		return nil
	}
	return cmp.Or(s.Value(k.String(), written), s.run.Flags.Keywords[k])
}

// variable is for the settings that the table has no variable for.
func (s *Settings) variable(name string, k playbook.Keyword, setting config.Key) value.Value {
	v, _, err := s.host.Variable(name)
	s.keep(err)
	if value.IsNull(v) {
		v = cmp.Or(s.Keyword(k), s.run.Config.Get(setting).Value)
	}
	return v
}

func read[K, T any](s *Settings, get func(K, value.Value) (T, error), key K, given value.Value) T {
	v, err := get(key, given)
	s.keep(err)
	return v
}

func (s *Settings) string(k config.String, given value.Value) string {
	return read(s, s.config.String, k, given)
}

func (s *Settings) int(k config.Int, given value.Value) int { return read(s, s.config.Int, k, given) }

func (s *Settings) enabled(k config.Bool) bool { return read(s, s.config.Bool, k, nil) }

func (s *Settings) words(k config.List) []string { return read(s, s.config.List, k, nil) }

func (s *Settings) seconds(k config.Int) time.Duration {
	return time.Duration(s.int(k, s.run.Flags.Timeout)) * time.Second
}

// Target says where the task runs, and as whom.
func (s *Settings) Target() (delivery.Target, error) {
	t := delivery.Target{Name: s.host.Name, BecomeTimeout: s.seconds(config.SSHTimeout) + 2*time.Second}
	s.warnOfUnhonoured()
	written := s.kindName()
	k := kindOf(written)
	switch {
	case k.locate != nil:
		k.locate(s, &t)
	case s.run.Reroute != nil && s.Plugin() != "":
		locateSSH(s, &t)
	default:
		return t, cmp.Or(s.Err, s.checkServed(t), k.refusal(written))
	}
	if err := s.checkShell(t.Place); err != nil {
		return t, err
	}
	t.Become = s.Become(s.login(t.Place))
	s.run.Secrets.Add(t.Place.SSH.Password, t.Become.Password)
	mode, err := delivery.ParseMode(s.string(config.Delivery, s.run.Flags.Delivery))
	t.Mode = mode
	s.applyStaging(&t)
	err = cmp.Or(s.Err, err, s.checkServed(t))
	if err == nil && s.run.Reroute != nil {
		t.Meant = new(t.Place)
		err = s.run.Reroute(&t)
	}
	return t, err
}

func (s *Settings) warnOfUnhonoured() {
	if _, done := s.run.vetted.LoadOrStore(s.host.Name, true); done {
		return
	}
	for _, warning := range s.config.Unhonoured() {
		s.run.Warn(warning)
	}
}

// login returns who connects to a place, if that is known.
func (s *Settings) login(place delivery.Place) string {
	switch {
	case !place.Local:
		return place.User()
	case s.run.Reroute != nil:
		return "" // a simulated node chooses who logs in
	}
	return s.run.LocalUser
}
