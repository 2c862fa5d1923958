package task

import (
	"slices"
	"sync"
	"sync/atomic"

	"shevek/core/value"
	"shevek/core/vars"
)

// watchedVars tells a step when its own result, or a hidden variable, is read.
type watchedVars struct {
	vars.View
	step *Step
}

func (w watchedVars) Lookup(name string) (value.Value, bool) {
	if w.step.sawResult != nil && (name == vars.TaskVariable || slices.Contains(w.step.Task.Registered(), name)) {
		w.step.sawResult()
	}
	if w.step.sawHidden != nil && w.step.Runner.Hidden.has(name) {
		w.step.sawHidden.Store(true)
	}
	return w.View.Lookup(name)
}

// Names reads whether a variable is defined, but not its value.
func (w watchedVars) Names() []string {
	if w.step.sawResult != nil && len(w.step.Task.Registered()) > 0 {
		w.step.sawResult()
	}
	return w.View.Names()
}

// HiddenNames are the variables that a no_log task has defined on any host, or a task that has read such
// a one. No call that uses them is made before its turn. It is safe for concurrent use.
type HiddenNames struct {
	names sync.Map
	any   atomic.Bool
}

// has is true of hostvars, through which any of them can be read.
func (h *HiddenNames) has(name string) bool {
	_, found := h.names.Load(name)
	return found || name == "hostvars"
}

func (h *HiddenNames) add(names ...string) {
	for _, name := range names {
		h.names.Store(name, true)
		h.any.Store(true)
	}
}

// watchingHidden returns s for one host, such that readHidden can be asked of it.
func (s *Step) watchingHidden() *Step {
	if s.Runner.Hidden == nil || !s.Runner.Hidden.any.Load() {
		return s
	}
	watching := *s
	watching.sawHidden = &atomic.Bool{}
	return &watching
}

func (s *Step) readHidden() bool { return s.sawHidden != nil && s.sawHidden.Load() }

// hideDefined is called once an item has run.
func (it *itemRun) hideDefined() {
	hidden := it.Hidden
	if hidden == nil || !it.NoLog && !it.step.readHidden() {
		return
	}
	hidden.add(it.defined.Names()...)
	hidden.add(it.Result.Variables.Names()...)
	hidden.add(it.Result.Loaded.Names()...)
	for name := range it.Result.Facts.All() {
		if name != discoveredPython {
			hidden.add(name, "ansible_"+name, "ansible_facts")
		}
	}
	if change := it.Result.Inventory; change != nil {
		hidden.add(change.Vars.Names()...)
	}
	if it.IncludeArgs != nil && it.step.readHidden() { // its tasks get the item
		hidden.add(it.LoopVars.Names()...)
	}
}
