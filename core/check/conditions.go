package check

import (
	"cmp"
	"strings"

	"shevek/core/config"
	"shevek/core/template"
	"shevek/core/value"
)

// condition is a conditional, which is judged once all variables are known.
type condition struct {
	written   value.Value
	at        *value.Pos
	elsewhere bool
}

func (c *Checker) noteConditions(v value.Value, at *value.Pos) {
	if value.IsNull(v) {
		return
	}
	for _, written := range value.Items(v) {
		c.conditions.add(condition{written, cmp.Or(value.PosOf(written), at), c.elsewhere})
	}
}

// noteType keeps the type of a variable for as long as all its definitions agree that it is no boolean.
func (c *Checker) noteType(name string, v value.Value) {
	kind := v.Type()
	if text, isText := v.(value.String); isText && template.IsTemplate(text.Text) || value.IsNull(v) {
		kind = "bool" // it may be
	}
	if c.types[name] != "bool" {
		c.types[name] = kind
	}
}

// judgeConditions reports the conditionals that ansible-core refuses from 2.19 on.
func (c *Checker) judgeConditions() {
	for cond := range c.conditions {
		var part string
		switch written := cond.written.(type) {
		case value.Bool:
		case value.String:
			part = c.run.Templates.NonBoolean(written, func(name string) string { return c.types[name] })
			if strings.TrimSpace(written.Text) == "" {
				part = "nothing"
			}
		default:
			part = "a value of the type " + written.Type()
		}
		if part == "" {
			continue
		}
		problem := value.Problemf(cond.at, "A conditional must give a boolean, but this one can give %s.", part).
			WithRemedy("Compare it with something, or end it with '| bool' for a yes or no, or with 'is truthy'.")
		if cond.elsewhere || c.run.Config.Bool(config.AllowBrokenConditionals) {
			c.skip(problem)
		} else {
			c.Fail(problem)
		}
	}
}
