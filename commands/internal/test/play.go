package test

import (
	"context"
	"errors"
	"slices"
	"strings"

	"shevek/commands/internal/cmdutil"
	command "shevek/commands/internal/playbook"
	"shevek/commands/internal/test/scenario"
	"shevek/core/playbook"
	"shevek/core/report"
)

// play runs the playbooks of a step, and judges them.
func (r *scenarioRun) play(ctx context.Context, step scenario.Step) stepResult {
	var log strings.Builder
	env := r.env.Within(scenario.WithEnv(r.environ, step.Environ...), r.project, &log, warningStream{r})
	defer env.Close()
	env.Passwords = &r.passwords
	watch := &report.TestWatch{}
	var opts command.Options
	var hasTasks bool
	var ran error
	cmd := cmdutil.Command{Flags: opts.Flags(), Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
		if len(operands) > 0 || opts.Sim.Given || opts.SimFault != nil || opts.Replay.Given || opts.Record.Given || opts.Step || opts.Lists() || opts.SyntaxCheck {
			return errors.New("A scenario's arguments cannot name a playbook, nor have --sim, --sim-fault, --record, --replay, --step, --syntax-check or a --list flag.")
		}
		env.Console.Verbosity = max(env.Console.Verbosity, r.env.Console.Verbosity-1)
		runner, output, err := r.newRunner(ctx, env, r.runOptions(opts.RunOptions, step), step)
		if err != nil {
			return err
		}
		defer output.Close()
		output.Formats = append(output.Formats, watch, &r.coverage)
		hasTasks, ran = runStep(ctx, runner, step)
		return nil
	}}
	if err := r.parse(ctx, env, cmd, r.Args); err != nil {
		return r.notRun(err)
	}
	result := r.judge(step, watch, hasTasks, ran)
	result.Log = log.String()
	return result
}

// runOptions adds to the scenario's own flags what the command and the step need.
func (r *scenarioRun) runOptions(opts cmdutil.RunOptions, step scenario.Step) cmdutil.RunOptions {
	opts.Inventory = slices.Concat([]string{r.Inventory()}, opts.Inventory)
	opts.ExtraVars = slices.Concat(opts.ExtraVars, r.ExtraVars)
	opts.Known = r.keys
	opts.Nodes = r.nodes
	opts.Mocks = r.mocks
	switch step.Kind {
	case scenario.Syntax:
		opts.SyntaxCheck = true
	case scenario.Check:
		opts.Check = true
	case scenario.Idempotence:
		opts.Diff = true
		opts.ExpectNoChanges = true
		opts.SkipTags = append(opts.SkipTags, "molecule-idempotence-notest")
	}
	return opts
}

func (r *scenarioRun) newRunner(ctx context.Context, env *cmdutil.Env, opts cmdutil.RunOptions, step scenario.Step) (*cmdutil.Runner, *cmdutil.Output, error) {
	cfg, err := env.LoadConfig(cmdutil.ConfigOptions{Log: true, Reveal: opts.Reveal})
	if err != nil {
		return nil, nil, err
	}
	output, err := env.PlaybookOutput(cfg, opts)
	if err != nil {
		return nil, nil, err
	}
	beside := step.Playbooks
	if step.Play != nil {
		beside = []string{r.File}
	}
	runner, err := env.NewRunner(ctx, cfg, opts, output, beside)
	if err != nil {
		output.Close()
	}
	return runner, output, err
}

func runStep(ctx context.Context, runner *cmdutil.Runner, step scenario.Step) (hasTasks bool, _ error) {
	playbooks, err := command.Load(runner, step.Playbooks)
	if step.Play != nil {
		var play *playbook.Play
		play, err = runner.Loader().Play(step.Play, runner.Config.Dir(), playbook.Context{}, nil)
		playbooks = []*playbook.Playbook{{Path: scenario.OwnFile, Plays: []*playbook.Play{play}}}
	}
	if err != nil {
		return false, cmdutil.LoadError(err)
	}
	for _, book := range playbooks {
		for _, play := range book.Plays {
			hasTasks = hasTasks || len(slices.Concat(play.Sections[:]...)) > 0
		}
	}
	if step.Kind == scenario.Syntax {
		return hasTasks, nil
	}
	return hasTasks, runner.RunPlaybooks(ctx, step.Playbooks, playbooks...)
}
