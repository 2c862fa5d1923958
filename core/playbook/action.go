package playbook

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"

	"shevek/core/template"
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
	b.observeKeywords(f)
	keywords := slices.Clone(f.asked)
	keys = append(keys, f.rest()...)
	switch {
	case len(keys) == 0:
		f.fail(nil, "no module/action detected in task.")
		return
	case len(keys) > 1:
		conflict := f.fail(nil, "conflicting action statements: %s, %s", keys[0], keys[1])
		for _, key := range keys {
			if known, _ := b.Actions.Known(ShortName(key)); !known && !isStructural(ShortName(key)) {
				conflict.WithRemedy(strings.TrimSpace("'" + key + "' is neither a keyword nor a module. " + value.DidYouMean(key, keywords)))
			}
		}
		return
	}
	var args []value.Value
	if given := f.take(keys[0]); given != nil {
		args = append(args, given)
	}
	name := value.Str(keys[0])
	t.ActionPos = f.m.KeyPos(keys[0])
	if keys[0] == "action" || keys[0] == "local_action" {
		name, args = splitAction(args[0])
	}
	if keys[0] == "local_action" {
		t.Keywords[DelegateTo] = value.Str("localhost")
	}
	t.Written = name.Text
	if template.IsTemplate(name.Text) {
		t.Templated = &TemplatedAction{Name: name, args: args}
	} else if err := b.bind(t, args); err != nil && f.err == nil {
		f.err = err
	}
}

// Bind returns a task of play whose action was a template, with the action that this gave.
func (l *Loader) Bind(play *Play, t *Task, name string) (*Task, error) {
	bound := *t
	bound.Written = name
	bound.Templated = nil
	bound.Args = slices.Clip(t.Args)
	err := (&builder{Loader: l, play: play}).bind(&bound, t.Templated.args)
	if err != nil && errors.Is(err, ErrUnknownAction) || isStructural(bound.Action) {
		return nil, value.Problemf(nil, "Cannot resolve '%s' to an action or module.", name)
	} else if err != nil {
		return nil, err
	}
	return &bound, nil
}

// bind finds the action that t.Written means, and reads args as that takes them.
func (b *builder) bind(t *Task, args []value.Value) *value.Problem {
	t.Action, t.External = b.findAction(t.Written, t.Collections)
	if t.External != nil {
		if err := b.vet(t); err != nil {
			return err
		}
	}
	if err := b.checkAllowed(t); err != nil {
		return err
	}
	_, freeForm := b.Actions.Known(t.Action)
	if t.Action != "" {
		for _, layer := range args {
			if err := readArgs(t, layer, freeForm); err != nil {
				return err
			}
		}
		return checkReserved(t)
	}
	t.Args = append(t.Args, args...) // for the Observer
	remedy := value.DidYouMean(ShortName(t.Written), append(b.Actions.Names(), Meta, IncludeTasks, IncludeRole, importTasks, importRole))
	return &value.Problem{
		Summary: "couldn't resolve module/action '" + t.Written + "'. It is misspelt, or its collection is not installed.",
		Remedy:  strings.TrimSpace(remedy + " " + seeLimits), Pos: t.Pos, Err: ErrUnknownAction,
	}
}

// checkReserved refuses the names in which Ansible passes its own settings to a module.
func checkReserved(t *Task) *value.Problem {
	for _, layer := range t.Args {
		args, _ := layer.(*value.Map)
		for name := range args.All() {
			if strings.HasPrefix(name, "_ansible_") {
				return &value.Problem{
					Summary: "The parameter '" + name + "' of '" + t.Written + "' starts with '_ansible_', which is reserved for internal use only.",
					Remedy:  "Rename it.", Pos: cmp.Or(args.KeyPos(name), t.Pos), Err: ErrMeaning,
				}
			}
		}
	}
	return nil
}

// splitAction reads `NAME ARGS`, or a mapping that has that under the key module.
func splitAction(v value.Value) (name value.String, args []value.Value) {
	m, isMap := v.(*value.Map)
	if isMap {
		v, _ = m.Get("module")
	}
	name, _ = v.(value.String)
	name.Text = strings.TrimSpace(name.Text)
	rest := name
	end := firstWordEnd(name.Text)
	rest.Text = strings.TrimSpace(name.Text[end:])
	name.Text = name.Text[:end]
	if !isMap {
		return name, []value.Value{rest}
	}
	m = m.Clone()
	m.Delete("module")
	nested, _ := m.Get("args")
	m.Delete("args")
	args = []value.Value{m, rest}
	if !value.IsNull(nested) {
		args = append(args, nested)
	}
	return name, args
}

// firstWordEnd returns the index of the first space that is outside any template.
func firstWordEnd(text string) int {
	depth := 0
	for i, c := range text {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case depth <= 0 && unicode.IsSpace(c):
			return i
		}
	}
	return len(text)
}

// isCommandOption says which key=value words in a free-form command are options.
func isCommandOption(key string) bool {
	return slices.Contains([]string{"chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"}, key)
}

// readArgs adds args to those of t.
func readArgs(t *Task, args value.Value, freeForm bool) *value.Problem {
	switch args := args.(type) {
	case *value.Map:
		t.Args = append(t.Args, args)
	case value.String:
		var isOption func(string) bool
		if freeForm {
			isOption = isCommandOption
		}
		parsed, err := value.ParseKeyValues(args, isOption)
		if err != nil {
			return value.Problemf(cmp.Or(args.Pos, t.Pos), "%s", value.AsProblem(err).Summary).WithRemedy(value.AsProblem(err).Remedy)
		}
		// Loose text that is a template stands for a whole mapping of arguments.
		takesText := freeForm || takesName(t.Action) || t.External != nil && t.External.TakesRaw
		if loose, ok := parsed.Get(value.RawParams); ok && !takesText && strings.HasPrefix(value.Text(loose), "{{") {
			parsed.Delete(value.RawParams)
			// It outranks another template, and no argument that is written out.
			at := slices.IndexFunc(t.Args, func(layer value.Value) bool { return layer.Type() == "dict" })
			if at < 0 {
				at = len(t.Args)
			}
			t.Args = slices.Insert(slices.Clone(t.Args), at, loose)
		}
		t.Args = append(t.Args, parsed)
	default:
		return value.Problemf(t.ActionPos, "The arguments of '%s' must be a mapping or a string, not a %s.", t.Written, args.Type())
	}
	return nil
}

// takesName is true for the actions whose loose text names a file, or what to do.
func takesName(action string) bool { return isStructural(action) || action == "include_vars" }
