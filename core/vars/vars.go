// Package vars holds the variables of a run, and gives each task a view of them in
// Ansible's order of precedence. Layers are shared and read on use, never merged.
package vars

import (
	"maps"
	"slices"
	"strings"

	"shevek/core/inventory"
	"shevek/core/value"
)

// Layers are sets of variables, lowest precedence first.
type Layers []*value.Map

// Frame is the layers that a play and a task bring. With those of the host and the
// run they make up the order of precedence, from lowest to highest:
//
//	Fallback, Defaults, the inventory, facts, Play, Task,
//	include_vars, set_fact and register, Params, extra variables, Magic, Lists
type Frame struct {
	Fallback *value.Map // connection variables that nothing else defines
	Defaults Layers     // of roles
	Play     Layers     // vars and vars_files
	Task     Layers     // the vars of roles, blocks and the task
	Params   Layers     // of roles and dynamic includes
	Magic    Layers     // what the engine says of the task
	Lists    []Lazy     // and of the play's hosts and roles
	// Groups gives the variable groups, so that a task does not see its own changes to it. With nil it is the inventory's.
	Groups func() *value.Map
}

// View is the variables that one host sees at one moment. It never changes.
type View struct {
	store      *Store
	layers     []layer
	fallback   *value.Map
	groups     func() *value.Map
	task       func() value.Value
	inHostVars bool // this is an entry of hostvars, which does not contain itself
}

// With returns a view in which more, such as a loop's item, outranks everything.
func (v View) With(more *value.Map) View {
	v.layers = append(slices.Clip(v.layers), more)
	return v
}

// WithPile is With for variables that have been gathered a few at a time.
func (v View) WithPile(more *Pile) View {
	v.layers = append(slices.Clip(v.layers), more)
	return v
}

// TaskVariable is the name under which a task sees its own results.
const TaskVariable = "_task"

// WithTask returns a view in which task gives TaskVariable, unless the user has a variable of that name.
func (v View) WithTask(task func() value.Value) View {
	v.task = task
	return v
}

// WithFallback returns a view with another Frame.Fallback, which may be nil.
func (v View) WithFallback(fallback *value.Map) View {
	v.fallback = fallback
	return v
}

// Fallback returns the view's Frame.Fallback.
func (v View) Fallback() *value.Map { return v.fallback }

// Lookup returns a variable as it was written, with no template evaluated.
func (v View) Lookup(name string) (value.Value, bool) {
	if name == "hostvars" && !v.inHostVars {
		return v.store.hostVars(), true
	}
	if name == "groups" { // made only when asked for, since each group_by changes it
		if v.groups != nil {
			return v.groups(), true
		}
		return v.store.Inventory.Groups(), true
	}
	found, ok := v.written(name)
	if !ok && name == TaskVariable && v.task != nil {
		return v.task(), true
	}
	if ok || v.fallback == nil {
		return found, ok
	}
	twin := twinOf(name)
	if twin == "" {
		return v.fallback.Get(name)
	}
	if found, ok := v.written(twin); ok {
		return found, true
	}
	if found, ok := v.fallback.Get(twin); ok {
		return found, true
	}
	return v.fallback.Get(name)
}

// twinOf returns the other name of a connection variable that has two, or "". In a
// task, defining either defines both.
func twinOf(name string) string {
	rest, _ := strings.CutPrefix(name, "ansible_")
	switch rest, ssh := strings.CutPrefix(rest, "ssh_"); {
	case name == "ansible_password":
		return "ansible_ssh_pass"
	case name == "ansible_ssh_pass":
		return "ansible_password"
	case !strings.HasPrefix(name, "ansible_") || !slices.Contains([]string{"host", "port", "user", "timeout", "pipelining", "private_key_file"}, rest):
		return ""
	case ssh:
		return "ansible_" + rest
	default:
		return "ansible_ssh_" + rest
	}
}

func (v View) written(name string) (value.Value, bool) {
	for i := len(v.layers) - 1; i >= 0; i-- {
		found, ok := v.layers[i].Get(name)
		if !ok {
			continue
		}
		if _, isMap := found.(*value.Map); isMap && v.store.MergeMaps {
			return v.merged(name), true
		}
		return found, true
	}
	return nil, false
}

// merged combines every definition of name, for hash_behaviour = merge.
func (v View) merged(name string) value.Value {
	var definitions []*value.Map
	for _, layer := range v.layers {
		if found, ok := layer.Get(name); ok {
			definitions = append(definitions, value.NewMap(1).Set(name, found))
		}
	}
	found, _ := inventory.Merge(definitions, true).Get(name)
	return found
}

// Names returns the name of every variable, sorted.
func (v View) Names() []string {
	names := map[string]bool{"groups": true}
	if !v.inHostVars {
		names["hostvars"] = true
	}
	for _, layer := range append([]layer{v.fallback}, v.layers...) {
		for _, name := range layer.Names() {
			names[name] = true
			if v.fallback != nil && twinOf(name) != "" {
				names[twinOf(name)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// CheckName returns a problem unless name can be the name of a variable.
func CheckName(name value.Value) *value.Problem {
	text, valid := name.(value.String)
	valid = valid && text.Text != "" && !slices.Contains([]string{"true", "false", "none", "not", "True", "False", "None"}, text.Text)
	for i, c := range text.Text {
		valid = valid && (c == '_' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || i > 0 && c >= '0' && c <= '9')
	}
	if valid {
		return nil
	}
	shown := value.Repr(name)
	if name.Type() != "str" {
		shown = "'" + value.Text(name) + "' of type '" + name.Type() + "'"
	}
	return value.Problemf(value.PosOf(name), "Invalid variable name %s.", shown).
		WithRemedy("Use letters, digits and underscores, and do not start with a digit.")
}
