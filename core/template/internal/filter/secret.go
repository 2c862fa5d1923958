package filter

import (
	"shevek/core/python"
	"shevek/core/secret"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func secretFilters() map[string]function {
	return map[string]function{"register_secret": registerSecret, "mask_secrets": maskSecrets}
}

func registerSecret(c Call, in Value) Value {
	action := py.StringOr(c.Bind("validation_action?")[0], "error")
	if action != "error" && action != "warn" && action != "ignore" {
		py.Fail("validation_action must be error, warn or ignore, not %s", python.Data(action))
	}
	fault := "Secret must be a string"
	if py.IsString(in) {
		if secret.CanMask(py.Text(in)) {
			c.Env.AddSecret(in)
			return in
		}
		fault = "Secret must be at least 4 characters long after trimming whitespace"
	}
	switch action {
	case "error":
		py.Fail(fault)
	case "warn":
		c.Env.Warn(fault)
	}
	return in
}

func maskSecrets(c Call, in Value) Value {
	placeholder := py.StringOr(c.Bind("mask_placeholder?")[0], secret.Placeholder)
	c.Env.Volatile() // more may be secret next time
	return py.Str(c.Env.Secrets().Replace(py.AsString(in), placeholder))
}

// decoding wraps a filter that unpacks text, so that what it finds in a secret is secret.
func decoding(run function) function {
	return func(c Call, in Value) Value {
		out := run(c, in)
		if text, ok := in.(value.String); ok && c.Env.Secrets().Has(text.Text) {
			c.Env.AddSecret(out)
		}
		return out
	}
}
