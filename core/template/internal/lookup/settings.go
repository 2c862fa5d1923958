package lookup

import (
	"strings"

	"shevek/core/python"
	"shevek/core/template/internal/py"
	"shevek/core/value"
)

func env(c Call) []Value {
	fallback := py.Or(py.Given(c.Take("default")), py.Str(""))
	return py.Map(c.Positional, func(term Value) Value {
		name := py.Text(py.Index(value.Strs(py.Fields(py.AsString(term))), py.Int(0)))
		if text, ok := python.LookupEnv(c.Env.Environ(), name); ok {
			return py.Str(text)
		}
		if _, undefined := fallback.(*py.Marker); undefined {
			return py.Undefined("The environment variable %s is not set.", py.Str(name))
		}
		return fallback
	})
}

func variables(c Call) []Value {
	fallback := c.options().get("default")
	return py.Map(c.Positional, func(term Value) Value {
		if !py.IsString(term) {
			py.Fail("Variable name must be 'str' not '%s'.", term.Type())
		}
		if found := py.Or(c.Env.Variable(py.Text(term)), fallback); found != nil {
			return found
		}
		m := py.Undefined("No variable named %s was found.", term)
		m.Name = py.Text(term)
		return m
	})
}

func identifier(term Value) string {
	if !py.IsString(term) {
		py.Fail("Invalid setting identifier, %s is not a string", term)
	}
	return py.Text(term)
}

func variableNames(c Call) (found []Value) {
	names := c.Env.VariableNames()
	for _, term := range c.Positional {
		pattern := py.Must(c.Env.Regexes().Compile(identifier(term), 0))
		for _, name := range names {
			if py.Must(pattern.Matches(name)) {
				found = append(found, py.Str(name))
			}
		}
	}
	return found
}

func hostNames(c Call) []Value {
	return value.Strs(c.Env.MatchHosts(strings.Join(py.Map(spread(c.Positional), py.Text), ","))).Items
}

func config(c Call) (found []Value) {
	o := c.options()
	prefix := ""
	kind := o.text("plugin_type", "")
	plugin := o.text("plugin_name", "")
	missing := o.text("on_missing", "error")
	switch {
	case (kind == "") != (plugin == ""):
		py.Fail("Both plugin_type and plugin_name are required, cannot use one without the other.")
	case missing != "error" && missing != "warn" && missing != "skip":
		py.Fail("on_missing must be error, warn or skip, not %s", py.Str(missing))
	case kind != "":
		prefix = kind + "/" + strings.TrimPrefix(plugin, "ansible.builtin.") + "/"
	}
	for _, term := range c.Positional {
		switch v, origin, ok := c.Env.Setting(prefix + identifier(term)); {
		case ok && o.flag("show_origin", false):
			found = append(found, py.Tuple(v, py.Str(origin)))
		case ok:
			found = append(found, v)
		case missing == "error":
			py.Fail("No config definition exists for %s.", term)
		case missing == "warn":
			c.Env.Warn("Skipping, did not find setting %s.", term)
		}
	}
	return found
}
