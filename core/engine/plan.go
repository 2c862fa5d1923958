package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"shevek/core/action"
	"shevek/core/config"
	"shevek/core/engine/keyword"
	"shevek/core/inventory"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// Plan is a play with its own keywords evaluated.
type Plan struct {
	*playbook.Play
	Title    string
	Patterns []string
	Matched  []*inventory.Host

	vars                 template.Vars // those that are known before any host is
	strategyName         string
	strategy             strategy
	badStrategy          error // Ansible finds this out only when the play starts
	debug                bool  // a failure stops in the debugger
	check, forceHandlers bool
	serial               []int          // the sizes of batches; the last repeats
	maxFailures          float64        // a percentage, or negative for no limit
	gather, validate     *playbook.Task // either may be nil
	gatherOnce           bool           // not where facts have been gathered before
	playHosts            *playHosts
}

// Plan evaluates the keywords of a play, and selects its hosts.
func (e *Engine) Plan(ctx context.Context, play *playbook.Play) (*Plan, error) {
	e.Inventory.FilesMayHaveChanged()
	e.store.SetPlaybookDir(play.Dir)
	play, err := e.prompted(ctx, play)
	if err != nil {
		return nil, err
	}
	scope, err := e.staticScope(ctx, play, &play.Context)
	if err != nil {
		return nil, err
	}
	ev := &keyword.Evaluator{Scope: scope}
	p := &Plan{
		Play: play, vars: scope.Vars(), Patterns: ev.Texts("hosts", play.Hosts),
		maxFailures:   ev.Number("max_fail_percentage", play.MaxFailPercentage, -1),
		forceHandlers: ev.Bool("force_handlers", play.ForceHandlers, e.Flags.ForceHandlers),
		check:         (&keyword.Evaluator{Scope: scope}).Flag(&play.Context, playbook.CheckMode, e.Flags.Check),
	}
	if slices.Contains(p.Patterns, "") {
		ev.Fail("hosts", play.Hosts, errors.New("Keyword 'hosts' is required, and cannot have empty values."))
	}
	name := ev.Text("name", play.Name, "")
	p.Title = strings.TrimSpace(cmp.Or(name, strings.Join(p.Patterns, ",")))
	p.validate = e.validationTask(play, name, ev)
	p.gather, p.gatherOnce = e.gatheringTask(play, ev)
	order := ev.Text("order", play.Order, "inventory")
	p.strategyName = ev.Text("strategy", play.Strategy, e.Config.String(config.DefaultStrategy))
	p.strategy, p.debug, p.badStrategy = parseStrategy(p.strategyName)
	p.debug = p.debug || e.Config.Bool(config.EnableTaskDebugger)
	if ev.Err == nil {
		p.Matched, err = e.Inventory.Select(inventory.ParsePattern(p.Patterns...), e.Limit)
		if err != nil {
			return nil, err
		}
		p.playHosts = e.newPlayHosts(p.Matched)
		p.Matched, err = ordered(p.Matched, order)
		if err != nil {
			ev.Fail("order", play.Order, err)
		}
		p.serial = batchSizes(ev, play.Serial, len(p.Matched))
	}
	if ev.Err != nil {
		return nil, ev.ErrAt(play.Pos)
	}
	return p, nil
}

func ordered(hosts []*inventory.Host, order string) ([]*inventory.Host, error) {
	hosts = slices.Clone(hosts)
	switch order {
	case "inventory", "reverse_inventory":
	case "sorted", "reverse_sorted":
		slices.SortFunc(hosts, func(a, b *inventory.Host) int { return strings.Compare(a.Name, b.Name) })
	case "shuffle":
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	default:
		return nil, fmt.Errorf("Invalid 'order' specified for inventory hosts: %s", order)
	}
	if strings.HasPrefix(order, "reverse_") {
		slices.Reverse(hosts)
	}
	return hosts, nil
}

// gatheringTask returns the task that opens the play, or nil.
func (e *Engine) gatheringTask(play *playbook.Play, ev *keyword.Evaluator) (task *playbook.Task, once bool) {
	policy := e.Config.String(config.DefaultGathering)
	if !ev.Bool("gather_facts", play.GatherFacts, policy != "explicit") {
		return nil, false
	}
	args := &value.Map{}
	for name, v := range map[string]value.Value{"gather_subset": play.GatherSubset, "gather_timeout": play.GatherTimeout, "fact_path": play.FactPath} {
		if v != nil {
			args.Set(name, v)
		}
	}
	task = &playbook.Task{
		Context: play.Context, Pos: play.Pos, ActionPos: play.Pos, Name: value.Str("Gathering Facts"),
		Action: action.GatherFacts, Written: action.GatherFacts, Args: []value.Value{args},
	}
	return opening(task), policy == "smart"
}

// validationTask returns the task that validate_argspec asks for, or nil. name is the play's.
func (e *Engine) validationTask(play *playbook.Play, name string, ev *keyword.Evaluator) *playbook.Task {
	wanted := ev.Value("validate_argspec", play.ValidateArgspec)
	if !value.Truth(wanted) || ev.Err != nil {
		return nil
	}
	spec := name
	if _, isFlag := wanted.(value.Bool); !isFlag {
		spec = value.Text(wanted)
	}
	task, err := e.loader.PlayValidation(play, name, spec)
	if err != nil {
		ev.Fail("validate_argspec", play.ValidateArgspec, err)
		return nil
	}
	return opening(task)
}

// opening makes a task that the play itself asks for run on every host, and under any tags if the play has none.
func opening(task *playbook.Task) *playbook.Task {
	task.Keywords[playbook.RunOnce] = nil
	if len(task.Tags) == 0 {
		task.Tags = []value.Value{value.Str("always")}
	}
	return task
}

// batchSizes evaluates serial for a play of total hosts.
func batchSizes(ev *keyword.Evaluator, serial value.Value, total int) []int {
	var sizes []int
	for _, size := range ev.List("serial", serial) {
		text, percent := strings.CutSuffix(strings.TrimSpace(value.Text(size)), "%")
		n, err := strconv.Atoi(text)
		if fraction, ok := size.(value.Float); ok {
			n = int(fraction)
		} else if err != nil {
			ev.WrongType("serial", serial, size, "int")
		}
		if percent {
			n = max(int(float64(n)/100*float64(total)), 1)
		}
		sizes = append(sizes, n)
	}
	return sizes
}

// batches splits the hosts as serial says. A size below 1 takes all that are left.
func (p *Plan) batches() [][]*inventory.Host {
	var batches [][]*inventory.Host
	for rest := p.Matched; len(rest) > 0; {
		size := len(rest)
		if len(p.serial) > 0 {
			if n := p.serial[min(len(batches), len(p.serial)-1)]; n > 0 {
				size = min(n, size)
			}
		}
		batches = append(batches, rest[:size])
		rest = rest[size:]
	}
	return batches
}

// hasTask reports whether the play, without what it may include, has such a task.
func (p *Plan) hasTask(wanted func(*playbook.Task) bool) (found bool) {
	playbook.Walk(slices.Concat(p.Sections[:]...), playbook.WithAlways, func(task *playbook.Task) { found = found || wanted(task) })
	return found
}
