package check

import (
	"errors"
	"path/filepath"
	"slices"

	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// includeKey is equal for includes that load the same.
type includeKey struct {
	playDir, role, from, args string
	elsewhere                 bool
}

// steps follows the dynamic includes among steps.
func (c *Checker) steps(play *playbook.Play, steps []playbook.Step) {
	for _, step := range steps {
		switch step := step.(type) {
		case *playbook.Block:
			c.steps(play, slices.Concat(step.Tasks, step.Rescue, step.Always))
		case *playbook.Task:
			back := c.goElsewhere(c.excludesHosts(step.When))
			switch step.Action {
			case playbook.IncludeTasks:
				c.includeTasks(play, step)
			case playbook.IncludeRole:
				c.includeRole(play, step)
			}
			back()
		}
	}
}

func (c *Checker) handlers(play *playbook.Play, handlers []*playbook.Task) {
	for _, handler := range handlers {
		if handler.Enclosing == nil {
			c.steps(play, []playbook.Step{handler})
		} else if handler.OpensGroup {
			c.steps(play, []playbook.Step{handler.Enclosing})
		}
	}
}

// writtenArgs merges those of a task's arguments that are written as a mapping.
func writtenArgs(t *playbook.Task) *value.Map {
	args := &value.Map{}
	for _, layer := range t.Args {
		m, _ := layer.(*value.Map)
		args.Update(m)
	}
	return args
}

// firstText returns the first of the named options that is given, as text.
func firstText(args *value.Map, names ...string) string {
	for _, name := range names {
		if v, _ := args.Get(name); !value.IsNull(v) {
			return value.Text(v)
		}
	}
	return ""
}

// applied returns the apply option of an include alone, to which the checker adds what to load.
func applied(args *value.Map) *value.Map {
	kept := &value.Map{}
	if apply := value.Field[*value.Map](args, "apply"); apply != nil {
		kept.Set("apply", apply)
	}
	return kept
}

func (c *Checker) includeTasks(play *playbook.Play, t *playbook.Task) {
	args := writtenArgs(t)
	name := withFolders(firstText(args, value.RawParams, "file"), play, t.Role)
	files := []string{name}
	guessed := name == "" || template.IsTemplate(name)
	if guessed {
		files = matches(name, "tasks", foldersOf(play, t))
		if t.Role != nil {
			files = append(files, filesUnder(t.Role.Path+"/tasks")...)
		}
		files = slices.DeleteFunc(files, func(path string) bool { return !c.holdsTasks(path) })
		if len(files) == 0 {
			c.skip(value.Problemf(t.ActionPos, "The name of the included file is a template, and no file fits it."))
		}
	}
	for _, file := range files {
		back := c.goElsewhere(guessed && c.namesOtherSystem(file))
		c.follow(play, t, applied(args).Set("file", value.Str(file)), guessed)
		back()
	}
}

// holdsTasks tells a task file from the playbooks and variables that a name may also fit. It is true of
// a file that does not parse, so that loading it says why.
func (c *Checker) holdsTasks(path string) bool {
	if !isYAML(path) {
		return false
	}
	if _, known := c.taskFiles[path]; !known {
		data, err := c.loader.Data(path, nil)
		_, isList := data.(*value.List)
		c.taskFiles[path] = err != nil || isList && !holdsPlays(data)
	}
	return c.taskFiles[path]
}

func (c *Checker) includeRole(play *playbook.Play, t *playbook.Task) {
	args := writtenArgs(t)
	names, err := c.roleNames(play, t, firstText(args, "name", "role"))
	if err != nil {
		c.skip(value.Problemf(t.ActionPos, "The name of the included role is known only in a run."))
		c.hasUnknownRole = true
	}
	for _, name := range names {
		request := applied(args).Set("name", value.Str(name))
		for _, option := range []string{"tasks_from", "handlers_from"} {
			if file := firstText(args, option); file != "" && !template.IsTemplate(file) {
				request.Set(option, value.Str(file))
			}
		}
		if loaded := c.follow(play, t, request, false); len(loaded) > 0 && template.IsTemplate(firstText(args, "tasks_from")) {
			for _, file := range filesUnder(loaded[len(loaded)-1].Path + "/tasks") {
				if c.holdsTasks(file) {
					back := c.goElsewhere(c.namesOtherSystem(file))
					c.follow(play, t, request.Clone().Set("tasks_from", value.Str(file)), true)
					back()
				}
			}
		}
	}
}

// roleNames evaluates the name of an included role as that of an import is, for each item of a plain loop.
func (c *Checker) roleNames(play *playbook.Play, t *playbook.Task, name string) (names []string, err error) {
	if name == "" {
		return nil, errors.New("the arguments are a template")
	} else if !template.IsTemplate(name) {
		return []string{name}, nil
	}
	resolved, err := c.loader.Static(value.TrustedStr(name), play, &t.Context)
	if err == nil {
		return []string{value.Text(resolved)}, nil
	} else if t.Loop == nil || !slices.Contains([]string{"", "items", "list"}, t.Loop.Lookup) {
		return nil, err
	}
	items, err := c.loader.Static(t.Loop.Items, play, &t.Context)
	if err != nil {
		return nil, err
	}
	variable := "item"
	if t.Loop.Var != nil {
		variable = value.Text(t.Loop.Var)
	}
	for _, item := range value.Items(items) {
		within := t.Context
		within.Params = append(slices.Clip(within.Params), value.NewMap(1).Set(variable, item))
		if resolved, err = c.loader.Static(value.TrustedStr(name), play, &within); err != nil {
			return names, err
		}
		names = append(names, value.Text(resolved))
	}
	return names, nil
}

// follow looks into what an include would load with args, unless another include has loaded that, and
// returns the roles in it. A file that is guessed may be one that no run includes, and one that is
// missing may be made by an earlier task, so neither gives an error.
func (c *Checker) follow(play *playbook.Play, t *playbook.Task, args *value.Map, guessed bool) []*playbook.Role {
	key := includeKey{playDir: play.Dir, args: value.Repr(args), elsewhere: c.elsewhere}
	if t.Role != nil {
		key.role = t.Role.Path
	}
	if file := firstText(args, "file"); file != "" && !filepath.IsAbs(file) {
		key.from = t.Files[len(t.Files)-1]
	}
	if roles, known := c.followed[key]; known {
		return roles
	}
	// Files that may each include all the others would nest too deep.
	shallow := *t
	outer := *t.Outer
	outer.Files = []string{outer.Files[0], outer.Files[len(outer.Files)-1]}
	shallow.Outer = &outer
	c.includeElsewhere = c.elsewhere
	loaded, err := c.loader.Include(play, &shallow, args, nil, false)
	c.includeElsewhere = false
	if isMissing := errors.Is(err, playbook.ErrMissing) || errors.Is(err, playbook.ErrNoRoleFile); guessed || isMissing {
		c.hasUnknownRole = c.hasUnknownRole || isMissing && t.Action == playbook.IncludeRole
		c.skip(err)
	} else {
		c.mistake(err)
	}
	c.includedHandlers = append(c.includedHandlers, loaded.Handlers...)
	c.followed[key] = loaded.Roles
	c.steps(play, loaded.Steps)
	c.handlers(play, loaded.Handlers)
	return loaded.Roles
}
