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
	if c.specs[name] == nil {
		c.specs[name], _ = argspec.Parse(action.Doc(name)) // a test parses them all
		if name == "template" {                            // it hands the rest to copy
			shared, _ := argspec.Parse(action.Doc("copy"))
			c.specs[name].Options = append(c.specs[name].Options, shared.Options...)
		}
	}
	return c.specs[name]
}
