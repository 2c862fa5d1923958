package check

import (
	"slices"
	"strings"

	"shevek/core/action"
	"shevek/core/module/argspec"
	"shevek/core/playbook"
	"shevek/core/template"
	"shevek/core/value"
)

// options looks for a misspelt option or choice in a task whose action is Shevek's own.
func (c *Checker) options(t *playbook.Task) {
	spec := c.specOf(t)
	if spec == nil {
		return
	}
	given := &value.Map{}
	for _, layer := range slices.Concat(t.DefaultsFor(t.Action), t.Args) {
		written, _ := layer.(*value.Map)
		for _, entry := range written.Entries() {
			if name := value.Text(entry.Key); name != value.RawParams && !template.IsTemplate(name) && !mayBeOmitted(entry.Value) {
				given.Put(entry.Key, entry.Value)
			}
		}
	}
	if err := spec.CheckNames(t.Written, given); err != nil {
		problem := value.AsProblem(err)
		if problem.Pos == nil {
			problem.Pos = t.ActionPos
		}
		c.mistake(problem)
	}
	for name, v := range given.All() {
		text, isText := v.(value.String)
		option := spec.Option(name)
		if !isText || option == nil || option.Type != "str" || slices.Contains(option.Choices, text.Text) || template.IsTemplate(text.Text) {
			continue
		}
		if _, isFlag := value.ParseBool(text); option.Choices != nil && !isFlag {
			c.mistake(value.Problemf(t.ActionPos, "The value of %s must be one of: %s.", name, strings.Join(option.Choices, ", ")).
				WithRemedy(value.DidYouMean(text.Text, option.Choices)))
		}
	}
}

func mayBeOmitted(v value.Value) bool {
	text, isText := v.(value.String)
	return isText && template.IsTemplate(text.Text) && strings.Contains(text.Text, "omit")
}

// specOf returns nil for an action that takes any option, or whose options the loader checks.
func (c *Checker) specOf(t *playbook.Task) *argspec.Spec {
	name := t.Action
	act, known := action.Lookup(name)
	if !known || t.External != nil || act.DefinesVariables || slices.Contains([]string{action.GatherFacts, "raw", "script", "validate_argument_spec"}, name) {
		return nil
	}
	if (name == "service" || name == "package") && writtenArgs(t).Has("use") {
		return nil
	}
	if _, known := c.specs[name]; !known {
		c.specs[name] = c.readSpec(name)
	}
	return c.specs[name]
}

// readSpec gives an action that hands its work to others their options too.
func (c *Checker) readSpec(name string) *argspec.Spec {
	names := []string{name}
	switch name {
	case "template":
		names = append(names, "copy")
	case "service":
		names = []string{"systemd_service", "sysvinit", name}
	case "package":
		for _, facts := range c.hosts {
			manager, _ := action.Catalog{}.Resolve(firstText(facts, "pkg_mgr"), nil)
			names = append(names, manager)
		}
	default:
		spec, _ := argspec.Parse(action.Doc(name)) // a test parses them all
		return spec
	}
	joined := &argspec.Spec{}
	for _, name := range names {
		if _, native := action.Lookup(name); !native {
			return nil
		}
		spec, _ := argspec.Parse(action.Doc(name))
		for _, option := range spec.Options {
			if joined.Option(option.Name) == nil {
				joined.Options = append(joined.Options, option)
			}
		}
	}
	return joined
}
