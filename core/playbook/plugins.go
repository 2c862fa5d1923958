package playbook

import "shevek/core/value"

// Plugins finds the content that is not Shevek's own: collections, and the modules and plugins
// beside playbooks and in roles.
type Plugins interface {
	// AddDir makes what is in the folder of a playbook or a role known from then on.
	AddDir(dir string)
	// CollectionDir returns the folder of an installed collection, or "".
	CollectionDir(name string) string
	// RuntimeFile returns the file that has the action groups of an installed collection, or "".
	RuntimeFile(collection string) string
	// FindAction follows the name that a task has written. If that leads to a name for which native
	// is true, external is nil. If it leads nowhere, name is "" too.
	FindAction(written string, collections []string, native func(full string) bool) (name string, external *ExternalAction)
	// Has reports whether there is such a filter, test or lookup, beside or in place of a native one.
	Has(kind, name string, native bool) bool
}

// ExternalAction is an action that is not Shevek's own.
type ExternalAction struct {
	Module             string // the path of the module, if there is one
	Action, ActionPath string // the action plugin, if there is one
	Once               bool   // the action runs for one host of a batch
	TakesRaw           bool   // the action takes loose text beside its options
	IsOwn              bool   // it is the user's, and in no collection
	Deprecations       []string
	Removed            string         // why its collection no longer has it
	Unusable           *value.Problem // why it cannot run, if that is known
}

// isNative reports whether a full name is that of one of Shevek's actions.
func (l *Loader) isNative(full string) bool {
	short, ok := l.Actions.Resolve(full, nil)
	known, _ := l.Actions.Known(short)
	return ok && known
}

// findAction returns a task's Action and External. name is "" if there is no such action.
func (l *Loader) findAction(written string, collections []string) (name string, external *ExternalAction) {
	if short, ok := l.Actions.Resolve(written, collections); ok && isStructural(short) {
		return short, nil
	}
	name, external = l.Plugins.FindAction(written, collections, l.isNative)
	if external == nil && name != "" {
		name, _ = l.Actions.Resolve(name, nil)
	}
	if name == "" && l.isMocked(written) {
		return written, &ExternalAction{Unusable: value.Problemf(nil, "The module '%s' is not installed, and no mock fits this task.", written)}
	}
	return name, external
}

// HasAction reports whether a task could name this module or action.
func (l *Loader) HasAction(written string) bool {
	name, _ := l.findAction(written, nil)
	return name != ""
}

func (l *Loader) isMocked(names ...string) bool { return l.Mocked != nil && l.Mocked(names...) }

// vet fails a task whose action has been removed, and warns of one that cannot run: roles name
// modules for platforms that they skip.
func (l *Loader) vet(t *Task) *value.Problem {
	if t.External.Removed != "" {
		return &value.Problem{Summary: t.External.Removed, Pos: t.Pos, Err: ErrMeaning}
	}
	for _, notice := range t.External.Deprecations {
		l.Deprecated(&value.Problem{Summary: notice})
	}
	if why := t.External.Unusable; why != nil && l.Observer == nil && !l.isMocked(t.Written, t.Action) {
		if _, said := l.unusable.LoadOrStore(t.Written, true); !said {
			l.Warn(value.Problemf(t.Pos, "%s A task that reaches it will fail.", why.Summary).WithRemedy(why.Remedy))
		}
	}
	return nil
}
