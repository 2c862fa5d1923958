// Package engine schedules plays: batches of hosts, strategies, blocks, handlers and
// includes. It prints nothing, and reports through typed events.
package engine

import (
	"fmt"
	"sync"

	"shevek/core/action"
	"shevek/core/bridge"
	"shevek/core/config"
	"shevek/core/engine/connection"
	"shevek/core/engine/event"
	"shevek/core/engine/task"
	"shevek/core/inventory"
	"shevek/core/mock"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

// Options are all that a run is given.
type Options struct {
	Config     *config.Config
	Inventory  *inventory.Inventory
	Limit      inventory.Pattern
	LimitText  string
	ExtraVars  *value.Map
	Reader     value.Reader
	Templates  *template.Engine
	Delivery   task.Delivery
	Flags      Flags
	LocalUser  string // who runs the controller
	Emit       func(event.Event)
	Early      task.EarlyDelivery // may be nil
	Prompter   task.Prompter
	FactCache  *vars.Cache // nil if facts last only for the run
	Bridge     *bridge.Bridge
	Deprecated func(*value.Problem)
	Mocks      *mock.Hosts // may be nil
}

// Flags are the command line's choices.
type Flags struct {
	connection.Flags
	Check, Diff, ForceHandlers     bool
	Step, Stream, FlushCache       bool
	FailOnNoHosts, ExpectNoChanges bool
	Listing                        bool // plays are only described, so nothing is asked
	StartAtTask                    string
	Forks, Verbosity               int
	Tags, SkipTags                 []string
}

// Status is the exit status of a run that went to its end.
type Status int

// Ansible's statuses.
const (
	OK               Status = 0
	HostsFailed      Status = 2
	HostsUnreachable Status = 4
)

// Inconclusive is the status of a simulated run whose outcome a real host might contradict.
const Inconclusive Status = 8

// Engine is one run.
type Engine struct {
	Options
	loader    *playbook.Loader
	previewer *playbook.Loader // for looking ahead
	store     *vars.Store
	tasks     *task.Runner

	layersSeen       sync.Map // the large layers of variables whose names have been looked at
	tagsSeen         sync.Map // those that have been loaded or evaluated, under --tags
	emitting         sync.Mutex
	hosts            map[*inventory.Host]*host
	relistings       int // how often a host has left the run, or come back
	inventoryChanges []inventoryChange
	stats            *value.Map // of set_stats
	changers         []string   // the tasks that changed something, under --expect-no-changes
	changedFirmly    bool       // a change rests on no doubt
	inDoubt          bool       // a result has had one
	matchedAny       bool
	flushed          bool // --flush-cache has been obeyed
	stepping         bool
	startAt          func(*playbook.Task) bool // nil once a play has had the task
}

// New prepares a run. It fails for a setting that makes no sense.
func New(o Options) (*Engine, error) {
	e := &Engine{Options: o, hosts: map[*inventory.Host]*host{}, stepping: o.Flags.Step}
	if o.Flags.StartAtTask != "" {
		e.startAt = startsAt(o.Flags.StartAtTask)
	}
	rejected, err := playbook.ReadRejectList(o.Config.String(config.PluginFiltersCfg))
	if err != nil {
		return nil, err
	}
	run, err := runVariables(&o)
	e.store = &vars.Store{
		Inventory: o.Inventory, Extra: o.ExtraVars, Run: run, Cache: o.FactCache,
		InjectFacts: o.Config.Bool(config.InjectFactsAsVars), MergeMaps: o.Config.String(config.DefaultHashBehaviour) == "merge",
	}
	e.loader = &playbook.Loader{
		Reader: o.Reader, Actions: action.Catalog{}, Static: e.static, Warn: e.warn, Deprecated: o.Deprecated, Plugins: o.Bridge,
		RolesPath:      o.Config.List(config.DefaultRolesPath),
		Rejected:       rejected,
		LenientGroups:  !o.Config.Bool(config.ValidateActionGroupMetadata),
		SawTags:        e.noteTags,
		Mocked:         o.Mocks.Names,
		MergeMaps:      e.store.MergeMaps,
		PublicIncludes: o.Config.IsSet(config.DefaultPrivateRoleVars) && !o.Config.Bool(config.DefaultPrivateRoleVars),
		PrivateRoles:   o.Config.Bool(config.DefaultPrivateRoleVars), LenientKeywords: !o.Config.Bool(config.InvalidTaskAttributeFailed),
	}
	e.previewer = e.loader.Preview(onlyLiteral)
	e.tasks = &task.Runner{
		Config: o.Config, Inventory: o.Inventory, Reader: o.Reader, Loader: e.loader, Templates: o.Templates,
		Delivery: o.Delivery, Bridge: o.Bridge, Prompter: o.Prompter, Notify: e.Notify, Mocks: o.Mocks,
		Flags: task.Flags{Check: o.Flags.Check, Diff: o.Flags.Diff, Stream: o.Flags.Stream, Verbosity: o.Flags.Verbosity},
		Connections: &connection.Resolver{
			Config: o.Config, Flags: o.Flags.Flags, Bridge: o.Bridge, Secrets: o.Reader.Secrets, LocalUser: o.LocalUser, Warn: e.warn,
		},
	}
	if o.Config.Int(config.LookAhead) > 0 && !o.Flags.Step && o.Mocks == nil {
		e.tasks.Early = o.Early
		e.tasks.Hidden = &task.HiddenNames{}
	}
	return e, err
}

// Restart readies the engine for another Run, in which no host has failed. Facts and variables stay.
func (e *Engine) Restart(forks, verbosity int) {
	e.hosts = map[*inventory.Host]*host{}
	e.Flags.Forks = forks
	e.Flags.Verbosity = verbosity
	e.tasks.Flags.Verbosity = verbosity
	e.store.Run = e.store.Run.Clone().Set("ansible_forks", value.NewInt(forks)).Set("ansible_verbosity", value.NewInt(verbosity))
}

// Connections returns what works out where this run's tasks go.
func (e *Engine) Connections() *connection.Resolver { return e.tasks.Connections }

// Witness has w follow the run's tasks, and through take their calls. It must be called before Run.
func (e *Engine) Witness(w task.Witness, through task.Delivery) {
	e.Delivery = through
	e.tasks.Delivery = through
	e.tasks.Witness = w
	e.tasks.Early = nil
}

// Variables returns those that a host has outside any play, and the inventory's part of them.
func (e *Engine) Variables(h *inventory.Host) (vars.View, []*value.Map, error) {
	view, err := e.store.View(h, &vars.Frame{})
	return view, e.store.Written(h), err
}

// Loader returns the loader for this run's playbooks.
func (e *Engine) Loader() *playbook.Loader { return e.loader }

// Notify reports an event from outside the engine, in turn with its own.
func (e *Engine) Notify(ev event.Event) {
	e.emitting.Lock()
	defer e.emitting.Unlock()
	e.Emit(ev)
}

// note tells a detail to those who ask with -vv.
func (e *Engine) note(format string, args ...any) {
	e.Notify(event.Note{Verbosity: 2, Text: fmt.Sprintf(format, args...)}) // the log may want it though the screen does not
}

func (e *Engine) warn(p *value.Problem) { e.Notify(event.Warning{Problem: p}) }

// warnOf warns of err, if there is one.
func (e *Engine) warnOf(err error) {
	if err != nil {
		e.warn(value.AsProblem(err))
	}
}

func (e *Engine) host(h *inventory.Host) *host {
	if e.hosts[h] == nil {
		e.hosts[h] = &host{Host: h, name: value.Str(h.Name), tally: event.Tally{Host: h.Name}}
	}
	return e.hosts[h]
}
