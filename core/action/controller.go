package action

import (
	"cmp"
	"context"
	"errors"

	"shevek/core/template"
	"shevek/core/value"
	"shevek/core/vars"
)

func runDebug(c *Call, o options) (Result, error) {
	if wanted, _ := o.given("verbosity").(value.Int); wanted.Float() > float64(c.Verbosity) {
		return Result{Skipped: true, Data: value.NewMap(1).Set("skipped_reason", value.Str("Verbosity threshold not met."))}, nil
	}
	// Validation keeps neither a null msg nor the trust and place of var.
	asked, _ := c.Args.Get("var")
	if value.IsNull(asked) {
		msg, given := c.Args.Get("msg")
		if !given {
			msg = o.given("msg")
		}
		return Result{AlwaysShown: true, Data: withMsg(msg)}, nil
	}
	expression, ok := asked.(value.String)
	if !ok {
		return refusalf("argument 'var' is of type %s, and must be an expression in a string", asked.Type())
	}
	shown, warning, err := c.Scope.PreviewExpression(expression)
	if errors.Is(err, template.ErrOmitted) {
		shown = value.Str("<<Omit>>")
	} else if err != nil {
		return Result{}, value.Because(err, expression.Pos, "Error while resolving `var` expression.")
	}
	if warning != nil {
		c.Warn(warning)
	}
	return Result{AlwaysShown: true, Data: value.NewMap(1).Set(expression.Text, shown)}, nil
}

func runFail(_ *Call, o options) (Result, error) { return failure(withMsg(o.given("msg"))), nil }

func runAssert(c *Call, o options) (Result, error) {
	that, _ := c.Args.Get("that")
	if text, ok := that.(value.String); ok && template.IsTemplate(text.Text) {
		if resolved, err := c.Scope.Conditions(text); err == nil && resolved.Type() == "list" {
			that = resolved
		}
	}
	conditions := []value.Value{that}
	if list, ok := that.(*value.List); ok {
		conditions = list.Items
	}
	for _, condition := range conditions {
		holds, err := c.Scope.Condition(condition)
		if err != nil {
			return Result{}, err
		}
		if !holds {
			r := failure(value.NewMap(3).Set("evaluated_to", value.Bool(false)).Set("assertion", untrusted(condition)).Set("msg", o.given("fail_msg")))
			r.AlwaysShown = !o.flag("quiet")
			return r, nil
		}
	}
	return Result{AlwaysShown: !o.flag("quiet"), Data: withMsg(o.given("success_msg"))}, nil
}

// untrusted keeps a condition that is quoted in a result from being evaluated again.
func untrusted(v value.Value) value.Value {
	if text, ok := v.(value.String); ok {
		text.Marks &^= value.Trusted
		return text
	}
	return v
}

func runSetFact(_ context.Context, c *Call) (Result, error) {
	written := options{c.Args}.given("cacheable")
	cacheable, ok := value.ParseBool(written)
	if written != nil && !ok {
		return Result{}, value.Problemf(nil, "The value '%s' is not a valid boolean. Valid booleans include: true, false, yes, no, on, off, 1, 0", value.Text(written))
	}
	c.Args.Delete("cacheable")
	if c.Args.Len() == 0 {
		return refusalf("No key/value pairs provided, at least one is required for this action to succeed")
	}
	for _, e := range c.Args.Entries() {
		if problem := vars.CheckName(e.Key); problem != nil {
			return Result{}, problem
		}
	}
	r := Result{Data: value.NewMap(1).Set("ansible_facts", c.Args), Variables: c.Args}
	if cacheable {
		r.Facts = c.Args
	}
	return r, nil
}

func runRaw(ctx context.Context, c *Call) (Result, error) {
	o := options{c.Args}
	for name := range o.All() {
		if name != value.RawParams && name != "executable" && name != "cmd" {
			return refusalf("Unsupported parameters for (raw) module: %s. Supported parameters include: executable.", name)
		}
	}
	if c.Check {
		return Result{Skipped: true, Data: &value.Map{}}, nil
	}
	if env, err := c.Node.Environment(); len(env) > 0 || err != nil {
		c.Warn(value.Problemf(nil, "raw module does not support the environment keyword"))
	}
	return c.raw(ctx, cmp.Or(o.text(value.RawParams), o.text("cmd")), o.text("executable"))
}

func (c *Call) raw(ctx context.Context, line, executable string) (Result, error) {
	out, err := c.Node.Raw(ctx, line, executable)
	if err != nil {
		return Result{}, err
	}
	r := Result{Data: value.NewMap(6).Set("rc", value.NewInt(out.Status)).
		Set("stdout", value.Str(out.Stdout)).Set("stdout_lines", value.Strs(value.SplitLines(out.Stdout))).
		Set("stderr", value.Str(out.Stderr)).Set("stderr_lines", value.Strs(value.SplitLines(out.Stderr)))}
	if out.Status != 0 {
		r = failure(r.Data.Set("msg", value.Str("non-zero return code")))
	}
	r.Changed = true
	return r, nil
}
