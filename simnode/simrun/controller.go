package simrun

import (
	"slices"

	"shevek/core/delivery/agent"
	"shevek/core/engine/task"
	"shevek/core/module"
	"shevek/core/system"
)

// readController has the real controller answer a call for its stand-in that only looks at files, as a
// lookup may. Once a task may have changed the stand-in, only that knows what the run would see.
func (n *Nodes) readController(c task.FollowedCall) (_ module.Result, answered bool) {
	name := shortName(c)
	if c.External != nil || c.Job || !slices.Contains([]string{"find", "slurp", "stat"}, name) {
		if !slices.Contains([]string{"ping", "setup"}, name) {
			n.standInChanged.Store(true)
		}
		return module.Result{}, false
	}
	args, err := agent.AsSent(c.Args)
	if err != nil || n.standInChanged.Load() || c.Target.Meant == nil || !c.Target.Meant.Local {
		return module.Result{}, false
	}
	controller := system.NewOS()
	defer controller.Close()
	call := module.Call{Name: c.Name, Args: args, Check: true, Verbosity: c.Verbosity} // in check mode, its System refuses every write
	reply, err := agent.Answer(c.Context, controller, agent.Request{Call: call, Env: c.Env, Dir: c.Target.Meant.Dir})
	asAnother := c.Target.Become.User != "" && (reply.Result.Failed || len(reply.Result.Warnings) > 0) // who may be allowed more
	return reply.Result, err == nil && !asAnother
}
