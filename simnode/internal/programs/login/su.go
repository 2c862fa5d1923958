package login

import (
	"cmp"
	"context"
	"strings"

	"shevek/core/system"
	"shevek/simnode/internal/machine"
)

// runSu takes its options on either side of the user's name.
func runSu(ctx context.Context, p machine.Process) int {
	name := ""
	shell := ""
	login := false
	var command []string
	for args := p.Args[1:]; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "-" || arg == "-l" || arg == "--login":
			login = true
		case arg == "-c" && len(args) > 1:
			command = args[:2]
			args = args[1:]
		case arg == "-s" && len(args) > 1:
			shell = args[1]
			args = args[1:]
		case strings.HasPrefix(arg, "-") || name != "":
			return p.NotModelled()
		default:
			name = arg
		}
	}
	name = cmp.Or(name, "root")
	target := p.Machine.User(name)
	if target == nil {
		return p.Failf(1, "user %s does not exist or the user entry does not contain all the required fields", name)
	}
	account, _ := p.Machine.Account(name)
	if p.FS.UID != 0 {
		if typed, _ := askPassword(p, "Password: "); !account.Accepts(typed) {
			return p.Failf(1, "Authentication failure")
		}
	}
	child := p.As(target)
	if !login {
		child.Env = system.MergeEnv(p.Env, child.Env)
	} else if child.FS.Access(target.Home+"/.", 0) == nil {
		child.FS.Dir = target.Home
		doubtProfile(child)
	}
	return child.Exec(ctx, append([]string{cmp.Or(shell, target.Shell)}, command...)...)
}
