package seeded

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/value"
)

// IsShallow reports whether a call's result follows from the content, the owners and the modes of
// the paths that it reads: not from times, inode numbers, the clock or what else a folder holds.
func IsShallow(name string, args *value.Map) bool {
	switch name {
	case "file":
		timed := func(option string) bool {
			return args.Has(option) && !slices.Contains([]string{"now", "preserve"}, argument(args, option))
		}
		return argument(args, "state") != "hard" && !timed("access_time") && !timed("modification_time")
	case "authorized_key", "blockinfile", "command", "copy", "deb822_repository", "fetch", "getent", "group", "ini_file", "lineinfile",
		"ping", "replace", "shell", "slurp", "user", "yum_repository":
		return true
	}
	return false
}

func argument(args *value.Map, name string) string { return value.Field[value.String](args, name).Text }

// IsRunnable reports whether Run takes a call. A recording lacks what other modules go by.
func IsRunnable(call module.Call) bool {
	name := all.Modules().Of(call).Name
	return IsShallow(name, call.Args) || slices.Contains([]string{"stat", "service", "systemd", "systemd_service"}, name)
}

// Outcome is how a call went on mine.
type Outcome struct {
	module.Result
	Wrote bool
	Ran   []int // the recorded calls whose commands it was given
}

// Run runs a module on mine, with the arguments that a node would get. It fails if that needs anything unknown.
// login and envKey are as in a Call.
func (h *Host) Run(ctx context.Context, call module.Call, login string, env []string, envKey string) (_ Outcome, err error) {
	s := &session{host: h, login: login, env: env, envKey: envKey, mine: h.state()}
	if file := s.mine.loginChange(); file != "" {
		return Outcome{}, stale(file, "the login")
	}
	if !s.mine.logins[login] {
		return Outcome{}, errNoSelf
	}
	defer func() { // a recording is not trusted to hold only what a host could have said
		if fault := recover(); fault != nil {
			err = fmt.Errorf("the module cannot work with what the recording holds: %v", fault)
		}
	}()
	res, err := all.Modules().Run(ctx, s, call)
	if err = errors.Join(s.unknown, err); err != nil {
		return Outcome{}, err
	}
	if err := checkResult(res); err != nil {
		return Outcome{}, err
	}
	if end := s.mine.end; end.passive && len(s.mine.differences(end.theirs)) == 0 {
		s.enterNextEpoch()
	}
	h.differs = s.wrote || h.differs && s.mine.epoch == h.mine.epoch
	h.mine = s.mine
	return Outcome{res, s.wrote, s.ran}, nil
}

func checkResult(res module.Result) error {
	exists := value.Field[value.Bool](value.Field[*value.Map](res.Data, "stat"), "exists")
	before := value.Field[*value.Map](value.Field[*value.Map](res.Data, "diff"), "before")
	if bool(exists) || before.Has("atime") || before.Has("mtime") {
		return errors.New("the file's times and inode number are not known")
	}
	text, _ := value.JSON{}.Format(res.Data) // what has no JSON has not come from the session
	marker, _ := value.JSON{}.Format(value.Str(unknownText))
	if strings.Contains(text, strings.Trim(marker, `"`)) || strings.Contains(res.Cause, unknownText) {
		return errors.New("the result depends on a variable or an account that the recording lacks")
	}
	return nil
}
