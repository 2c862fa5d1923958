package module

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"shevek/core/module/argspec"
	"shevek/core/value"
)

const (
	builtin = "ansible.builtin"
	legacy  = "ansible.legacy"
)

// Module is an entry of the table: a module that Shevek runs itself, and all that the
// rest of Shevek needs to know of it.
type Module struct {
	Name string
	Definition

	Collection string // "" for ansible.builtin
	// NeedsCollection marks a module that is newer than collections. Ansible keeps the names
	// of what it had before them, so the others may be written without one.
	NeedsCollection bool
	Alias           string // another name for it in ansible.builtin

	BackendOf   string // the module that may hand its work to this one
	BackendFact string // the fact that chooses among the modules that this one hands its work to

	IsCommand      bool // it only runs a command line, so it streams, can have a terminal, and be a job with no agent
	UsesShell      bool // in Ansible it is the command module, given _uses_shell
	StagesScript   bool // it only puts a script on the node, and gives Result.Script. Ansible has no module for that
	Waits          bool // it waits for something else to change the node
	UsesPython     bool // it reads Call.Python
	ReturnsContent bool // its result has the content of a file or a database of the node
	GathersFacts   bool // a play's environment may use them, and its result is not shown

	// HasAction marks a module with a controller half in core/action. The two agree on
	// arguments of their own, so an action plugin cannot call the module.
	HasAction bool
	NoAsync   bool // it needs more of the controller than a job can have
	Transfer  Transfer
	// AnsibleOnly lists the arguments that Ansible's action adds, and that this module does not take.
	AnsibleOnly []string

	// A module that reads a file and writes it back has one of these, so that its calls on one
	// machine take turns. It needs neither if a program that locks the file does the work.
	EditsOption string // the option that names the file
	EditsShared string // a name for the files that it finds by itself, whichever they are
}

// Transfer says how a module depends on the controller's files.
type Transfer int

// The kinds of Transfer.
const (
	NoTransfer      Transfer = iota
	SendsSource              // it is sent src, unless it has remote_src
	SendsIfChanged           // the same, but Ansible first compares checksums with dest
	AlwaysTransfers          // each call reads or writes a file of the controller
)

// NeedsControllerFile reports whether a call with these arguments works with a file on the controller.
func (m *Module) NeedsControllerFile(args *value.Map) bool {
	if m.Transfer == NoTransfer || m.Transfer == AlwaysTransfers {
		return m.Transfer == AlwaysTransfers
	}
	onNode, _ := value.ParseBool(cmp.Or(argspec.Get(args, "remote_src"), m.Spec().Option("remote_src").Default))
	return !onNode
}

// Edits returns a name for what a call with these arguments may edit, or "". The arguments
// need not be valid.
func (m *Module) Edits(args *value.Map) string {
	if m.EditsOption == "" {
		return m.EditsShared
	}
	option := m.Spec().Option(m.EditsOption)
	file := ""
	for _, name := range append([]string{option.Name}, option.Aliases...) {
		if given, ok := args.Get(name); ok {
			file = path.Clean(value.Text(given))
		}
	}
	return file
}

// Table is a set of modules. It is safe for concurrent use.
type Table struct {
	modules []Module
	byName  map[string]*Module // by short name and by alias
}

// NewTable returns the table of some modules.
func NewTable(modules []Module) *Table {
	table := &Table{modules: modules, byName: make(map[string]*Module, len(modules))}
	for i, m := range modules {
		table.byName[m.Name] = &modules[i]
		if m.Alias != "" {
			table.byName[m.Alias] = &modules[i]
		}
	}
	return table
}

// Lookup finds a module by any of its names.
func (modules *Table) Lookup(name string) (*Module, bool) {
	m, ok := modules.byName[modules.ShortName(name)]
	return m, ok
}

// Of returns the entry of a call's module. For a module that is not Shevek's, it is one with no trait.
func (modules *Table) Of(call Call) Module {
	if m, ok := modules.Lookup(call.Name); ok && call.External == nil {
		return *m
	}
	return Module{}
}

// Names returns the short names of the modules, in order.
func (modules *Table) Names() []string {
	var names []string
	for _, m := range modules.modules {
		names = append(names, m.Name)
	}
	return names
}

// Backends returns the short names of the modules that one may hand its work to.
func (modules *Table) Backends(short string) []string {
	var names []string
	for _, m := range modules.modules {
		if m.BackendOf == short {
			names = append(names, m.Name)
		}
	}
	return names
}

// Collection returns the collection that has the action of a short name.
func (modules *Table) Collection(short string) string {
	if m := modules.byName[short]; m != nil && m.Collection != "" {
		return m.Collection
	}
	return builtin
}

// Resolve returns the short name of the action that a task means, given its
// collections keyword. It fails for a name in a collection that Shevek knows nothing
// of, or in the wrong one, but it does not check that a built-in action exists.
func (modules *Table) Resolve(written string, collections []string) (short string, ok bool) {
	dot := strings.LastIndexByte(written, '.')
	collection := written[:max(dot, 0)]
	name := written[dot+1:]
	home := modules.Collection(name)
	switch {
	case dot < 0 && home != builtin && slices.Contains(collections, home):
		return name, true
	case dot >= 0 && collection != builtin && collection != legacy:
		return name, collection == home
	}
	if m := modules.byName[name]; m != nil {
		return m.Name, !m.NeedsCollection
	}
	return name, true
}

// ShortName is Resolve for a name that is written in full or needs no collection.
// It returns any other as it is.
func (modules *Table) ShortName(written string) string {
	if short, ok := modules.Resolve(written, nil); ok {
		return short
	}
	return written
}
