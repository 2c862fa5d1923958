package playbook

import (
	"slices"
	"strings"
	"unicode"

	"shevek/core/value"
)

func isStructural(action string) bool {
	return slices.Contains([]string{Meta, IncludeTasks, IncludeRole, importTasks, importRole}, action)
}

// readAction finds a task's action among the keys that are not keywords, and reads
// its arguments. Every keyword must have been taken from f.
func (b *builder) readAction(f *fields, t *Task) {
	if args := f.take("args"); args != nil {
		t.Args = append(t.Args, args)
	}
	var keys []string
	for _, key := range []string{"action", "local_action"} {
		if f.take(key) != nil {
			keys = append(keys, key)
		}
	}
	keywords := slices.Clone(f.asked)
	switch keys = append(keys, f.rest()...); {
	case len(keys) == 0:
		f.fail(nil, "no module/action detected in task.")
		return
	case len(keys) > 1:
		conflict := f.fail(nil, "conflicting action statements: %s, %s", keys[0], keys[1])
		for _, key := range keys {
			if known, _ := b.Actions.Known(ShortName(key)); !known && !isStructural(ShortName(key)) {
				conflict.Remedy = strings.TrimSpace("'" + key + "' is neither a keyword nor a module. " + value.DidYouMean(key, keywords))
			}
		}
		return
	}
	args := f.take(keys[0])
	t.Written, t.ActionPos = keys[0], f.m.KeyPos(keys[0])
	if keys[0] == "action" || keys[0] == "local_action" {
		t.Written, args = splitAction(args)
	}
	if keys[0] == "local_action" {
		t.Keywords[DelegateTo] = value.Str("localhost")
	}
	t.Action = ShortName(t.Written)
	if err := b.checkAction(t); err != nil && f.err == nil {
		f.err = err
	}
	b.readArgs(f, t, args)
}

// splitAction reads `NAME ARGS` or a mapping with the key module.
func splitAction(v value.Value) (name string, args value.Value) {
	if m, ok := v.(*value.Map); ok {
		module, _ := m.Get("module")
		m = m.Clone()
		m.Delete("module")
		return strings.TrimSpace(value.Text(module)), m
	}
	text, _ := v.(value.String)
	name, text.Text = strings.TrimSpace(text.Text), ""
	if at := strings.IndexFunc(name, unicode.IsSpace); at >= 0 {
		name, text.Text = name[:at], strings.TrimSpace(name[at:])
	}
	return name, text
}

func (b *builder) checkAction(t *Task) *value.Problem {
	if !strings.HasPrefix(t.Written, "ansible.builtin.") {
		dirs := []string{b.play.Dir}
		for role := t.Role; role != nil; role = role.Parent {
			dirs = append(dirs, role.Path)
		}
		for _, role := range slices.Concat(b.play.Roles, b.imported.Roles) { // a role lends its modules to the play
			dirs = append(dirs, role.Path)
		}
		for _, dir := range dirs {
			if path := b.pluginsIn(dir)[t.Action]; path != "" {
				return value.Problemf(t.Pos, "The action '%s' is defined by %s, and modules and plugins of your own are not supported.", t.Written, path).
					WithRemedy(seeLimits)
			}
		}
	}
	if known, _ := b.Actions.Known(t.Action); known || isStructural(t.Action) {
		return nil
	}
	remedy := value.DidYouMean(t.Action, append(b.Actions.Names(), Meta, IncludeTasks, IncludeRole, importTasks, importRole))
	return &value.Problem{
		Summary: "couldn't resolve module/action '" + t.Written + "'. It is misspelt, or Shevek does not have it.",
		Remedy:  strings.TrimSpace(remedy + " " + seeLimits), Pos: t.Pos, Err: ErrUnknownAction,
	}
}

// isCommandOption says which key=value words in a free-form command are options.
func isCommandOption(key string) bool {
	return slices.Contains([]string{"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}, key)
}

func (b *builder) readArgs(f *fields, t *Task, args value.Value) {
	switch args := args.(type) {
	case nil:
	case *value.Map:
		t.Args = append(t.Args, args)
	case value.String:
		var isOption func(string) bool
		_, freeForm := b.Actions.Known(t.Action)
		if freeForm {
			isOption = isCommandOption
		}
		parsed, err := value.ParseKeyValues(args, isOption)
		if err != nil {
			f.fail(args.Pos, "%s", value.AsProblem(err).Summary).WithRemedy(value.AsProblem(err).Remedy)
			return
		}
		// Loose text that is a template stands for a whole mapping of arguments.
		if loose, ok := parsed.Get(value.RawParams); ok && !freeForm && !isStructural(t.Action) && strings.HasPrefix(value.Text(loose), "{{") {
			parsed.Delete(value.RawParams)
			t.Args = append(t.Args, loose)
		}
		t.Args = append(t.Args, parsed)
	default:
		f.fail(t.ActionPos, "The arguments of '%s' must be a mapping or a string, not a %s.", t.Written, args.Type())
	}
}
