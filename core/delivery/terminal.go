package delivery

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"shevek/core/python/shlex"
	"shevek/core/system"
)

// Ansible's commands have a terminal, and so they can call sudo under requiretty. Ours get one
// only on such a host, because a terminal also lets a program wait for ever at a prompt.

// terminalRule says when a task's command gets a controlling terminal.
type terminalRule int

const (
	noTerminal          terminalRule = iota
	terminalIfSudoAsks               // for a command that names sudo, once that has refused to work without
	terminalForCommands              // sudo has refused already
)

func (n *node) terminalRule(t Target, req request) terminalRule {
	switch {
	case !req.Call.IsCommand() || !n.place.HasTerminal() || t.Mode.Staged() && t.pipelines(req):
		return noTerminal
	case n.needsPty.Load() && !t.Become.NeedsTerminal():
		return terminalForCommands
	}
	return terminalIfSudoAsks
}

// terminalGiver is a System that follows a terminalRule.
type terminalGiver struct {
	system.System
	rule terminalRule
}

var sudoWord = regexp.MustCompile(`\bsudo\b`)

// The command keeps its own three streams. With job control it is not in the group that the
// kernel hangs up when the terminal goes, so what it leaves running lives on.
const (
	skipUnlessSudoRefuses = `case $(LC_ALL=C sudo -n -l 2>&1 </dev/null) in *"must have a tty"*) ;; *) exec "$@";; esac; `
	openTerminal          = `command -v script >/dev/null || exec "$@"; ` +
		`SHEVEK_SHELL=$SHELL SHELL=/bin/sh exec script -qec "$0" /dev/null 3<&0 4>&1 5>&2 </dev/null >/dev/null 2>&1`
	enterTerminal = `SHELL=$SHEVEK_SHELL; unset SHEVEK_SHELL; set -m; (exec `
	leaveTerminal = ` <&3 >&4 2>&5 3<&- 4>&- 5>&-); exit`
)

func (g terminalGiver) Run(ctx context.Context, cmd system.Command) (system.Output, error) {
	script := openTerminal
	switch {
	case g.rule == noTerminal || onlyReads(cmd, nil):
		return g.System.Run(ctx, cmd)
	case g.rule == terminalForCommands:
	case slices.ContainsFunc(cmd.Argv, sudoWord.MatchString):
		script = skipUnlessSudoRefuses + script
	default:
		return g.System.Run(ctx, cmd)
	}
	words := make([]string, len(cmd.Argv))
	for i, word := range cmd.Argv {
		words[i] = shlex.Quote(word)
	}
	cmd.Through = []string{"/bin/sh", "-c", script, enterTerminal + strings.Join(words, " ") + leaveTerminal}
	return g.System.Run(ctx, cmd)
}
