package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"shevek/core/engine/task"
	"shevek/core/playbook"
	"shevek/core/value"
)

// laterIncludes is what a dynamic include is expected to add, before its turn. In its turn it loads
// the tasks afresh, and they find the answers to whichever calls come out the same.
type laterIncludes struct {
	byHost sync.Map // an expectedIncludes for each *host

	mu        sync.Mutex
	byRequest map[string]laterList
}

type expectedIncludes struct {
	lists     []laterList
	variables int // the horizon's count when they were worked out
}

// includedFor returns the tasks that l, a dynamic include, would add for h: a list for each item.
func (l *laterTask) includedFor(ctx context.Context, h *host) []laterList {
	stored, _ := l.includes.byHost.Load(h)
	expected, known := stored.(expectedIncludes)
	if known && expected.variables == l.horizon.variables {
		return expected.lists
	}
	expected = expectedIncludes{variables: l.horizon.variables}
	for _, request := range l.step.ForeseeIncludes(ctx, h.Host) {
		expected.lists = append(expected.lists, l.preview(ctx, request))
	}
	l.includes.byHost.Store(h, expected)
	return expected.lists
}

// preview gives no tasks for what cannot be loaded. Its turn will report that, if it comes again.
func (l *laterTask) preview(ctx context.Context, request *task.ItemResult) laterList {
	key := requestKey(request)
	l.includes.mu.Lock()
	defer l.includes.mu.Unlock()
	list, known := l.includes.byRequest[key]
	if known {
		return list
	}
	if loaded, err := l.previewer.Include(l.plan.Play, l.step.Task, request.IncludeArgs, request.LoopVars, request.NoLog); err == nil {
		list = l.listLater(ctx, slices.All([][]playbook.Step{loaded.Steps}), l.horizon.most, nil)
	}
	if l.includes.byRequest == nil {
		l.includes.byRequest = map[string]laterList{}
	}
	l.includes.byRequest[key] = list
	return list
}

var errTemplatedImport = errors.New("the name of an import is evaluated only in its turn")

// onlyLiteral is a preview's way to evaluate the name of an import.
func onlyLiteral(v value.Value, _ *playbook.Play, _ *playbook.Context) (value.Value, error) {
	if !playbook.IsLiteral(v) {
		return nil, errTemplatedImport
	}
	return v, nil
}

// runIncluded runs what an include has loaded. Looking ahead sees the later items that are for the same hosts.
func (w *walk) runIncluded(ctx context.Context, included []*inclusion) error {
	depth := len(w.upcoming)
	defer func() { w.upcoming = w.upcoming[:depth] }()
	var following []playbook.Step
	for i, in := range included {
		if len(following) == 0 {
			following = blocksOfSameHosts(included[i:])
		}
		following = following[1:]
		w.upcoming = append(w.upcoming[:depth], following)
		if err := w.runSteps(ctx, in.loaded.Steps, in.hosts); err != nil {
			return err
		}
	}
	return nil
}

// blocksOfSameHosts returns a block for each of the first inclusions that share their hosts.
func blocksOfSameHosts(included []*inclusion) (blocks []playbook.Step) {
	for _, in := range included {
		if !slices.Equal(in.hosts, included[0].hosts) {
			break
		}
		blocks = append(blocks, &playbook.Block{Tasks: in.loaded.Steps})
	}
	return blocks
}
