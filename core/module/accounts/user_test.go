package accounts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/internal/moduletest"
	"shevek/core/system"
	"shevek/core/value"
)

func TestPasswordHashIsOnNoCommandLine(t *testing.T) {
	machine := moduletest.Machine{
		Host:     system.Host{Sysname: "Linux"},
		Programs: []string{"/sbin/useradd", "/sbin/usermod", "/sbin/luseradd", "/sbin/lgroupmod", "/sbin/chpasswd"},
		Users:    []system.User{{Name: "daemon", UID: 1, GID: 1}},
		Files:    map[string]string{"/etc/passwd": "daemon:x:1:1:::\n", "/etc/shadow": "daemon:*:1::::::\n", "/etc/group": "daemon:x:1:\n"},
	}
	run := func(options string) (*moduletest.Spy, module.Result) {
		sys := &moduletest.Spy{System: machine}
		res, err := all.Modules().Run(t.Context(), sys, module.Call{Name: "user", Args: moduletest.Args(t, "{create_home: false, "+options+"}")})
		moduletest.Must(t, err)
		return sys, res
	}
	for options, want := range map[string]string{
		"name: no-such-user":                "no-such-user:$y$a$secret\n",
		"name: no-such-user, local: true":   "no-such-user:$y$a$secret\n",
		"name: daemon, password_lock: true": "daemon:!$y$a$secret\n",
	} {
		sys, res := run("password: $y$a$secret, " + options)
		if res.Failed || !slices.ContainsFunc(sys.Commands, func(c system.Command) bool { return string(c.Stdin) == want }) ||
			slices.ContainsFunc(sys.Commands, func(c system.Command) bool { return strings.Contains(fmt.Sprint(c.Argv, c.Env), "secret") }) {
			t.Errorf("%s: %s after %+v", options, value.Repr(res.Data), sys.Commands)
		}
	}
	if sys, res := run(`name: no-such-user, password: "x\nroot:y"`); !res.Failed || sys.Commands != nil {
		t.Errorf("a second line for chpasswd: %s after %+v", value.Repr(res.Data), sys.Commands)
	}
}
