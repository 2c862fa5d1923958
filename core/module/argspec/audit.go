package argspec

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"shevek/core/value"
)

// Audit checks arguments against a spec that a user wrote, such as a role's, which maps
// names to options. Unlike Spec.Validate it returns every mistake, and changes nothing.
// secrets are the values of the options that are marked no_log.
func Audit(options, args *value.Map) (mistakes []string, secrets []value.Value) {
	a := &audit{strays: map[string]bool{}}
	a.level(options, nil, args, nil)
	if len(a.strays) > 0 {
		a.mistakes = append(a.mistakes, fmt.Sprintf("%s. Supported parameters include: %s.",
			strings.Join(slices.Sorted(maps.Keys(a.strays)), ", "), a.supported))
	}
	return a.mistakes, a.secrets
}

type audit struct {
	mistakes  []string
	secrets   []value.Value
	strays    map[string]bool // the arguments that no option takes, by path
	supported string          // the options beside the first of them
}

// level checks one mapping. parent is the option that holds it, and path leads to it.
func (a *audit) level(options, parent, given *value.Map, path []string) {
	note := func(err error) {
		if err == nil {
			return
		}
		text := value.AsProblem(err).Summary
		if len(path) > 0 {
			text += " found in " + strings.Join(path, " -> ")
		}
		a.mistakes = append(a.mistakes, text)
	}
	r, err := parseRules(parent)
	note(err)
	args := given.Clone()
	var list []Option
	for name, v := range options.All() {
		written, _ := v.(*value.Map)
		o := userOption(name, written)
		a.take(o, given, args)
		list = append(list, o)
	}
	a.noteStrays(&Spec{Options: list}, given, path)
	note((&Spec{rules: rules{exclusive: r.exclusive}}).checkPresence(args))
	for _, o := range list {
		if o.Default != nil && !args.Has(o.Name) {
			args.Set(o.Name, o.Default)
		}
	}
	note((&Spec{Options: list}).checkPresence(args))
	var checked []Option
	for _, o := range list {
		if v, ok := args.Get(o.Name); ok && (!value.IsNull(v) || o.Required || o.Default != nil) {
			v, err := o.convertForUser(v)
			note(err)
			if err == nil {
				args.Set(o.Name, v)
				checked = append(checked, o)
			}
		}
	}
	for _, o := range checked {
		v, _ := args.Get(o.Name)
		if o.Choices != nil {
			_, err := o.choose(v)
			note(err)
		}
	}
	for _, one := range []rules{{together: r.together}, {oneOf: r.oneOf}, {conditional: r.conditional}, {by: r.by}} {
		note(one.checkRequired(args))
	}
	for _, o := range checked {
		written, _ := Get(options, o.Name).(*value.Map)
		inner, nests := Get(written, "options").(*value.Map)
		for _, item := range value.Items(Get(args, o.Name)) {
			if m, ok := item.(*value.Map); ok && nests {
				a.level(inner, written, m, append(slices.Clip(path), o.Name))
			}
		}
	}
}

// take puts in args what is given under an alias of o, and notes o's value if that is a secret.
func (a *audit) take(o Option, given, args *value.Map) {
	for _, alias := range o.Aliases {
		if v, ok := given.Get(alias); ok {
			args.Set(o.Name, v)
		}
	}
	if v, ok := args.Get(o.Name); ok && o.NoLog {
		a.secrets = append(a.secrets, v)
	}
}

func userOption(name string, written *value.Map) Option {
	o := Option{
		Name: name, Type: Text(written, "type"), Elements: Text(written, "elements"), Aliases: value.Texts(Get(written, "aliases")),
		Choices: value.Texts(Get(written, "choices")), Default: Get(written, "default"), Required: value.Truth(Get(written, "required")),
		NoLog: value.Truth(Get(written, "no_log")),
	}
	if described, ok := Get(written, "choices").(*value.Map); ok {
		o.Choices = described.Names()
	}
	if o.Type == "" {
		o.Type = "str"
	}
	return o
}

func (a *audit) noteStrays(spec *Spec, given *value.Map, path []string) {
	for name := range given.All() {
		if spec.Option(name) != nil {
			continue
		}
		if len(a.strays) == 0 {
			a.supported, _ = spec.supported()
		}
		a.strays[strings.Join(append(slices.Clip(path), name), ".")] = true
	}
}

// convertForUser is convert without the choices, for an option whose types are not yet checked.
func (o Option) convertForUser(v value.Value) (value.Value, error) {
	o.Choices = nil
	if converter(o.Type) == nil || o.Elements != "" && converter(o.Elements) == nil {
		return nil, fmt.Errorf("argument '%s' has a type that does not exist: %s %s", o.Name, o.Type, o.Elements)
	}
	return o.convert(v)
}
