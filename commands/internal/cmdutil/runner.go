package cmdutil

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/engine"
	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/terminal"
	"shevek/core/transport"
	"shevek/core/value"
	"shevek/simnode"
)

// Runner is what run and playbook share: an engine, wired to everything below it.
type Runner struct {
	*engine.Engine
	env     *Env
	opts    RunOptions
	sources *Sources
	fleet   simnode.Fleet // of --sim FILE
	output  *Output
	ssh     *transport.Client
	Pool    *delivery.Pool
	AdHoc   *AdHocCall // nil for playbooks
}

// BaseDir is the folder of a play that no playbook holds.
func (r *Runner) BaseDir() string { return cmp.Or(r.sources.PlaybookDir, r.Config.Dir()) }

// NewRunner loads the inventory and variables, for the named playbooks. An ad-hoc run has
// none, and is too short to be worth putting the agent on hosts that lack it.
func (env *Env) NewRunner(ctx context.Context, cfg *config.Config, opts RunOptions, output *Output, playbooks []string) (*Runner, error) {
	flags, err := env.engineFlags(ctx, cfg, opts)
	if err != nil {
		return nil, err
	}
	fleet, mocks, err := opts.loadFleet()
	if err != nil {
		return nil, err
	}
	sourceOptions := opts.sourceOptions()
	sourceOptions.Fallback = membersOf(fleet)
	s, err := env.LoadSources(ctx, cfg, sourceOptions, playbooks...)
	if err != nil {
		return nil, err
	}
	s.guardServedFleet()
	if err := output.applyExtraVars(cfg, s.ExtraVars); err != nil {
		return nil, err
	}
	r := &Runner{env: env, opts: opts, output: output, sources: s, fleet: fleet, ssh: env.sshClient()}
	program, _ := os.Executable() // without it, delivery says that there is no agent
	if env.Standalone {
		r.ssh.KeeperProgram = program
	}
	r.ssh.StallTimeout = time.Duration(cfg.Int(config.StallTimeout)) * time.Second
	pool := delivery.NewPool(delivery.Options{
		SSH: r.ssh, Program: program, Forks: flags.Forks, Upload: playbooks != nil, StallTimeout: r.ssh.StallTimeout,
		EarlyWhenNear: cfg.IsSet(config.LookAhead),
		Warn:          func(text string) { r.Notify(event.Warning{Problem: &value.Problem{Summary: text}}) },
		Notice: func(host string, verbosity int, text string) {
			if env.Console.Detail() >= verbosity {
				r.Notify(event.Note{Verbosity: verbosity, Text: fmt.Sprintf("<%s> %s", host, text)})
			}
		},
	})
	r.Pool = pool
	r.ssh.Notice = pool.Notice
	cache, err := env.FactCache(cfg, s.Bridge)
	if err != nil {
		return nil, err
	}
	r.Engine, err = engine.New(engine.Options{
		Config: cfg, Inventory: s.Inventory, Limit: s.Limit, LimitText: opts.Limit.Value, ExtraVars: s.ExtraVars, Reader: s.Reader,
		Templates: s.Templates, Delivery: pool, Early: pool, Flags: flags, LocalUser: r.ssh.LocalUser, Emit: output.Show,
		Prompter: terminal.Prompter{Process: env.Process, Safe: env.Console.Safe, Secrets: env.Secrets}, FactCache: cache, Bridge: s.Bridge, Deprecated: env.Console.Deprecated,
		Mocks: mocks,
	})
	if err != nil {
		return nil, Exit(ExitOptions, err)
	}
	r.informDigest()
	return r, nil
}

// CheckLimit fails when --limit leaves none of the inventory's hosts.
func (r *Runner) CheckLimit(pattern inventory.Pattern) ([]*inventory.Host, error) {
	hosts, err := r.Inventory.Select(pattern, r.Limit)
	if err == nil && len(hosts) == 0 && len(r.Inventory.Hosts()) > 0 && r.LimitText != "" {
		err = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")
	}
	return hosts, err
}

// WarnOfEmptyInventory warns unless pattern names this machine.
func (r *Runner) WarnOfEmptyInventory(pattern string) {
	if len(r.Inventory.Hosts()) == 0 && r.Config.Bool(config.LocalhostWarning) && !inventory.IsLocalhost(pattern) {
		r.env.Console.Warnf("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
}

// Connected calls use, which may reach hosts, until it returns or Ctrl-C stops it.
func (r *Runner) Connected(ctx context.Context, use func(context.Context) error) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	err := r.opened(ctx, func(ctx context.Context) error { return untilStopped(ctx, use) })
	if ctx.Err() != nil {
		return terminal.ErrInterrupted
	}
	return err
}

// opened calls use with the simulated hosts up, if there are any, and then closes all connections.
func (r *Runner) opened(ctx context.Context, use func(context.Context) error) error {
	stopSimulating, err := r.simulate(ctx)
	if err != nil {
		return err
	}
	defer stopSimulating()
	if r.env.Getenv("GOGC") == "" {
		go paceFor(r.opts.simulates()).keep(ctx)
	}
	defer r.ssh.Close()
	defer r.Pool.Close()
	return use(ctx)
}

// untilStopped calls use. Once ctx has ended, use has a while to end its commands and print the
// recap, and is then left behind, since not all that it may be doing can be interrupted.
func untilStopped(ctx context.Context, use func(context.Context) error) error {
	const grace = 5 * time.Second
	done := make(chan error, 1)
	go func() { done <- use(ctx) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(grace):
		return ctx.Err()
	}
}

// RunPlaybooks runs the playbooks, and gives the outcome its exit status. operands are the command's.
func (r *Runner) RunPlaybooks(ctx context.Context, operands []string, playbooks ...*playbook.Playbook) error {
	run := func(ctx context.Context) error { return runOutcome(r.Run(ctx, playbooks...)) }
	return r.Connected(ctx, func(ctx context.Context) error {
		return r.withCallbacks(ctx, operands, func(ctx context.Context) error { return r.witnessed(ctx, playbooks, run) })
	})
}

// withCallbacks calls run with the Python callbacks started, one of which may end it.
func (r *Runner) withCallbacks(ctx context.Context, operands []string, run func(context.Context) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	if err := r.startCallbacks(ctx, operands, stop); err != nil {
		return err
	}
	defer r.warnOfKept()
	err := run(ctx)
	if byCallback, ok := errors.AsType[*ExitError](context.Cause(ctx)); ok {
		return byCallback
	}
	return err
}
