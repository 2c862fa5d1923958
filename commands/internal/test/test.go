// Package test is the command shevek test.
package test

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/urfave/cli/v2"
	"golang.org/x/sync/errgroup"

	"shevek/commands/internal/cmdutil"
	"shevek/commands/internal/test/scenario"
	"shevek/core/coverage"
	"shevek/core/form"
	"shevek/core/python/fnmatch"
	"shevek/core/report"
	"shevek/core/terminal"
	"shevek/core/value"
	"shevek/vault"
)

// Options are the command's flags and operands.
type Options struct {
	cmdutil.KeyOptions
	Dir       string
	Scenarios []string
	Sim       bool
	Image     string
	Pull      bool
	Offline   bool
	Skip      []string
	Keep      bool
	JUnit     string
	Jobs      cmdutil.Optional[int]
	ExtraVars []string
}

// Parser runs a command with some arguments, as if the user had typed them.
type Parser func(ctx context.Context, env *cmdutil.Env, cmd cmdutil.Command, args []string) error

// Command returns the entry for the table of commands. parse reads the flags that a scenario gives other commands.
func Command(parse Parser) cmdutil.Command {
	var opts Options
	return cmdutil.Command{
		Name: "test", Usage: "test a role or playbook, by its Molecule scenarios or its " + scenario.OwnFile, Operands: "[DIR]",
		Examples: []string{"test roles/web --sim", "test -s default --image debian:13 --junit report.xml"},
		Flags: append([]cli.Flag{
			cmdutil.ListFlag(&opts.Scenarios, "run only the scenarios that match `NAME`; repeatable", "scenario", "s"),
			cmdutil.SwitchFlag(&opts.Sim, "simulate each node, as the distribution that its image's name suggests", "sim"),
			cmdutil.TextFlag(&opts.Image, "make each node a container of `IMAGE`, whatever the scenario says of it", "image"),
			cmdutil.SwitchFlag(&opts.Pull, "pull the images first", "pull"),
			cmdutil.SwitchFlag(&opts.Offline, "install no requirements, and give containers no way out", "offline"),
			cmdutil.ListFlag(&opts.Skip, "leave out this `STEP`, such as idempotence or verify; repeatable", "skip"),
			cmdutil.SwitchFlag(&opts.Keep, "leave the nodes up to log in to", "keep"),
			cmdutil.TextFlag(&opts.JUnit, "write a JUnit report to `FILE`", "junit"),
			cmdutil.OptionalIntFlag(&opts.Jobs, "run at most `N` scenarios at once", "jobs", "j"),
			cmdutil.ListFlag(&opts.ExtraVars, "`VARIABLES` as key=value, YAML, JSON or @FILE; repeatable", "extra-vars", "e"),
		}, opts.KeyFlags()...),
		Run: func(ctx context.Context, env *cmdutil.Env, operands []string) error {
			if err := cmdutil.NeedOperands(operands, 1); err != nil {
				return err
			}
			opts.Dir = cmdutil.Operand(operands, 0)
			return Run(ctx, env, opts, parse)
		},
	}
}

func (opts *Options) check() error {
	switch {
	case opts.Sim && opts.Image != "":
		return cmdutil.UsageErrorf("argument --image: not allowed with argument --sim")
	case opts.Pull && (opts.Offline || opts.Sim):
		return cmdutil.UsageErrorf("argument --pull: not allowed with argument --offline or --sim")
	case opts.Jobs.Given && opts.Jobs.Value < 1:
		return cmdutil.UsageErrorf("argument --jobs: must be at least 1")
	}
	skippable := slices.DeleteFunc(scenario.Kinds(), func(name string) bool {
		return slices.Contains([]scenario.Kind{scenario.Create, scenario.Converge, scenario.Destroy}, scenario.Kind(name))
	})
	for _, step := range opts.Skip {
		if err := cmdutil.NeedChoice("--skip", step, skippable); err != nil {
			return err
		}
	}
	return nil
}

// suite is one call of the command.
type suite struct {
	Options
	env      *cmdutil.Env
	parse    Parser
	project  string
	reader   value.Reader
	keys     []vault.Key
	coverage coverage.Tracker
	warned   sync.Map // each message that a step has written to standard error

	ports    sync.Mutex // held by the scenario that publishes some
	installs sync.Mutex
}

// Run runs the scenarios of a project.
func Run(ctx context.Context, env *cmdutil.Env, opts Options, parse Parser) error {
	if err := opts.check(); err != nil {
		return err
	}
	s := &suite{Options: opts, env: env, parse: parse}
	if err := s.readSettings(ctx); err != nil {
		return err
	}
	work, err := os.MkdirTemp("", "shevek-test")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	ctx, stop := signal.NotifyContext(ctx, terminal.EndingSignals()...)
	defer stop()
	scenarios, err := s.find(work)
	if err != nil {
		return err
	}
	runs := s.runAll(ctx, scenarios)
	if ctx.Err() != nil {
		closeAll(runs)
		return terminal.ErrInterrupted
	}
	verdict, err := s.conclude(runs)
	if err = cmp.Or(err, s.keep(ctx, runs)); err != nil {
		return err
	}
	return exitFor(verdict)
}

