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
	"shevek/simnode/simrun"
)

// Runner is what run and playbook share: an engine, wired to everything below it.
type Runner struct {
	*engine.Engine
	env     *Env
	opts    RunOptions
	sources *Sources
	output  *Output
	ssh     *transport.Client
	Pool    *delivery.Pool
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
	s, err := env.LoadSources(ctx, cfg, opts.sourceOptions(), playbooks...)
	if err != nil {
		return nil, err
	}
	s.guardServedFleet()
	r := &Runner{env: env, opts: opts, output: output, sources: s, ssh: env.sshClient()}
	program, _ := os.Executable() // without it, delivery says that there is no agent
	r.ssh.StallTimeout = time.Duration(cfg.Int(config.StallTimeout)) * time.Second
	pool := delivery.NewPool(delivery.Options{
		SSH: r.ssh, Program: program, Forks: flags.Forks, Upload: playbooks != nil, StallTimeout: r.ssh.StallTimeout,
		Warn: func(text string) { r.Notify(event.Warning{Problem: &value.Problem{Summary: text}}) },
		Notice: func(host string, verbosity int, text string) {
			if env.Console.Detail() >= verbosity {
				r.Notify(event.Note{Verbosity: verbosity, Text: fmt.Sprintf("<%s> %s", host, text)})
			}
		},
	})
	r.Pool = pool
	r.ssh.Notice = pool.Notice
	cache, err := env.FactCache(cfg)
	if err != nil {
		return nil, err
	}
	r.Engine, err = engine.New(engine.Options{
		Config: cfg, Inventory: s.Inventory, Limit: s.Limit, LimitText: opts.Limit.Value, ExtraVars: s.ExtraVars, Reader: s.Reader,
		Templates: s.Templates, Delivery: pool, Flags: flags, LocalUser: r.ssh.LocalUser, Emit: output.Show,
		Prompter: terminal.Prompter{Process: env.Process, Safe: env.Console.Safe, Secrets: env.Secrets}, FactCache: cache, Bridge: s.Bridge, Deprecated: env.Console.Deprecated,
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
	stopSimulating, err := r.simulate()
	if err != nil {
		return err
	}
	defer stopSimulating()
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	if !r.opts.simulates() && r.env.Getenv("GOGC") == "" {
		go boundGarbage(ctx)
	}
	defer r.ssh.Close()
	defer r.Pool.Close()
	err = untilStopped(ctx, use)
	if ctx.Err() == nil {
		return err
	}
	return terminal.ErrInterrupted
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
	return r.Connected(ctx, func(ctx context.Context) error {
		if err := r.startCallbacks(ctx, operands); err != nil {
			return err
		}
		defer r.warnOfKept()
		return r.witnessed(ctx, playbooks, func(ctx context.Context) error { return runOutcome(r.Run(ctx, playbooks...)) })
	})
}

// simulate makes the run a simulated one, if its flags say so. stop must be called once the
// connections are closed.
func (r *Runner) simulate() (stop func(), err error) {
	if !r.opts.simulates() {
		return func() {}, nil
	}
	fleet, err := DescribeFleet(r.opts.Sim.Value, r.Inventory, r.opts.SimFault)
	if err != nil {
		return nil, err
	}
	return simrun.Start(r.Engine, fleet, simrun.Options{File: r.opts.Sim.Value, Home: r.env.Getenv("HOME"), Pool: r.Pool, SSH: r.ssh})
}

// DescribeFleet is simrun.Describe with the faults of a flag.
func DescribeFleet(file string, hosts *inventory.Inventory, faults []string) (simnode.Fleet, error) {
	fleet, err := simrun.Describe(file, hosts)
	if err != nil {
		return fleet, err
	}
	for _, text := range faults {
		rule, err := simnode.ParseFaultRule(text)
		if err != nil {
			return fleet, Exit(ExitOptions, err)
		}
		fleet.Faults = append(fleet.Faults, rule)
	}
	return fleet, nil
}
