// Package playbook turns YAML into plays, blocks, tasks and roles. It expands
// imports, and leaves every template for the engine to evaluate.
package playbook

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// Playbook is one file named on the command line, with the playbooks it imports.
type Playbook struct {
	Path  string // as it was named
	Plays []*Play
}

// Play is a list of tasks for some hosts. A keyword that was not given is nil.
type Play struct {
	Pos *value.Pos
	Dir string // of its playbook

	Name, Hosts, Order, Serial, MaxFailPercentage, ForceHandlers, Strategy value.Value
	GatherFacts, GatherSubset, GatherTimeout, FactPath, ValidateArgspec    value.Value

	Vars      *value.Map
	Prompts   []Prompt
	VarsFiles []value.Value
	Context   Context // what its tasks inherit

	// Sections are pre_tasks, roles with tasks, and post_tasks. Handlers run after each.
	Sections [3][]Step
	Declared
}

// Declared is what loading some tasks adds to their play.
type Declared struct {
	Handlers []*Task
	Roles    []*Role // without their dependencies

	pending []Step // the handlers of roles, and the Repeats that may have some, until they are settled
}

func (d *Declared) add(more Declared) {
	d.Handlers = append(d.Handlers, more.Handlers...)
	d.Roles = append(d.Roles, more.Roles...)
}

// Step is a *Task, a *Block or a *Repeat.
type Step interface{ step() }

// Block is a block, or the tasks of one use of a role.
type Block struct {
	Tasks, Rescue, Always []Step
	Role                  *Role
}

// Task is one action, with everything that it inherits. It is never changed once
// it is loaded.
type Task struct {
	Context
	Pos  *value.Pos
	Name value.Value

	Action    string          // without ansible.builtin or ansible.legacy
	Written   string          // the action as the user wrote it
	ActionPos *value.Pos      // of the action's key
	External  *ExternalAction // nil for one of Shevek's own actions
	// Args are mappings, or templates that give one. Later ones win.
	Args []value.Value
	// Templated is set while the action's name is a template, which Loader.Bind resolves.
	Templated *TemplatedAction

	Loop                           *Loop
	Register                       string     // if that keyword is a name
	Projections                    *value.Map // if it maps names to expressions
	ChangedWhen, FailedWhen, Until []value.Value
	Retries, Delay, Async, Poll    value.Value

	Listen  []string
	Handler bool
	// OpensGroup marks the first of some handlers that were written one after another.
	// Of handlers that share a name, the first in the last such group answers.
	OpensGroup bool
	// Enclosing is the outermost block around a handler, or nil.
	Enclosing *Block

	// Outer is the context around a dynamic include. What it includes inherits that,
	// and of the include's own keywords only no_log and timeout.
	Outer *Context
}

// TemplatedAction is an action whose name, and so the form of its arguments, is known
// only for a host.
type TemplatedAction struct {
	Name value.String
	args []value.Value
}

// Loop is a task's loop or with_* keyword, with its loop_control.
type Loop struct {
	Items  value.Value
	Lookup string // the * of with_*; "" for loop

	Var, IndexVar, Label, Pause, Extended, AllItems value.Value
	BreakWhen                                       []value.Value
}

// Role is one use of a role.
type Role struct {
	Name, Path     string
	Collection     string     // "" for a role outside any
	Defaults, Vars *value.Map // from its folders
	Given          *value.Map // the vars keyword where it is used
	Params         *value.Map
	Parent         *Role   // the role that depends on it, imports it or includes it
	Dependency     bool    // Parent depends on it
	Dependencies   []*Role // for a Repeat, the first use
	Public         bool    // the whole play sees its variables
	// Identity is equal for uses of which Ansible runs only the first, for each host and play.
	Identity string
	Repeats  bool // this use runs even if it is not the first
	UUID     string
}

// FullName is the role's name with that of its collection.
func (r *Role) FullName() string {
	if r.Collection == "" {
		return r.Name
	}
	return r.Collection + "." + r.Name
}

func (*Task) step()  {}
func (*Block) step() {}

// The actions that the loader and the engine carry out themselves.
const (
	Meta         = "meta"
	IncludeTasks = "include_tasks"
	IncludeRole  = "include_role"
	importTasks  = "import_tasks"
	importRole   = "import_role"
)

// Sections says which sections of a block Walk enters.
type Sections int

// The choices.
const (
	BlockOnly Sections = iota
	WithAlways
)

// Walk calls visit for each task of steps in order. It passes over rescue sections, and over a Repeat
// that differs from an earlier one neither in its role nor in its tags.
func Walk(steps []Step, sections Sections, visit func(*Task)) {
	type likeness struct {
		role *Role
		tags string
	}
	var seen map[likeness]bool
	walk(steps, sections, visit, func(r *Repeat) bool {
		tags := slices.Compact(slices.Sorted(slices.Values(value.Texts(value.NewList(r.Tags...)))))
		key := likeness{r.First, strings.Join(tags, ",")}
		isNew := !seen[key]
		if seen == nil {
			seen = map[likeness]bool{}
		}
		seen[key] = true
		return isNew
	})
}

// WalkEveryUse is Walk that passes over no Repeat.
func WalkEveryUse(steps []Step, sections Sections, visit func(*Task)) {
	walk(steps, sections, visit, func(*Repeat) bool { return true })
}

func walk(steps []Step, sections Sections, visit func(*Task), enters func(*Repeat) bool) {
	for _, step := range steps {
		switch step := step.(type) {
		case *Task:
			visit(step)
		case *Block:
			walk(step.Tasks, sections, visit, enters)
			if sections == WithAlways {
				walk(step.Always, sections, visit, enters)
			}
		case *Repeat:
			if enters(step) {
				inner, _ := step.Steps() // a run reports the error
				walk(inner, sections, visit, enters)
			}
		}
	}
}
