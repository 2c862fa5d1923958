package agent

import (
	"context"
	"errors"
	"io"

	"shevek/core/module"
	"shevek/core/module/all"
	"shevek/core/module/async"
	"shevek/core/system"
)

// jobArgument makes the agent run the job on its standard input.
const jobArgument = "--job"

// JobLauncher returns a async.Job's Launcher. It finds the agent as a session does, or else
// through the one that is running, whose file a task may have deleted.
func (b Bootstrap) JobLauncher() string {
	const start = execAgent + jobArgument
	return findIgnored + `exec 3<&0; { { ` + b.findAgent(start) + `f=/proc/$PPID/exe; ` + start + `; } <&3 2>/dev/null & } | head -n 1`
}

// startJob gives the job its copy of the request.
func startJob(ctx context.Context, sys system.System, req Request) (module.Result, error) {
	job := *req.Job
	var err error
	if job.Request, err = encodeRequest(req); err != nil {
		return module.Result{}, err
	}
	return async.Start(ctx, all.Modules(), sys, req.Call, job)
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
	if _, err := io.WriteString(out, async.Started); err != nil {
		return err
	}
	// The job is meant to outlive the login, and so a hangup.
	return async.Run(context.WithoutCancel(ctx), all.Modules(), node.System(system.Context{Env: req.Env, Dir: req.Dir}), req.Call, *req.Job)
}
