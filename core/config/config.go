// Package config holds the table of settings, and gives each its value from
// variables, the environment, ansible.cfg or its default.
package config

import (
	"fmt"
	"slices"
	"strings"

	"shevek/core/value"
)

// Config is the settings of one run. It does not change, and is safe for
// concurrent use.
type Config struct {
	File     string           // the configuration file in use, or ""
	Warnings []*value.Problem // about the search for the file

	environ []string
	env     map[string]string
	dir     string
	ini     iniFile
	values  map[string]Resolved
}

// Source is a kind of place that a value can come from, lowest precedence first.
type Source int

// The sources.
const (
	FromDefault Source = iota
	FromFile
	FromEnv
	FromKeyword // a play keyword or a flag
	FromVariable
)

// Origin is where a value came from.
type Origin struct {
	Source Source
	Name   string     // the section.key, environment variable or variable
	Pos    *value.Pos // the place in the file, if there is one
}

// String gives the origin as ansible-config dump does.
func (o Origin) String() string {
	switch o.Source {
	case FromFile:
		return o.Pos.Source.Name
	case FromEnv:
		return "env: " + o.Name
	case FromKeyword:
		return "keyword"
	case FromVariable:
		return "var: " + o.Name
	}
	return "default"
}

// describe names the origin for a message.
func (o Origin) describe() string {
	switch o.Source {
	case FromFile:
		section, key := SplitIniKey(o.Name)
		return fmt.Sprintf("'%s' in [%s]", key, section)
	case FromEnv:
		return "the environment variable " + o.Name
	case FromVariable:
		return "the variable " + o.Name
	}
	return "a keyword or flag"
}

// Resolved is the value of a setting, converted to its kind. An unset one is Null.
type Resolved struct {
	Value  value.Value
	Origin Origin
}

// Load reads the settings for a process with the given environment, as from
// os.Environ, and absolute working folder. A value of the wrong type is an error.
func Load(environ []string, dir string) (*Config, error) {
	c := newConfig(environ, dir)
	return c, c.load(c.findFile())
}

// LoadFile is Load with the given configuration file instead of a search.
func LoadFile(environ []string, dir, file string) (*Config, error) {
	c := newConfig(environ, dir)
	return c, c.load(c.ExpandPath(file, dir))
}

// Defaults returns the settings of an empty environment with no file.
func Defaults() *Config {
	c := newConfig(nil, "/")
	_ = c.load("") // only a user's values can be wrong
	return c
}

func newConfig(environ []string, dir string) *Config {
	c := &Config{dir: dir, environ: append([]string{}, environ...), env: make(map[string]string, len(environ))}
	for _, pair := range environ {
		name, text, _ := strings.Cut(pair, "=")
		c.env[name] = text
	}
	return c
}

// load resolves every setting. After an error the rest still have their values,
// and the faulty one its default, so that the error can be shown in the user's colours.
func (c *Config) load(file string) (err error) {
	c.File = file
	if file != "" {
		c.ini, err = readIniFile(file)
	}
	t := table()
	c.values = make(map[string]Resolved, len(t.rows))
	for _, s := range slices.Concat([]*Setting{t.byID[AnsibleHome.id()]}, t.rows) {
		given := c.lookup(s)
		r, problem := c.convert(s, given)
		if problem != nil {
			r, _ = c.convert(s, c.defaultOf(s))
			if emptyEnv := given.Origin.Source == FromEnv && !value.Truth(given.Value); err == nil && (!emptyEnv || s.choices != "") {
				err = problem
			}
		}
		c.values[s.ID()] = r
	}
	if file != "" {
		c.values["CONFIG_FILE"] = Resolved{Value: value.Str(file)}
	}
	return err
}

func (c *Config) warn(p *value.Problem) {
	if !slices.ContainsFunc(c.Warnings, func(old *value.Problem) bool { return old.Summary == p.Summary }) {
		c.Warnings = append(c.Warnings, p)
	}
}

// lookup returns the value that the environment, the file or the table gives, unconverted.
func (c *Config) lookup(s *Setting) Resolved {
	var r Resolved
	for key := range strings.FieldsSeq(s.ini) {
		if entry, ok := c.ini.get(SplitIniKey(key)); ok {
			r = Resolved{value.Str(entry.Value), Origin{FromFile, key, entry.Pos}}
		}
	}
	for name := range strings.FieldsSeq(s.env) {
		if text, ok := c.env[name]; ok && (text != "" || s.Kind != Boolean) { // an empty one must not turn off what the file says
			r = Resolved{value.Str(text), Origin{Source: FromEnv, Name: name}}
		}
	}
	if r.Value == nil {
		return c.defaultOf(s)
	}
	return r
}

func (c *Config) defaultOf(s *Setting) Resolved {
	if text, ok := s.Default.(value.String); ok && strings.HasPrefix(text.Text, home) {
		return Resolved{Value: value.Str(c.String(AnsibleHome) + text.Text[len(home):])}
	}
	return Resolved{Value: s.Default}
}

// DefaultOf returns a default as a user would write it, or nil.
func (c *Config) DefaultOf(s *Setting) value.Value { return c.defaultOf(s).Value }

// Getenv returns a variable of the environment that Load was given.
func (c *Config) Getenv(name string) string { return c.env[name] }

// Environ returns the environment that Load was given. It is never nil.
func (c *Config) Environ() []string { return c.environ }

// Of returns the value of a row of the table.
func (c *Config) Of(s *Setting) Resolved { return c.values[s.ID()] }

// Get returns a setting's value with its origin.
func (c *Config) Get(k Key) Resolved { return c.values[k.id()] }

// IsSet reports whether the user gave the setting a value.
func (c *Config) IsSet(k Key) bool { return c.Get(k).Origin.Source != FromDefault }

// Bool returns a setting that is on or off.
func (c *Config) Bool(k Bool) bool { return value.Truth(c.Get(k).Value) }

// Int returns a number, which is 0 when the setting has no value.
func (c *Config) Int(k Int) int { return c.Get(k).int() }

// String returns text or an absolute path, which is "" when the setting has no value.
func (c *Config) String(k String) string { return c.Get(k).string() }

// List returns words or absolute paths.
func (c *Config) List(k List) []string { return c.Get(k).list() }

func (r Resolved) int() int {
	i, _ := r.Value.(value.Int)
	n, _ := i.Int64()
	return int(n)
}

func (r Resolved) string() string {
	if value.IsNull(r.Value) {
		return ""
	}
	return value.Text(r.Value)
}

func (r Resolved) list() []string {
	list, ok := r.Value.(*value.List)
	if !ok {
		return nil
	}
	texts := make([]string, len(list.Items))
	for i, item := range list.Items {
		texts[i] = value.Text(item)
	}
	return texts
}
