package playbook

import (
	"cmp"
	"slices"
	"strings"

	"shevek/core/value"
)

// ModuleDefaults is one use of the keyword module_defaults.
type ModuleDefaults struct {
	actions *value.Map // by short name
	builtin []string   // those of them that are not for a plugin of the user's with that name
	groups  []groupDefaults
}

type groupDefaults struct {
	name    string
	actions []string
	args    value.Value
}

// DefaultsFor returns the default arguments of an action, as they were written. Later
// ones win. An inner entry for an action or a group replaces an outer one whole.
func (t *Task) DefaultsFor(action string) []value.Value {
	overridden := t.External != nil && action == t.Action && t.External.IsOwn
	var own value.Value
	var groups []groupDefaults
	for _, defaults := range t.ModuleDefaults {
		if args, ok := defaults.actions.Get(action); ok && (!overridden || !slices.Contains(defaults.builtin, action)) {
			own = args
		}
		for _, group := range defaults.groups {
			if slices.Contains(group.actions, action) {
				groups = append(slices.DeleteFunc(groups, func(outer groupDefaults) bool { return outer.name == group.name }), group)
			}
		}
	}
	var layers []value.Value
	for _, group := range groups {
		layers = append(layers, group.args)
	}
	if own != nil {
		layers = append(layers, own)
	}
	return layers
}

func (l *Loader) moduleDefaults(f *fields, v value.Value) ModuleDefaults {
	written, ok := v.(*value.Map)
	if !ok {
		f.fail(value.PosOf(v), "The field 'module_defaults' must be a mapping from module names to their arguments.")
	}
	defaults := ModuleDefaults{actions: value.NewMap(written.Len())}
	for name, args := range written.All() {
		if value.IsNull(args) {
			args = &value.Map{}
		}
		if group, ok := strings.CutPrefix(name, "group/"); ok {
			actions, found := l.actionGroup(group)
			if !found {
				f.fail(written.KeyPos(name), "could not resolve the module_defaults group %s", group).WithRemedy("Check its name, and that its collection is installed.")
			}
			defaults.groups = append(defaults.groups, groupDefaults{group, actions, args})
			continue
		}
		short := l.defaultsName(name)
		// Defaults for a module that is not installed do no harm, since a task that names it
		// fails. Those for a misspelt one would be lost.
		if found, _ := l.findAction(name, nil); found == "" && !strings.Contains(short, ".") {
			problem := value.Problemf(written.KeyPos(name), "module_defaults names '%s', which is misspelt or which Shevek does not have.", name)
			problem.Remedy = value.DidYouMean(short, l.Actions.Names())
			if problem.Remedy == "" {
				l.Warn(problem)
			} else {
				f.err = cmp.Or(f.err, problem)
			}
		}
		defaults.actions.Set(short, args)
		if strings.HasPrefix(name, "ansible.builtin.") {
			defaults.builtin = append(defaults.builtin, short)
		}
	}
	return defaults
}

// defaultsName returns the Action of the tasks that an entry of module_defaults is for.
func (l *Loader) defaultsName(written string) string {
	name, _ := l.findAction(written, nil)
	return cmp.Or(name, ShortName(written))
}
