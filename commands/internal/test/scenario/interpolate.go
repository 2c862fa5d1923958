package scenario

import (
	"strings"

	"shevek/core/python"
	"shevek/core/secret"
	"shevek/core/system"
	"shevek/core/value"
)

var placeholder = value.LazyRegexp(`\$(?:\$|([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?:(:?-)([^}]*))?\})`)

var secretName = value.LazyRegexp(`(?i)` + secret.Words + `|_key$`)

// interpolate fills in $NAME, ${NAME}, ${NAME-DEFAULT} and ${NAME:-DEFAULT}. A default may be $NAME, and $$ is a dollar.
func interpolate(text string, environ []string) string {
	return placeholder().ReplaceAllStringFunc(text, func(written string) string {
		if written == "$$" {
			return "$"
		}
		parts := placeholder().FindStringSubmatch(written)
		found, isSet := python.LookupEnv(environ, parts[1]+parts[2])
		if parts[3] == "" || found != "" || isSet && parts[3] == "-" {
			return found
		}
		if other, isVariable := strings.CutPrefix(parts[4], "$"); isVariable {
			found, _ = python.LookupEnv(environ, other)
			return found
		}
		return parts[4]
	})
}

// readInterpolated reads a file of Molecule's. Errors quote it as it is written, because the
// environment may hold secrets. A variable whose name suggests one is given to secrets.
func readInterpolated(file string, environ []string, secrets *secret.Set) (value.Value, error) {
	src, err := value.Reader{}.Open(file)
	if err != nil {
		return nil, err
	}
	written := src.Text
	for _, parts := range placeholder().FindAllStringSubmatch(written, -1) {
		for _, name := range []string{parts[1] + parts[2], strings.TrimPrefix(parts[4], "$")} {
			if text, isSet := python.LookupEnv(environ, name); isSet && secretName().MatchString(name) && name != "PWD" {
				secrets.Add(text)
			}
		}
	}
	src.Text = interpolate(written, environ)
	data, err := value.Reader{}.YAML(src)
	src.Text = written
	return data, err
}

// WithEnv returns environ with some KEY=value entries in place of its own.
func WithEnv(environ []string, entries ...string) []string { return system.MergeEnv(environ, entries) }

func envEntries(m *value.Map) (entries []string) {
	for _, e := range m.Entries() {
		entries = append(entries, value.Text(e.Key)+"="+value.Text(e.Value))
	}
	return entries
}
