package delivery

import (
	"context"
	"errors"
	"io"

	"shevek/core/module"
	"shevek/core/system"
	"shevek/core/value"
)

// StartJob starts a call that goes on without the connection, and fails as Call does.
// An agent of its own runs it. Where none can, a shell runs a command.
func (p *Pool) StartJob(ctx context.Context, t Target, call module.Call, env []string, job module.Job) (module.Result, error) {
	res, err := p.send(ctx, t, request{Call: call, Env: env, Job: &job})
	if errors.Is(err, errJobNeedsAgent) {
		return res, value.Problemf(nil, "With async, '%s' needs the agent, which is not in use on this host.", call.Name).
			WithRemedy("Only command and shell run as jobs under shell delivery. Run with -v to see why that is used.")
	}
	return res, err
}

var errJobNeedsAgent = errors.New("the job needs the agent")

// launchJobsFrom tells req's job, if it has one, how s can start it.
func (n *node) launchJobsFrom(s *session, t Target, req request) error {
	switch {
	case req.Job == nil:
	case s.isAgent:
		req.Job.Launcher = n.bootstrap(t).jobLauncher()
	case !req.Call.IsCommand():
		return errJobNeedsAgent
	}
	return nil
}

// jobArgument makes the agent run the job on its standard input.
const jobArgument = "--job"

// jobLauncher returns a module.Job's Launcher. It finds the agent as a session does, or else
// through the one that is running, whose file a task may have deleted.
func (b bootstrap) jobLauncher() string {
	const start = `exec "$f" agent ` + jobArgument
	return `exec 3<&0; { { ` + b.findAgent(start) + `f=/proc/$PPID/exe; ` + start + `; } <&3 2>/dev/null & } | head -n 1`
}

// startJob gives the job its copy of the request.
func startJob(ctx context.Context, sys system.System, req request) (module.Result, error) {
	job := *req.Job
	var err error
	if job.Request, err = encodeRequest(req); err != nil {
		return module.Result{}, err
	}
	return module.StartJob(ctx, sys, req.Call, job)
}

func serveJob(ctx context.Context, in io.Reader, out io.Writer, node system.Node) error {
	payload, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	req, err := decodeRequest(payload, nil)
	if err != nil || req.Job == nil {
		return errors.New("the job's request is damaged")
	}
	if _, err := io.WriteString(out, module.JobStarted); err != nil {
		return err
	}
	// The job is meant to outlive the login, and so a hangup.
	return module.RunJob(context.WithoutCancel(ctx), node.System(system.Context{Env: req.Env, Dir: req.Dir}), req.Call, *req.Job)
}
