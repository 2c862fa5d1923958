package test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"shevek/core/python/shlex"
	"shevek/core/report"
	"shevek/simnode"
)

// keep says how to log in to the nodes that --keep has left up. Containers outlive the command.
// Simulated nodes live in it, so it serves those until a signal comes.
func (s *suite) keep(ctx context.Context, runs []*scenarioRun) error {
	defer closeAll(runs)
	serving := false
	for _, run := range runs {
		if run.nodes == nil {
			continue
		}
		for _, kept := range run.nodes.Keep() {
			s.env.Console.Print(report.Plain, fmt.Sprintf("\n%s: %s is still up. To log in, and to remove it:\n  %s\n  %s",
				run.Name, kept.Host, shlex.Join(kept.Login), shlex.Join(kept.Remove)))
		}
		served, err := run.serveSimulated()
		if err != nil {
			return err
		}
		serving = serving || served
	}
	if serving {
		<-ctx.Done()
	}
	return nil
}

func (r *scenarioRun) serveSimulated() (served bool, err error) {
	if len(r.nodes.Containers()) == len(r.Fleet.Nodes) {
		return false, nil
	}
	server := r.nodes.Server()
	dir := filepath.Join(r.Work, "served")
	if err := cmp.Or(server.Listen(simnode.ListenOptions{}), os.MkdirAll(dir, 0o700), server.WriteAccess(dir)); err != nil {
		return false, err
	}
	for _, node := range r.Fleet.Nodes {
		if node.Container == nil {
			r.env.Console.Print(report.Plain, fmt.Sprintf("\n%s: %s is up until Ctrl-C. To log in:\n  %s",
				r.Name, node.Name, shlex.Join([]string{"ssh", "-F", filepath.Join(dir, simnode.SSHConfigFile), node.Name})))
		}
	}
	return true, nil
}
