package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"shevek/core/engine/event"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/value"
)

// Run runs the playbooks in order, and stops after one in which a host failed. An
// error is one that ends the run at once, or ctx's. With an error, the only status that says
// anything is Inconclusive.
func (e *Engine) Run(ctx context.Context, playbooks ...*playbook.Playbook) (Status, error) {
	status, err := e.runPlaybooks(ctx, playbooks)
	return e.verdict(status, err), err
}

func (e *Engine) runPlaybooks(ctx context.Context, playbooks []*playbook.Playbook) (Status, error) {
	if e.Flags.FlushCache && !e.flushed {
		e.flushed = true
		for _, h := range append(e.Inventory.Hosts(), &inventory.Host{Name: "localhost"}) {
			e.warnOf(e.store.ClearFacts(h))
		}
	}
	for _, book := range playbooks {
		e.Notify(event.PlaybookStarted{Path: book.Path, Plays: len(book.Plays), Check: e.Flags.Check, Loaded: book})
		for _, play := range book.Plays {
			goOn, err := e.runPlay(ctx, play)
			if err != nil && ctx.Err() == nil {
				return OK, err
			}
			if !goOn {
				break
			}
		}
		e.Notify(e.recap())
		if status := e.statusOf((*host).out); status != OK || ctx.Err() != nil {
			return status, ctx.Err()
		}
	}
	return OK, e.unmet()
}

// ErrChanged is the cause when a run under --expect-no-changes has changed something.
var ErrChanged = errors.New("unexpected changes")

// unmet returns what the flags asked of a run, and it has not done.
func (e *Engine) unmet() error {
	e.warnOfUnusedTags()
	if e.startAt != nil {
		e.Notify(event.Failure{Problem: value.Problemf(nil, "No matching task \"%s\" found.", e.Flags.StartAtTask).
			WithRemedy("--start-at-task cannot see into include_tasks or include_role.")})
	}
	if e.Flags.FailOnNoHosts && !e.matchedAny {
		return value.Problemf(nil, "No host matched any play, and --fail-on-no-hosts is set.")
	}
	if len(e.changers) > 0 {
		problem := value.Problemf(nil, "No change was expected, but these tasks reported one: %s", strings.Join(e.changers, "; "))
		problem.Err = ErrChanged
		return problem
	}
	return nil
}

// runPlay runs each batch of a play, and reports whether the playbook goes on. It
// does not once a whole batch has failed.
func (e *Engine) runPlay(ctx context.Context, play *playbook.Play) (bool, error) {
	plan, err := e.Plan(ctx, play)
	if err != nil {
		return false, err
	}
	started := event.PlayStarted{Name: plan.Title, Hosts: plan.Patterns, Pos: play.Pos, Check: plan.check,
		Strategy: plan.strategyName, Matched: plan.Matched, Loaded: plan.Play, Vars: plan.vars}
	if plan.badStrategy != nil {
		e.Notify(started)
		return false, value.Problemf(value.PosOf(play.Strategy), "%v", plan.badStrategy)
	}
	if err := e.checkMatched(plan); err != nil {
		return false, err
	}
	if len(plan.Matched) == 0 {
		e.Notify(started)
		e.Notify(event.NoHostsMatched{})
	}
	for _, hosts := range plan.batches() {
		started.Batch = hosts
		e.Notify(started)
		b := newBatch(e, plan, hosts)
		entered := b.active(b.hosts)
		if err := b.run(ctx); err != nil {
			return false, err
		}
		wiped := len(entered) == len(hosts) && !slices.ContainsFunc(entered, func(h *host) bool { return !h.out() })
		if wiped || b.aborted {
			return false, nil
		}
		if b.playEnded {
			break
		}
	}
	return true, nil
}

// checkMatched applies --fail-on-no-hosts. A play that only --limit has emptied passes.
func (e *Engine) checkMatched(plan *Plan) error {
	e.matchedAny = e.matchedAny || len(plan.Matched) > 0
	if !e.Flags.FailOnNoHosts || len(plan.Matched) > 0 {
		return nil
	}
	var noLimit inventory.Pattern
	hosts, err := e.Inventory.Select(inventory.ParsePattern(plan.Patterns...), noLimit)
	if err == nil && len(hosts) == 0 {
		return value.Problemf(value.PosOf(plan.Hosts), "No host matches '%s', and --fail-on-no-hosts is set.", strings.Join(plan.Patterns, ","))
	}
	return err
}

// statusOf returns the status of the hosts that count.
func (e *Engine) statusOf(counts func(*host) bool) Status {
	status := OK
	for _, h := range e.hosts {
		if !counts(h) {
			continue
		}
		if h.unreachable {
			return HostsUnreachable
		}
		if h.failed {
			status = HostsFailed
		}
	}
	return status
}

func (e *Engine) recap() event.Recap {
	var tallies []event.Tally
	var down []string
	for h := range maps.Values(e.hosts) {
		if h.out() {
			down = append(down, h.Name)
		}
		if h.tally != (event.Tally{Host: h.Name}) {
			tallies = append(tallies, h.tally)
		}
	}
	slices.SortFunc(tallies, func(a, b event.Tally) int { return strings.Compare(a.Host, b.Host) })
	slices.Sort(down)
	return event.Recap{Tallies: tallies, Down: down, Custom: e.stats, Check: e.Flags.Check}
}
