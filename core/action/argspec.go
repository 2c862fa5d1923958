package action

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"shevek/core/inventory"
	"shevek/core/module/argspec"
	"shevek/core/template"
	"shevek/core/value"
)

// runValidateArguments checks the host's variables, and any arguments given beside them,
// against a spec of the user's.
func runValidateArguments(_ context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	if !o.Has("argument_spec") {
		return Result{}, value.Problemf(nil, `"argument_spec" arg is required in args: %s`, value.Repr(c.Args))
	}
	for name, v := range o.All() {
		if name != "argument_spec" && name != "provided_arguments" && name != "validate_args_context" {
			return refusalf("Invalid options for validate_argument_spec: %s", name)
		} else if _, ok := v.(*value.Map); !ok {
			return Result{}, value.Problemf(nil, "Incorrect type for %s, expected dict and got <class '%s'>", name, v.Type())
		}
	}
	spec := o.given("argument_spec").(*value.Map)
	args := &value.Map{}
	for name := range spec.All() {
		written, defined := c.Vars.Lookup(name)
		if !defined {
			continue
		}
		v, err := c.Scope.Resolve(written)
		if err == nil {
			args.Set(name, v)
		} else if !errors.Is(err, template.ErrOmitted) {
			return Result{}, err
		}
	}
	provided, _ := o.given("provided_arguments").(*value.Map)
	data := value.NewMap(4).Set("validate_args_context", cmp.Or(o.given("validate_args_context"), value.Value(&value.Map{})))
	mistakes, secrets := argspec.Audit(spec, inventory.Merge([]*value.Map{args, provided}, c.MergeMaps))
	value.AddSecrets(c.Reader.Secrets, value.NewList(secrets...))
	if len(mistakes) == 0 {
		return Result{Data: data.Set("msg", value.Str("The arg spec validation passed"))}, nil
	}
	return failure(data.Set("msg", value.Str("Validation of arguments failed:\n"+strings.Join(mistakes, "\n"))).
		Set("argument_spec_data", spec).Set("argument_errors", value.Strs(mistakes))), nil
}
