// Package engine runs plays: batches of hosts, the task loop, handlers and
// delegation. It prints nothing, and reports through typed events.
package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/delivery"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
	"shevek/inventoryfmt/inventory"
)

// Options are all that a run is given.
type Options struct {
	Config    *config.Config
	Inventory *inventory.Inventory
	Limit     inventory.Pattern
	LimitText string
	ExtraVars *value.Map
	Reader    value.Reader
	Templates *template.Engine
	Delivery  *delivery.Pool
	Flags     Flags
	LocalUser string // who runs the controller
	// Reroute, if set, may change where each task runs, or refuse it.
	Reroute func(*delivery.Target) error
	Emit    func(Event)
}

// Flags are the command line's choices. A value that was not given is nil.
type Flags struct {
	Keywords                    playbook.Keywords // beneath every play's
	Check, Diff, ForceHandlers  bool
	Forks, Verbosity            int
	Tags, SkipTags              []string
	Password, BecomePassword    value.Value
	PrivateKey, Timeout         value.Value
	SSHCommonArgs, SSHExtraArgs value.Value
	Delivery                    value.Value
}

// Status is the exit status of a run that went to its end.
type Status int

// Ansible's statuses.
const (
	OK               Status = 0
	HostsFailed      Status = 2
	HostsUnreachable Status = 4
)

// Engine is one run.
type Engine struct {
	Options
	loader *playbook.Loader
	store  *vars.Store

	emitting  sync.Mutex
	hosts     map[*inventory.Host]*host
	removals  int      // how many hosts have left the run
	strangers sync.Map // delegates outside the inventory, by name
	vetted    sync.Map // names of the hosts whose settings have been checked
}

// New prepares a run.
func New(o Options) *Engine {
	e := &Engine{Options: o, hosts: map[*inventory.Host]*host{}}
	e.store = &vars.Store{
		Inventory: o.Inventory, Extra: o.ExtraVars, Run: runVariables(&o),
		InjectFacts: o.Config.Bool(config.InjectFactsAsVars), MergeMaps: o.Config.String(config.DefaultHashBehaviour) == "merge",
	}
	e.loader = &playbook.Loader{Reader: o.Reader, Actions: action.Catalog{}, RolesPath: o.Config.List(config.DefaultRolesPath), Static: e.static, Warn: e.warn}
	return e
}

// Loader returns the loader for this run's playbooks.
func (e *Engine) Loader() *playbook.Loader { return e.loader }

// Notify reports an event from outside the engine, in turn with its own.
func (e *Engine) Notify(event Event) {
	e.emitting.Lock()
	defer e.emitting.Unlock()
	e.Emit(event)
}

func (e *Engine) note(verbosity int, format string, args ...any) {
	if e.Flags.Verbosity >= verbosity {
		e.Notify(Note{Verbosity: verbosity, Text: fmt.Sprintf(format, args...)})
	}
}

func (e *Engine) warn(p *value.Problem) { e.Notify(Warning{p}) }

func (e *Engine) host(h *inventory.Host) *host {
	if e.hosts[h] == nil {
		e.hosts[h] = &host{Host: h, tally: Tally{Host: h.Name}}
	}
	return e.hosts[h]
}

// Run runs the playbooks in order, and stops after one in which a host failed. An
// error is one that ends the run at once, or ctx's.
func (e *Engine) Run(ctx context.Context, playbooks ...*playbook.Playbook) (Status, error) {
	for _, book := range playbooks {
		e.Notify(PlaybookStarted{Path: book.Path, Plays: len(book.Plays), Check: e.Flags.Check})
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
		if status := e.status(); status != OK || ctx.Err() != nil {
			return status, ctx.Err()
		}
	}
	return OK, nil
}

// runPlay runs each batch of a play, and reports whether the playbook goes on. It
// does not once a whole batch has failed.
func (e *Engine) runPlay(ctx context.Context, play *playbook.Play) (bool, error) {
	plan, err := e.Plan(ctx, play)
	if err != nil {
		return false, err
	}
	if len(plan.Matched) == 0 {
		e.Notify(PlayStarted{Name: plan.Title, Pos: play.Pos, Check: plan.check})
		e.Notify(NoHostsMatched{})
	}
	for _, hosts := range plan.batches() {
		e.Notify(PlayStarted{Name: plan.Title, Pos: play.Pos, Check: plan.check})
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

func (e *Engine) status() Status {
	status := OK
	for _, h := range e.hosts {
		if h.unreachable {
			return HostsUnreachable
		}
		if h.failed {
			status = HostsFailed
		}
	}
	return status
}

func (e *Engine) recap() Recap {
	var tallies []Tally
	var down []string
	for h := range maps.Values(e.hosts) {
		if h.out() {
			down = append(down, h.Name)
		}
		if h.tally != (Tally{Host: h.Name}) {
			tallies = append(tallies, h.tally)
		}
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return strings.Compare(a.Host, b.Host) })
	slices.Sort(down)
	return Recap{Tallies: tallies, Down: down, Check: e.Flags.Check}
}
