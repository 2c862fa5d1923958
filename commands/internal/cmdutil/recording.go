package cmdutil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/diagnose"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/playbook"
	"shevek/core/recording"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/vault"
)

func (opts *RunOptions) checkRecording() error {
	switch {
	case opts.Record.Given && opts.Record.Value == "" || opts.Replay.Given && opts.Replay.Value == "":
		return UsageErrorf("--record and --replay need the name of a file")
	case opts.Replay.Given && opts.Record.Given:
		return UsageErrorf("argument --record: not allowed with argument --replay")
	case opts.Replay.Given && opts.simulates():
		return UsageErrorf("argument --sim: not allowed with argument --replay")
	case (opts.Replay.Given || opts.Record.Given) && opts.runsNothing():
		return UsageErrorf("--record and --replay are not allowed with --syntax-check or a --list flag, which run nothing")
	}
	return nil
}

// witnessed calls run, and records or replays it if the flags say so.
func (r *Runner) witnessed(ctx context.Context, playbooks []*playbook.Playbook, run func(context.Context) error) error {
	project := recording.Project{Dir: r.BaseDir()}
	if r.sources.ofPlaybooks {
		project.Playbooks = playbooks
		project.Dir = filepath.Dir(r.Config.ExpandPath(playbooks[0].Path, r.Config.Dir()))
	}
	switch {
	case r.opts.Record.Given:
		return r.record(ctx, project, run)
	case r.opts.Replay.Given:
		return r.replay(ctx, project, run)
	}
	return run(ctx)
}

// recordingPassword returns the vault password that a recording is encrypted with, or nil.
func (r *Runner) recordingPassword() *vault.Key {
	ring, _ := r.Reader.Keys.(vault.Keyring)
	for _, key := range ring.Keys {
		if key.ID == r.Config.String(config.DefaultVaultEncryptIdentity) {
			return &key
		}
	}
	if len(ring.Keys) == 0 {
		return nil
	}
	return &ring.Keys[0]
}

func (r *Runner) record(ctx context.Context, project recording.Project, run func(context.Context) error) error {
	inquiry := &diagnose.Inquiry{Pool: r.Pool, Secrets: r.env.Secrets}
	recorder, err := recording.NewRecorder(recording.Options{
		Path: r.opts.Record.Value, Password: r.recordingPassword(), Secrets: r.env.Secrets, Pool: r.Pool, Inventory: r.Inventory, Project: project,
		AfterTask: inquiry.AfterTask,
	})
	if err != nil {
		return err
	}
	r.Witness(recorder, recorder)
	if r.FactCache != nil {
		r.FactCache.Through = recorder.CachedFacts
	}
	err = run(recorder.Outside(ctx))
	recorder.LookAtFailed(ctx)
	closeErr := recorder.Close(ctx.Err() == nil && !errors.Is(err, terminal.ErrInterrupted) && !errors.Is(err, task.ErrQuit))
	if err != nil && closeErr != nil { // the run's own status says more
		r.Notify(event.Failure{Problem: value.AsProblem(closeErr)})
	}
	return cmp.Or(err, closeErr)
}

func (r *Runner) replay(ctx context.Context, project recording.Project, run func(context.Context) error) error {
	recorded, err := recording.Open(r.opts.Replay.Value, r.Reader)
	if err != nil {
		return err
	}
	replayer, err := recording.NewReplayer(recording.ReplayOptions{
		Recording: recorded, Inventory: r.Inventory, Project: project, Limit: r.Limit, StartsLate: r.opts.StartAtTask != "", Warn: r.Pool.Warn,
		Trace: func(host, text string) {
			if r.env.Console.Detail() >= 3 {
				r.Notify(event.Note{Verbosity: 3, Text: fmt.Sprintf("<%s> %s", host, text)})
			}
		},
	})
	if err != nil {
		return err
	}
	if !recorded.Complete {
		r.env.Console.Warnf("The recording %s ends before its run did: the run was interrupted or killed, or the file is cut short.", recorded.Path)
	}
	r.Witness(replayer, replayer)
	r.Connections().Reroute = func(*delivery.Target) error { return nil } // so that nothing changes the controller either
	if r.FactCache != nil {
		r.FactCache.ReadOnly = true
		r.FactCache.Through = replayer.CachedFacts
	}
	replaying, verdict := replayer.Outside(ctx)
	err = run(replaying)
	err = cmp.Or(verdict(), err)
	if !errors.Is(err, recording.ErrInconclusive) && ctx.Err() == nil {
		err = cmp.Or(replayer.Finish(), err)
	}
	if errors.Is(err, recording.ErrInconclusive) {
		return Exit(ExitInconclusive, err)
	}
	return err
}
