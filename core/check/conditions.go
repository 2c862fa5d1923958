package check

import (
	"cmp"
	"strings"

	"shevek/core/config"
	"shevek/core/playbook"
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

func mayBeBoolean(v value.Value) bool {
	switch v := v.(type) {
	case value.String:
		return template.IsTemplate(v.Text)
	case nil, value.Null, value.Bool:
		return true
	}
	return false
}

// noteType keeps the type of a variable for as long as all its definitions agree that it is no boolean.
func (c *Checker) noteType(name string, v value.Value) {
	kind := v.Type()
	if mayBeBoolean(v) {
		kind = "bool"
	}
	if c.types[name] != "bool" {
		c.types[name] = kind
	}
	if _, isVaulted := v.(*value.Encrypted); !isVaulted && !value.Truth(v) {
		c.empty.add(name)
	}
}

// noteLoop keeps what a task loops over, with which its conditions are evaluated.
func (c *Checker) noteLoop(t *playbook.Task) {
	if t.Loop == nil {
		return
	}
	for _, written := range t.When {
		c.loops[written] = value.Repr(t.Loop.Items)
	}
	if t.Loop.Var != nil {
		c.noteType(value.Text(t.Loop.Var), value.Null{})
	}
}

// definitions implements template.Definitions for one conditional.
type definitions struct {
	*Checker
	loop string
}

func (d definitions) TypeOf(name string) string { return d.types[name] }

func (d definitions) IsFlag(name, key string) bool { return d.flags[key] && !d.registered[name] }

// IsFilled is true of what the task loops over, since no item means no test.
func (d definitions) IsFilled(name string) bool {
	return !d.empty[name] || strings.Contains(d.loop, name)
}

// judgeConditions reports the conditionals that ansible-core refuses from 2.19 on.
func (c *Checker) judgeConditions() {
	for cond := range c.conditions {
		var part string
		switch written := cond.written.(type) {
		case value.Bool:
		case value.String:
			part = c.run.Templates.NonBoolean(written, definitions{c, c.loops[written]})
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
