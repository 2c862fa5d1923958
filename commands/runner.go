package commands

import (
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
	"shevek/core/engine/keyword"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/report"
	"shevek/core/transport"
	"shevek/core/value"
)

// runner is what run and playbook share: an engine, wired to everything below it.
type runner struct {
	*engine.Engine
	inv     *invocation
	sources *sources
	output  *report.Output
	ssh     *transport.Client
	pool    *delivery.Pool
}

// loadRunConfig reads the settings, and starts the log.
func (inv *invocation) loadRunConfig() (*config.Config, error) {
	inv.logged = true
	return inv.loadConfig()
}

// newRunner loads the inventory and variables, for the named playbooks. An ad-hoc run has
// none, and is too short to be worth putting the agent on hosts that lack it.
func (inv *invocation) newRunner(cfg *config.Config, output *report.Output, playbooks []string) (*runner, error) {
	flags, err := inv.engineFlags(cfg)
	if err != nil {
		return nil, err
	}
	s, err := inv.loadSources(cfg, playbooks...)
	if err != nil {
		return nil, err
	}
	s.guardServedFleet()
	r := &runner{inv: inv, output: output, sources: s, ssh: inv.sshClient()}
	program, _ := os.Executable() // without it, delivery says that there is no agent
	r.ssh.StallTimeout = time.Duration(cfg.Int(config.StallTimeout)) * time.Second
	pool := delivery.NewPool(delivery.Options{
		SSH: r.ssh, Program: program, Forks: flags.Forks, Upload: playbooks != nil, StallTimeout: r.ssh.StallTimeout,
		Warn: func(text string) { r.Notify(event.Warning{Problem: &value.Problem{Summary: text}}) },
		Notice: func(host string, verbosity int, text string) {
			if inv.console.Detail() >= verbosity {
				r.Notify(event.Note{Verbosity: verbosity, Text: fmt.Sprintf("<%s> %s", host, text)})
			}
		},
	})
	r.pool = pool
	r.ssh.Notice = pool.Notice
	cache, err := inv.factCache(cfg)
	if err != nil {
		return nil, err
	}
	r.Engine, err = engine.New(engine.Options{
		Config: cfg, Inventory: s.inventory, Limit: s.limit, LimitText: inv.String("limit"), ExtraVars: s.extraVars, Reader: s.reader,
		Templates: s.templates, Delivery: pool, Flags: flags, LocalUser: r.ssh.LocalUser, Emit: output.Show,
		Prompter: operator{inv.proc, inv.console, inv.secrets}, FactCache: cache, Bridge: s.bridge, Deprecated: inv.console.Deprecated,
	})
	if err != nil {
		return nil, exitWith(exitOptions, err)
	}
	return r, nil
}

// checkLimit fails when --limit leaves none of the inventory's hosts.
func (r *runner) checkLimit(pattern inventory.Pattern) ([]*inventory.Host, error) {
	hosts, err := r.Inventory.Select(pattern, r.Limit)
	if err == nil && len(hosts) == 0 && len(r.Inventory.Hosts()) > 0 && r.LimitText != "" {
		err = errors.New("Specified inventory, host pattern and/or --limit leaves us with no hosts to target.")
	}
	return hosts, err
}

func (r *runner) warnOfEmptyInventory(pattern string) {
	if len(r.Inventory.Hosts()) == 0 && r.Config.Bool(config.LocalhostWarning) && !inventory.IsLocalhost(pattern) {
		r.inv.console.Warnf("provided hosts list is empty, only localhost is available. Note that the implicit localhost does not match 'all'")
	}
}

// connected calls use, which may reach hosts, until it returns or Ctrl-C stops it.
func (r *runner) connected(use func(context.Context) error) error {
	stopSimulating, err := r.simulate()
	if err != nil {
		return err
	}
	defer stopSimulating()
	ctx, stop := signal.NotifyContext(r.inv.Context.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the program at once
	if !r.inv.simulates() && r.inv.proc.Getenv("GOGC") == "" {
		go boundGarbage(ctx)
	}
	defer r.ssh.Close()
	defer r.pool.Close()
	if err := untilStopped(ctx, use); ctx.Err() == nil {
		return err
	}
	return exitWith(exitInterrupted, errInterrupted)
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

// run runs the playbooks.
func (r *runner) run(playbooks ...*playbook.Playbook) error {
	return r.connected(func(ctx context.Context) error {
		if err := r.startCallbacks(ctx); err != nil {
			return err
		}
		defer r.warnOfKept()
		return runOutcome(r.Run(ctx, playbooks...))
	})
}

func runOutcome(status engine.Status, err error) error {
	switch {
	case errors.Is(err, task.ErrQuit):
		return exitWith(exitInterrupted, err)
	case errors.Is(err, engine.ErrChanged):
		return exitWith(exitChanged, err)
	case err != nil:
		return runError(err)
	case status != engine.OK:
		return exitWith(int(status), nil)
	}
	return nil
}

// runError gives an error that ended a run its exit status.
func runError(err error) error {
	if errors.Is(err, inventory.ErrVarsFile) || errors.Is(err, keyword.ErrInvalid) || errors.Is(err, engine.ErrInclude) {
		return exitWith(exitSyntax, err)
	}
	return err
}

// loadError gives an error in a playbook its exit status.
func loadError(err error) error {
	if errors.Is(err, playbook.ErrMissing) || errors.Is(err, playbook.ErrMeaning) || errors.Is(err, value.ErrDecrypt) {
		return exitWith(exitFailure, err)
	}
	return exitWith(exitSyntax, err)
}
