package delivery

import (
	"context"
	"errors"

	"shevek/core/delivery/agent"
	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/value"
)

// StartJob starts a call that goes on without the connection, and fails as Call does.
// An agent of its own runs it. Where none can, a shell runs a command.
func (p *Pool) StartJob(ctx context.Context, t Target, call module.Call, env []string, job async.Job) (module.Result, error) {
	res, err := p.send(ctx, t, agent.Request{Call: call, Env: env, Job: &job})
	if errors.Is(err, errJobNeedsAgent) {
		return res, value.Problemf(nil, "With async, '%s' needs the agent, which is not in use on this host.", call.Name).
			WithRemedy("Only command and shell run as jobs under shell delivery. Run with -v to see why that is used.")
	}
	return res, err
}

var errJobNeedsAgent = errors.New("the job needs the agent")

// launchJobsFrom tells req's job, if it has one, how s can start it.
func (n *node) launchJobsFrom(s *session, t Target, req agent.Request) error {
	switch {
	case req.Job == nil:
	case s.IsAgent:
		req.Job.Launcher = n.bootstrap(t).JobLauncher()
	case !all.Modules().Of(req.Call).IsCommand:
		return errJobNeedsAgent
	}
	return nil
}