// readSettings asks for vault passwords once, and makes the paths of the flags absolute, since
// scenarios run in the project's folder.
func (s *suite) readSettings(ctx context.Context) error {
	cfg, err := s.env.QuietConfig()
	if err != nil {
		return err
	}
	s.env.ConfigureConsole(cfg)
	s.project, err = filepath.EvalSymlinks(cfg.ExpandPath(cmp.Or(s.Dir, "."), cfg.Dir()))
	if err != nil {
		return value.Because(err, nil, "Cannot find the folder to test")
	}
	if s.JUnit != "" {
		s.JUnit = cfg.ExpandPath(s.JUnit, cfg.Dir())
	}
	for i, option := range s.ExtraVars {
		if option != "" && option[0] == '@' {
			s.ExtraVars[i] = "@" + cfg.ExpandPath(option[1:], cfg.Dir())
		}
	}
	ring, err := s.env.LoadKeys(ctx, cfg, s.KeyOptions, cmdutil.KeyRequest{})
	s.keys = ring.Keys
	s.reader = value.Reader{Marks: value.Trusted, Secrets: s.env.Secrets, RefuseDuplicates: true}
	if len(ring.Keys) > 0 {
		s.reader.Keys = ring
	}
	return err
}

// find returns the scenarios that the flags choose.
func (s *suite) find(work string) ([]*scenario.Scenario, error) {
	all, err := scenario.Find(scenario.Options{
		Project: s.project, Work: work, Environ: s.env.Environ, Reader: s.reader,
		Sim: s.Sim, Image: s.Image, Offline: s.Offline, Pull: s.Pull, Skip: s.Skip,
	})
	if err != nil || s.Scenarios == nil {
		return all, err
	}
	var names []string
	for _, found := range all {
		names = append(names, found.Name)
	}
	for _, pattern := range s.Scenarios {
		if !slices.ContainsFunc(names, func(name string) bool { return fnmatch.Match(pattern, name) }) {
			problem := value.Problemf(nil, "No scenario matches '%s'.", pattern).WithRemedy(form.Nearest(pattern, names, "scenarios"))
			return nil, cmdutil.Exit(cmdutil.ExitOptions, problem)
		}
	}
	return slices.DeleteFunc(all, func(found *scenario.Scenario) bool { return !fnmatch.MatchAny(s.Scenarios, found.Name) }), nil
}

func (s *suite) runAll(ctx context.Context, scenarios []*scenario.Scenario) (runs []*scenarioRun) {
	var running errgroup.Group
	running.SetLimit(cmp.Or(s.Jobs.Value, 2*runtime.NumCPU())) // a scenario on containers mostly waits
	for _, found := range scenarios {
		run := &scenarioRun{suite: s, Scenario: found}
		runs = append(runs, run)
		running.Go(func() error {
			run.run(ctx)
			return nil
		})
	}
	_ = running.Wait() // each run has its own verdict
	return runs
}

// conclude prints the coverage and the summary, and writes the JUnit report.
func (s *suite) conclude(runs []*scenarioRun) (whole report.TestVerdict, err error) {
	var summaries, steps []report.TestStep
	var playbooks []string
	for _, run := range runs {
		summary := run.summary()
		whole = max(whole, summary.Verdict)
		summaries = append(summaries, summary)
		steps = append(steps, run.results...)
		playbooks = append(playbooks, run.Subjects...)
	}
	reader := s.reader
	reader.RefuseDuplicates = false
	s.env.Console.Coverage(s.coverage.Report(s.project, playbooks, reader))
	s.env.Console.TestSummary(summaries)
	if s.JUnit == "" {
		return whole, nil
	}
	if err := os.MkdirAll(filepath.Dir(s.JUnit), 0o777); err != nil {
		return whole, value.Because(err, nil, "Cannot write the JUnit report")
	}
	text := s.env.Console.TestJUnit(filepath.Base(s.project), steps)
	return whole, cmdutil.ReplaceFiles(cmdutil.FileChange{Path: s.JUnit, Data: []byte(text), NewMode: 0o666})
}

func exitFor(verdict report.TestVerdict) error {
	const failed = 2
	if verdict == report.TestPassed {
		return nil
	}
	return cmdutil.Exit(map[report.TestVerdict]int{
		report.TestInconclusive: cmdutil.ExitInconclusive, report.TestNotRun: cmdutil.ExitFailure,
		report.TestNotIdempotent: cmdutil.ExitChanged, report.TestFailed: failed,
	}[verdict], nil)
}
