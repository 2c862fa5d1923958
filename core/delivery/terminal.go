package delivery

import (
	"shevek/core/delivery/agent"
	"shevek/core/module/all"
)

func (n *node) terminalRule(t Target, req agent.Request) agent.TerminalRule {
	switch {
	case !all.Modules().Of(req.Call).IsCommand || req.Job != nil || !n.place.HasTerminal() || t.Mode.Staged() && t.pipelines(req):
		return agent.NoTerminal
	case n.needsPty.Load() && !t.Become.NeedsTerminal():
		return agent.TerminalForCommands
	}
	return agent.TerminalIfSudoAsks
}
