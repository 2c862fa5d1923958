package argspec

import (
	"slices"
	"strings"

	"shevek/core/value"
)

// rules are a spec's demands on which options go together, under the names and in
// the forms that an Ansible module gives them to AnsibleModule.
type rules struct {
	exclusive, together, oneOf [][]string
	conditional                []requiredIf
	by                         *value.Map
}

// requiredIf is written [option, value, [needed...]], with a final true if one of
// the needed is enough.
type requiredIf struct {
	option string
	is     value.Value
	needs  []string
	anyOne bool
}

// parseRules leaves out a rule that is malformed, and says so.
func parseRules(doc *value.Map) (r rules, err error) {
	groups := func(key string) (all [][]string) {
		for _, group := range value.Items(Get(doc, key)) {
			all = append(all, value.Texts(group))
		}
		return all
	}
	r.exclusive = groups("mutually_exclusive")
	r.together = groups("required_together")
	r.oneOf = groups("required_one_of")
	for _, rule := range value.Items(Get(doc, "required_if")) {
		parts := value.Items(rule)
		if len(parts) < 3 {
			err = value.Problemf(nil, "each item of required_if must be [option, value, [needed options]], got: %s", value.Repr(rule))
			continue
		}
		r.conditional = append(r.conditional, requiredIf{value.Text(parts[0]), parts[1], value.Texts(parts[2]), len(parts) > 3 && value.Truth(parts[3])})
	}
	r.by, _ = Get(doc, "required_by").(*value.Map)
	return r, err
}

// checkRequired applies all but exclusive, to arguments that have their defaults.
func (r rules) checkRequired(args *value.Map) error {
	lacking := func(names []string) []string { return slices.DeleteFunc(slices.Clone(names), args.Has) }
	for _, group := range r.together {
		if n := len(lacking(group)); n > 0 && n < len(group) {
			return value.Problemf(nil, "parameters are required together: %s", strings.Join(group, ", "))
		}
	}
	for _, group := range r.oneOf {
		if !slices.ContainsFunc(group, args.Has) {
			return value.Problemf(nil, "one of the following is required: %s", strings.Join(group, ", "))
		}
	}
	for _, rule := range r.conditional {
		given := Get(args, rule.option)
		missing := lacking(rule.needs)
		if given == nil || !value.Equal(given, rule.is) || len(missing) == 0 || rule.anyOne && len(missing) < len(rule.needs) {
			continue
		}
		amount := "all"
		if rule.anyOne {
			amount = "any"
		}
		return value.Problemf(nil, "%s is %s but %s of the following are missing: %s", rule.option, value.Text(rule.is), amount, strings.Join(missing, ", "))
	}
	for option, needs := range r.by.All() {
		missing := slices.DeleteFunc(value.Texts(needs), func(name string) bool { return Get(args, name) != nil })
		if Get(args, option) != nil && len(missing) > 0 {
			return value.Problemf(nil, "missing parameter(s) required by '%s': %s", option, strings.Join(missing, ", "))
		}
	}
	return nil
}
