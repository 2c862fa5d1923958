package agent

import (
	"bytes"
	"context"
	"slices"

	"shevek/core/python/shlex"
	"shevek/core/system"
	"shevek/core/value"
)

// Ansible's commands have a terminal, and so they can call sudo under requiretty. Ours get one
// only on such a host, because a terminal also lets a program wait for ever at a prompt.

// TerminalRule says when a task's command gets a controlling terminal.
type TerminalRule int

const (
	NoTerminal          TerminalRule = iota
	TerminalIfSudoAsks               // for a command that names sudo, once that has refused to work without
	TerminalForCommands              // sudo has refused already
)

// terminalGiver is a System that follows a terminalRule.
type terminalGiver struct {
	system.System
	rule TerminalRule
}

var sudoWord = value.LazyRegexp(`\bsudo\b`)

// The command keeps its own three streams. With job control it is not in the group that the
// kernel hangs up when the terminal goes, so what it leaves running lives on.
const (
	openTerminal = `command -v script >/dev/null || exec "$@"; ` +
		`SHEVEK_SHELL=$SHELL SHELL=/bin/sh exec script -qec "$0" /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null 2>&1`
	enterTerminal = `SHELL=$SHEVEK_SHELL; unset SHEVEK_SHELL; set -m; (exec `
	leaveTerminal = ` <&3 >&4 2>&5 3<&- 4>&- 5>&-); exit`
)

// maxArgument is less than Linux allows of one argument, which is how script takes the command.
const maxArgument = 120 << 10

func (g terminalGiver) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	if g.needsTerminal(ctx, cmd) {
		line := enterTerminal + shlex.Join(cmd.Argv) + leaveTerminal
		if len(line) < maxArgument {
			cmd.Through = []string{"/bin/sh", "-c", openTerminal, line}
		}
	}
	return g.System.Run(ctx, cmd)
}

func (g terminalGiver) needsTerminal(ctx context.Context, cmd system.Command) bool {
	switch {
	case g.rule == NoTerminal || onlyReads(cmd, nil):
		return false
	case g.rule == TerminalForCommands:
		return true
	case !slices.ContainsFunc(cmd.Argv, sudoWord().MatchString):
		return false
	}
	ask := system.Command{Argv: []string{"sudo", "-n", "-l"}, Env: []string{"LC_ALL=C"}, Dir: cmd.Dir, If: cmd.If, Unless: cmd.Unless}
	out, _ := g.System.Run(ctx, ask) // the command meets the same trouble, and reports it
	return bytes.Contains(out.Stderr, []byte("must have a tty"))
}
